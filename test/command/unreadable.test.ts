// Real repositories hold things that their user cannot read, such as what a container has made.
import { spawnSync } from 'node:child_process';
import { chmodSync, statSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { testWith } from '../support/missing';
import { call, inOrder } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

const AS_A_USER = ['--bounding-set=-dac_override,-dac_read_search', '--inh-caps=-all'];
const isRoot = process.getuid?.() === 0;
const modesCount = isRoot ? spawnSync('setpriv', [...AS_A_USER, 'true']).status === 0 : process.platform !== 'win32';

/** Root could read it all the same, so there the command runs without that right. */
function asAUser(box, skip) {
  skip(!modesCount, "This needs a user other than root, or util-linux's setpriv.");
  box.bin = holdfastBin();
  if (!isRoot) return;
  const args = JSON.stringify([...AS_A_USER, process.execPath, holdfastBin()]);
  const start = `require('node:child_process').spawnSync('setpriv', [...${args}, ...process.argv.slice(2)], { stdio: 'inherit' })`;
  box.write('../user.cjs', `process.exitCode = ${start}.status;`);
  box.bin = box.path('../user.cjs');
}

function undo(box) {
  const env = { PATH: process.env.PATH, HOME: box.root, HOLDFAST_HOME: box.home };
  return spawnSync(process.execPath, [box.bin, 'undo'], { cwd: box.workspace, env, encoding: 'utf8' }).stderr;
}

function runWithMode(box, place, mode, options) {
  chmodSync(box.path(place), mode);
  return box.run(options).finally(() => chmodSync(box.path(place), 0o700));
}

test.for([
  ['.claude/rules/', 'The instructions in .claude/rules could not be read: permission denied'],
  ['.cursor/rules/team/', 'The instructions in .cursor/rules/team could not be read: permission denied'],
  ['src/.cursor/rules/', 'The instructions in src/.cursor/rules could not be read: permission denied'],
  ['.clinerules/', 'The instructions in .clinerules could not be read: permission denied'],
  ['.claude/skills/one/', 'The skill in .claude/skills/one is skipped: permission denied'],
  ['.husky/'],
  ['.git/hooks/'],
  ['.git/modules/'],
  ['.git/config'],
  ['.git/HEAD'],
])('work goes on although %s cannot be read', async ([place, warning = 'All done.'], { box, skip }) => {
  asAUser(box, skip);
  box.write('src/a.txt', 'one\n');
  box.write(place.replace(/\/$/, '/a.md'), 'Text.\n');
  const turns = await box.serve(
    inOrder([call('read_file', { path: 'src/a.txt' }), call('write_file', { path: 'src/a.txt', content: 'two\n' })]),
  );
  expect(await runWithMode(box, place, 0)).toContain(warning);
  expect(turns.slice(1).map(({ told }) => told)).toEqual([
    expect.stringContaining('one'),
    expect.stringContaining('Updated src/a.txt'),
  ]);
  box.expectFile('src/a.txt', 'two\n');
});

test.for([
  ['list_files', {}],
  ['search_files', { pattern: 'hidden' }],
])('%s fails by itself at an ignore file in a folder that is not UTF-8', async ([name, args], { box }) => {
  box.write('src/.holdfastignore', Buffer.from('caf\xe9.txt\n', 'latin1'));
  box.write('src/café.txt', 'hidden\n');
  const turns = await box.serve(inOrder([call(name, args)]));
  await box.run();
  expect(turns[1].told).toContain('Could not read src/.holdfastignore: line 1 is not valid UTF-8');
});

test.for(['.holdfastignore', '.claude/settings.json'])(
  '%s is not read if it is endless',
  async (name, { box, skip }) => {
    skip(process.platform === 'win32', 'This needs /dev/zero.');
    box.write('.claude/a.txt', 'one\n');
    symlinkSync('/dev/zero', box.path(name));
    await box.serve(inOrder([call('read_file', { path: '.claude/a.txt' })]));
    expect(await box.run()).toContain('it is not a regular file');
  },
);

testWith('sandbox')('in Auto, a folder that can be listed but not entered is read-only', async ({ box, skip }) => {
  asAUser(box, skip);
  box.write('data/only.txt', 'The only copy.\n');
  const turns = await box.serve(inOrder([call('run_command', { command: 'chmod 755 data; rm -r data' })]));
  await runWithMode(box, 'data', 0o644, { approve: 'auto' });
  expect(turns[1].told).toContain('Exit code 1');
  box.expectFile('data/only.txt', 'The only copy.\n');
});

test.for([
  'chmod 644 src',
  'chmod 0 src/deep/a.txt',
  'echo two > src/deep/a.txt; echo new > src/b.txt; chmod 200 src/deep/a.txt src/b.txt',
  'mv src moved; chmod 555 moved/deep',
  'echo two > src/deep/a.txt; chmod 0 src/deep src',
  'rm src/deep/a.txt; chmod 300 src/deep',
])('a command that takes rights away is undone in full: %s', async (command, { box, skip }) => {
  asAUser(box, skip);
  box.write('src/deep/a.txt', 'one\n');
  const modes = () => box.list().map((name) => statSync(box.path(name)).mode);
  const before = modes();
  await box.serve(inOrder([call('run_command', { command })]));
  await box.run();
  expect(undo(box)).toContain('Undid changes');
  expect(modes()).toEqual(before);
  expect(box.list()).toEqual(['src', 'src/deep', 'src/deep/a.txt']);
  box.expectFile('src/deep/a.txt', 'one\n');
});

test('a new file in a folder that was then shut may have been moved there, so Undo keeps it', async ({ box, skip }) => {
  asAUser(box, skip);
  box.write('src/a.txt', 'one\n');
  box.write('../outside.txt', 'The only copy.\n');
  await box.serve(inOrder([call('run_command', { command: 'mv ../outside.txt src; chmod 0 src' })]));
  await box.run();
  expect(undo(box)).toContain('does not cover what a command did to src/outside.txt');
  expect(box.list()).toEqual(['src', 'src/a.txt', 'src/outside.txt']);
});

test('a command that nests folders past the longest path does not cost the Undo of its other work', async ({
  box,
  skip,
}) => {
  asAUser(box, skip);
  skip(process.platform !== 'linux', "This needs Linux's mkdir, which goes past the longest path.");
  box.write('a.txt', 'one\n');
  const path = Array(25).fill('d'.repeat(200)).join('/');
  await box.serve(inOrder([call('run_command', { command: `rm a.txt; mkdir -p ${path}` })]));
  await box.run();
  undo(box);
  // Node cannot remove what it cannot name.
  spawnSync('rm', ['-r', box.path('d'.repeat(200))]);
  box.expectFile('a.txt', 'one\n');
});

test('what a command removed from a read-only folder comes back, and the folder stays so', async ({ box, skip }) => {
  asAUser(box, skip);
  box.write('src/a.txt', 'one\n');
  chmodSync(box.path('src'), 0o555);
  await box.serve(inOrder([call('run_command', { command: 'chmod u+w src; rm src/a.txt; chmod u-w src' })]));
  await box.run();
  undo(box);
  const { mode } = statSync(box.path('src'));
  chmodSync(box.path('src'), 0o755);
  expect(mode & 0o777).toBe(0o555);
  box.expectFile('src/a.txt', 'one\n');
});
