import { expect, test } from 'vitest';
import { byDriveLetter } from './mappedDrives';

const DRIVES = { 'C:\\': 'C:\\', 'Y:\\': '\\\\nas\\work\\ap', 'Z:\\': '\\\\nas\\work\\' };
const resolve = async (drive) => DRIVES[drive] ?? Promise.reject(new Error('ENOENT'));

test.each([
  ['\\\\nas\\work\\app\\src', 'Z:\\app\\src'],
  ['\\\\NAS\\work', 'Z:\\'],
  ['\\\\nas\\other\\app', '\\\\nas\\other\\app'],
  ['C:\\app', 'C:\\app'],
])('a command for %s runs in %s', async (folder, wanted) => {
  expect(await byDriveLetter(folder, resolve)).toBe(wanted);
});
