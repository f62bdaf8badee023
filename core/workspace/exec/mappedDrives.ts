// A mapped drive resolves to a UNC path, in which cmd.exe, and so npm, refuses to run.
import { realpath } from 'node:fs/promises';
import { win32 } from 'node:path';

const DRIVES = Array.from('CDEFGHIJKLMNOPQRSTUVWXYZ', (letter) => `${letter}:\\`);

/** The same folder by way of a drive letter, if it is a share that has one. */
export async function byDriveLetter(
  folder: string,
  resolve: (drive: string) => Promise<string> = realpath,
): Promise<string> {
  if (!folder.startsWith('\\\\')) return folder;
  const throughEach = DRIVES.map(async (drive) => {
    const rest = win32.relative(await resolve(drive), folder);
    if (rest.split('\\')[0] === '..' || win32.isAbsolute(rest)) throw new Error(`${drive} leads elsewhere.`);
    return win32.join(drive, rest);
  });
  // Most letters are no drive, and one that is offline takes long to say so.
  return Promise.any(throughEach).catch(() => folder);
}
