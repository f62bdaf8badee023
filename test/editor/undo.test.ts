import { expect } from 'vitest';
import { call, DONE, inOrder } from '../support/replies';
import { treeOf } from '../support/tree';
import { EVERY_LOOK, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const ALL = { 'holdfast.approve': 'all' };

test('a refactor by commands is listed, undone, redone, rewound and brought back', async ({ editor, box }) => {
  box.write('index.js', 'const units = 1;\n');
  box.write('scratch.txt', 'never committed\n');
  box.write('.gitignore', 'scratch.txt\n');
  const before = treeOf(box.workspace);
  const command = 'mkdir lib && mv index.js lib/main.js && rm scratch.txt';
  await editor.open({
    script: inOrder([call('run_command', { command }), DONE]),
    settings: ALL,
  });
  await editor.send('Tidy up.');
  await editor.says('All done.');
  const after = treeOf(box.workspace);

  await editor.button(/3 files changed/).click();
  await editor.button('Show changes to scratch.txt').click();
  await editor.diffs.getByText('never').waitFor();
  await editor.screenshot('undo-list');
  await editor.button('Undo turn: Tidy up.').dblclick();
  await editor.says('Undid changes');
  expect(treeOf(box.workspace)).toEqual(before);
  await inspectInEach(editor, 'undone', EVERY_LOOK);
  await editor.button('Redo').dblclick();
  await editor.says('Redid changes');
  expect(treeOf(box.workspace)).toEqual(after);

  await editor.view.locator('.user-message').hover();
  await editor.button('Rewind').click();
  await editor.view.getByRole('list', { name: 'What Files too would do' }).getByText('scratch.txt').waitFor();
  await inspectInEach(editor, 'rewind', EVERY_LOOK.toReversed());
  await editor.button('Files too').dblclick();
  await editor.says('Went back');
  expect(treeOf(box.workspace)).toEqual(before);

  await editor.reload();
  await editor.button('Take the rewind back').dblclick();
  await editor.says('All done.');
  expect(treeOf(box.workspace)).toEqual(after);
});

test('a conflict shows its diff and can be skipped', async ({ editor, box }) => {
  box.write('a.txt', 'one\n');
  box.write('b.txt', 'one\n');
  await editor.ask(inOrder([call('run_command', { command: 'echo two | tee a.txt b.txt' }), DONE]), ALL);
  await editor.says('All done.');
  box.write('a.txt', 'mine\n');
  await editor.button(/2 files changed/).click();
  await editor.button(/^Undo turn/).click();
  await editor.button('Show the diff of a.txt').click();
  await editor.diffs.getByText('mine').waitFor();
  await editor.screenshot('undo-conflict');
  expect(box.read('b.txt')).toBe('two\n');
  await editor.takesAnswer('Skip it');
  await editor.button('Skip it').click();
  await editor.says('Undid changes to b.txt');
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['mine\n', 'one\n']);
});

test('Retry can undo the turn first, so that its change is made once', async ({ editor, box }) => {
  const append = call('run_command', { command: 'echo line >> log.txt' });
  await editor.ask(inOrder([append, DONE, append, { text: 'Done again.' }]), ALL);
  await editor.button('Retry this turn').click();
  await editor.says('This turn has changed files');
  await editor.screenshot('retry-choice');
  await editor.button('Undo them and retry').click();
  await editor.says('Done again.');
  expect(box.read('log.txt')).toBe('line\n');
});

test("a save during a command stays the user's, and an unsaved file that it changes is named", async ({
  editor,
  box,
}) => {
  for (const name of ['saved.txt', 'open.txt']) box.write(name, 'one\n');
  const command = 'until grep -q mine saved.txt; do sleep 0.1; done; sleep 1; echo two > open.txt';
  await editor.ask(inOrder([call('run_command', { command }), DONE]), ALL);
  await editor.cards('calling').waitFor();
  for (const name of ['open.txt', 'saved.txt']) {
    await (await editor.openFile(name)).click();
    await editor.page.keyboard.type('mine');
  }
  await editor.page.keyboard.press('Control+s');
  await editor.says('A command has changed open.txt on disk');
  await editor.button(/1 file changed/).waitFor();
});
