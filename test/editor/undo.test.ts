import { expect } from 'vitest';
import { call, DONE, inOrder } from '../support/replies';
import { treeOf } from '../support/tree';
import { EVERY_LOOK, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

test('a refactor by commands is listed, undone, redone, rewound and brought back', async ({ editor, box }) => {
  box.write('index.js', 'const units = 1;\n');
  box.write('scratch.txt', 'never committed\n');
  box.write('.gitignore', 'dist/\n');
  const before = treeOf(box.workspace);
  const command = 'mkdir lib dist && mv index.js lib/main.js && rm scratch.txt';
  await editor.open({
    script: inOrder([call('run_command', { command }), DONE]),
    settings: { 'holdfast.approve': 'all' },
  });
  await editor.send('Tidy up.');
  await editor.says('All done.');
  const after = treeOf(box.workspace);
  await editor.says('Undo does not cover dist');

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
