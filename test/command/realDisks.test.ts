// A disk that really is full or read-only: a tmpfs in a mount namespace that only the command sees.
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { call, inOrder } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;
const write = (path, content) => call('write_file', { path, content });
const LARGE = 'A line of text.\n'.repeat(20_000);

/** Mounts a small disk at `place`, runs `setUp` there and then the command, and prints what is left on the disk. */
function runOnDisk(box, place, setUp, { size = '128k', afterwards = 'true', ...options } = {}) {
  mkdirSync(place, { recursive: true });
  const script = `mount -t tmpfs -o size=${size} none "$1" && (cd "$1" && ${setUp}) && cd "$2" || exit 99
    disk=$1; shift 2; "$@"; status=$?; ${afterwards}; cd "$disk"; echo "Left: $(find . -mindepth 1 | sort | xargs) $(cat old.txt)"; exit $status`;
  const args = ['-rm', 'sh', '-c', script, 'sh', place, box.workspace, process.execPath, holdfastBin()];
  box.write(
    '../mounted.cjs',
    `const args = [...${JSON.stringify(args)}, ...process.argv.slice(2)];
    process.exitCode = require('node:child_process').spawnSync('unshare', args, { stdio: 'inherit' }).status;`,
  );
  box.bin = box.path('../mounted.cjs');
  return box.run(options);
}

test.for([
  ['full', 'true', 'ENOSPC'],
  ['read-only', 'mount -o remount,ro,bind "$1"', 'EROFS'],
])('a workspace that is %s keeps its old bytes, and nothing is left behind', async ([, fault, code], { box, skip }) => {
  skip(!canMount, 'This needs Linux with user namespaces, to mount a private disk.');
  const edit = call('edit_file', { path: 'old.txt', edits: [{ old_text: 'before', new_text: LARGE }] });
  const turns = await box.serve(inOrder([edit, write('new/deep/a.txt', LARGE)]));
  const output = await runOnDisk(box, box.workspace, `echo before > old.txt && ${fault}`);
  expect(turns.slice(1).map(({ told }) => told)).toEqual([
    expect.stringContaining(code),
    expect.stringContaining(code),
  ]);
  expect(output).toContain('Left: ./old.txt before\n');
});

test.for([
  ['fills up', 'true', 'ENOSPC'],
  ['is read-only', 'mount -o remount,ro,bind "$1"', 'EROFS'],
])('with a data folder that %s, the work is done and the user is warned', async ([, fault, code], { box, skip }) => {
  skip(!canMount, 'This needs Linux with user namespaces, to mount a private disk.');
  await box.serve(inOrder([write('a.txt', LARGE)]));
  expect(await runOnDisk(box, box.home, `touch old.txt && ${fault}`)).toMatch(new RegExp(`not being saved.*${code}`));
  box.expectFile('a.txt', LARGE);
});

/** Gives a command that removes two files and fills the data folder's disk, and the one that makes room again. */
function fillingTheDisk(box) {
  box.write('tracked.txt', 'Only git has this.\n');
  box.write('.gitignore', '*.db\n');
  box.write('data.db', 'Only the snapshot has this.\n');
  const filler = join(box.home, 'filler');
  return [`rm tracked.txt data.db; cat /dev/zero > ${filler}`, `rm ${filler}`];
}

const undo = (flags = '') => `"${process.execPath}" "${holdfastBin()}" undo ${flags}; echo "Undo: $?"`;
/** A snapshot leaves a file to git once it is a second old, and then needs room to bring it back. */
const COMMIT =
  'cd "$2" && git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm one && sleep 1.1';

test('a command that fills the disk can be undone after a restart, once there is room', async ({ box, skip }) => {
  skip(!canMount, 'This needs Linux with user namespaces, to mount a private disk.');
  const [command, makeRoom] = fillingTheDisk(box);
  await box.serve(inOrder([call('run_command', { command })]));
  const output = await runOnDisk(box, box.home, COMMIT, {
    size: '4m',
    afterwards: `${undo()}; ${makeRoom}; ${undo()}`,
  });
  expect(output).toMatch(/not known yet: the disk is full.*Receipt: Not all changes are known.*Undo: 1.*Undo: 0/s);
  box.expectFile('tracked.txt', 'Only git has this.\n');
  box.expectFile('data.db', 'Only the snapshot has this.\n');
});

test('what such a command changed is found in the same turn, if that makes room', async ({ box, skip }) => {
  skip(!canMount, 'This needs Linux with user namespaces, to mount a private disk.');
  await box.serve(inOrder(fillingTheDisk(box).map((command) => call('run_command', { command }))));
  const output = await runOnDisk(box, box.home, COMMIT, { size: '4m', afterwards: undo() });
  expect(output).toMatch(/Receipt: .*data\.db \+0 -1\s+tracked\.txt \+0 -1.*Undo: 0/s);
  box.expectFile('tracked.txt', 'Only git has this.\n');
});

test("a file's old version that found no room is stored when there is some", async ({ box, skip }) => {
  skip(!canMount, 'This needs Linux with user namespaces, to mount a private disk.');
  box.write('a.txt', `before\n${LARGE}`);
  const edit = call('edit_file', { path: 'a.txt', edits: [{ old_text: 'before', new_text: 'after' }] });
  await box.serve(inOrder([edit, call('run_command', { command: `rm ${join(box.home, 'filler')}` })]));
  const setUp = 'head -c 3900000 /dev/zero > filler';
  const output = await runOnDisk(box, box.home, setUp, { size: '4m', afterwards: undo() });
  expect(output).toMatch(/Undo may only work until Holdfast is closed.*Undo: 0/s);
  box.expectFile('a.txt', `before\n${LARGE}`);
});
