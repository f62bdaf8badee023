// `holdfast undo` and `holdfast redo`, as built.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openSession, storedSessions } from '../../core/journal/sessions';
import { actions } from '../../core/session/slice';
import { hashOf } from '../../core/workspace/files/contents';
import { REPO, sh } from '../support/gitState';
import { call, DONE, inOrder } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

const shell = (command) => call('run_command', { command });

function holdfast(box, ...words) {
  const env = { PATH: process.env.PATH, HOME: box.root, HOLDFAST_HOME: box.home };
  const { status, stdout, stderr } = spawnSync(process.execPath, [holdfastBin(), ...words], {
    cwd: box.workspace,
    env,
  });
  return [status, `${stdout}${stderr}`];
}

test('turns are undone from the latest back, and redone in their order', async ({ box }) => {
  await box.serve(inOrder([shell('echo 1 > a'), DONE, shell('echo 2 > a')]));
  await box.run();
  await box.run({ last: true });
  expect(holdfast(box, 'redo')).toEqual([1, expect.stringContaining('There is nothing to redo')]);
  const states = ['undo', 'undo', 'undo', 'redo', 'redo'].map((word) => [
    holdfast(box, word)[0],
    existsSync(box.path('a')) && box.read('a'),
  ]);
  expect(states).toEqual([
    [0, '1\n'],
    [0, false],
    [1, false],
    [0, '1\n'],
    [0, '2\n'],
  ]);

  box.write('a', 'mine\n');
  expect(holdfast(box, 'undo')).toEqual([1, expect.stringMatching(/Nothing was undone.*\na: it has changed/)]);
  expect(holdfast(box, 'undo', 'a')).toEqual([2, expect.stringContaining('works on a whole turn')]);
});

test('a command that the agent was killed in can be undone', async ({ box }) => {
  box.write('precious', 'only copy\n');
  await box.serve(inOrder([shell('rm precious; sleep 60')]));
  const running = box.run({ exit: 'SIGKILL' });
  await expect.poll(box.list).toEqual([]);
  box.child.kill('SIGKILL');
  await running;
  expect(holdfast(box, 'undo')[0]).toBe(0);
  box.expectFile('precious', 'only copy\n');
});

test('an Undo that a crash cut short is rolled back', async ({ box }) => {
  box.write('a', 'old\n');
  await box.serve(inOrder([shell('echo new > a')]));
  await box.run();
  const workspace = { home: box.home, roots: [box.workspace] };
  const store = openSession(workspace, storedSessions(workspace)[0].id);
  const transition = { path: 'a', file: box.path('a'), before: hashOf('new\n'), after: hashOf('old\n') };
  store.dispatch(actions.restoreStarted({ transitions: [transition] }));
  store.close();
  box.write('a', 'old\n');
  holdfast(box, 'redo');
  box.expectFile('a', 'new\n');
});

test('without git, commands can still be undone', async ({ box }) => {
  const bin = join(box.root, 'bin');
  mkdirSync(bin);
  symlinkSync('/bin/sh', join(bin, 'sh'));
  sh(box, REPO);
  await box.serve(inOrder([shell('echo 2 > a.txt')]));
  await box.run({ env: { PATH: bin } });
  expect([holdfast(box, 'undo')[0], box.read('a.txt')]).toEqual([0, 'one\n']);
});

test.for([
  ['SIGTERM', 143, 0, ['mine']],
  ['SIGKILL', 'SIGKILL', 1, ['its', 'mine']],
])("after %s in mid-command, the user's later work stays", async ([signal, exit, undoExit, left], { box }) => {
  await box.serve(inOrder([shell('touch its; sleep 60')]));
  const running = box.run({ exit });
  await expect.poll(box.list).toEqual(['its']);
  box.child.kill(signal);
  await running;
  box.write('mine', 'typed\n');
  expect([holdfast(box, 'undo')[0], box.list()]).toEqual([undoExit, left]);
});

test('a conflict can be skipped', async ({ box }) => {
  await box.serve(inOrder([shell('echo 1 > a; echo 1 > b')]));
  await box.run();
  box.write('a', 'mine\n');
  expect(holdfast(box, 'undo', '--on-conflict', 'force')).toEqual([1, expect.stringContaining('--on-conflict skip.')]);
  expect([holdfast(box, 'undo', '--on-conflict', 'skip')[0], box.list()]).toEqual([0, ['a']]);
});

test('the room that Undo takes is shown, and can be cleared', async ({ box }) => {
  box.write('a', 'x'.repeat(4 * 2 ** 20));
  await box.serve(inOrder([shell('rm a')]));
  await box.run();
  expect(holdfast(box, 'storage')).toEqual([0, 'Snapshots take 2 MB, and earlier versions of files take 2 MB.\n']);
  expect(holdfast(box, 'storage', '--clear')[1]).toMatch(/take 0 MB.*take 0 MB/);
  expect(holdfast(box, 'undo')).toEqual([1, expect.stringContaining('no longer stored')]);
});
