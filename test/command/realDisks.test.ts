// A disk that really is full or read-only: a tmpfs in a mount namespace that only the command sees.
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { expect } from 'vitest';
import { call, inOrder } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;
const write = (path, content) => call('write_file', { path, content });
const LARGE = 'A line of text.\n'.repeat(20_000);

/** Mounts a small disk at `place`, runs `setUp` there and then the command, and prints what is left on the disk. */
function runOnDisk(box, place, setUp, options = {}) {
  mkdirSync(place, { recursive: true });
  const script = `mount -t tmpfs -o size=128k none "$1" && (cd "$1" && ${setUp}) && cd "$2" || exit 99
    disk=$1; shift 2; "$@"; status=$?; cd "$disk"; echo "Left: $(find . -mindepth 1 | sort | xargs) $(cat old.txt)"; exit $status`;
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
