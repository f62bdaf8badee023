import { expect } from 'vitest';
import { latch } from '../support/latch';
import { call, DONE, inOrder } from '../support/replies';
import { EVERY_LOOK, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const OLD = Array.from({ length: 24 }, (_, index) => `line ${index}.\n`).join('');
const shout = (...lines) => lines.map((line) => ({ old_text: `line ${line}.`, new_text: `LINE ${line}.` }));
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
const read = call('read_file', { path: 'notes.txt' });

test('hunks are chosen by mouse and keyboard, the rest is accepted at once, and one view shows it all', async ({
  editor,
  box,
}) => {
  box.write('notes.txt', OLD);
  box.write('check.mjs', "console.log('2 checks ran\\nThe total is wrong.');\nprocess.exit(1);\n");
  const changes = together(
    call('edit_file', { path: 'notes.txt', edits: shout(1, 11, 22) }),
    call('write_file', { path: 'long.txt', content: `${'word '.repeat(60)}\n` }),
    call('run_command', { command: 'node check.mjs' }),
  );
  const turns = await editor.ask(inOrder([read, changes]));
  const hunk = (number) => editor.view.getByRole('checkbox', { name: `Change ${number} of 3` });
  const taken = () => Promise.all([1, 2, 3].map((number) => hunk(number).isChecked()));
  await hunk(1).click();
  await hunk(2).press('Space');
  await expect.poll(taken).toEqual([false, false, true]);
  await editor.diffs.locator('.editor.modified').getByText('LINE 11.', { exact: true }).click();
  await editor.page.keyboard.press('Control+Alt+X');
  await expect.poll(taken).toEqual([false, true, true]);
  await inspectInEach(editor, 'hunks', EVERY_LOOK);

  await editor.button('Accept all 2 writes of this reply').click();
  await editor.says('more characters]');
  await editor.view.locator('.asking').getByText('node check.mjs', { exact: true }).waitFor();
  await editor.button('Accept').click();
  await editor.says('All done.');
  await editor.says('The total is wrong.');
  box.expectFile('notes.txt', OLD.replace('line 11', 'LINE 11').replace('line 22', 'LINE 22'));
  expect(JSON.stringify(turns[2].body)).toMatch(/left out these changes.*?\+LINE 1\./);

  await editor.button(/2 files changed/).click();
  await editor.button('Show all changes').click();
  await editor.page.locator('.multiDiffEditor').getByText('LINE 22.', { exact: true }).waitFor();
  await inspectInEach(editor, 'all-changes', EVERY_LOOK);
});

test('edits to a proposal outlive Stop and a reload', async ({ editor }) => {
  const write = (path) => call('write_file', { path, content: 'proposed\n' });
  await editor.ask(inOrder([write('a.txt'), write('b.txt')]));
  async function typeInProposal(text) {
    await editor.diffs.locator('.editor.modified').getByText('proposed').click();
    await editor.page.keyboard.insertText(text);
  }
  await typeInProposal(' first');
  await editor.button('Stop').click();
  await editor.diffs.waitFor({ state: 'hidden' });
  await editor.button('Open your edits').click();
  await editor.page.locator('.editor-instance').getByText('first').waitFor();
  await inspectInEach(editor, 'kept-edits', EVERY_LOOK);

  await editor.send('Write another.');
  await typeInProposal(' second');
  await editor.says('This includes your edits.');
  await editor.reload();
  await editor.dialog.getByRole('button', { name: /Continue|Review/ }).click();
  await editor.says('This includes your edits.');
  await editor.diffs.locator('.editor.modified').getByText('second').waitFor();
  await expect.poll(() => editor.page.getByRole('tab', { name: /proposed/ }).count()).toBe(1);
});

test('typing goes on while an unsaved file behind it is written, and that file is not reformatted', async ({
  editor,
  box,
}) => {
  box.write('notes.txt', OLD);
  box.write('mine.txt', '');
  const { released, release } = latch();
  const change = call('edit_file', { path: 'notes.txt', edits: [{ old_text: 'line 1.', new_text: 'blanks  ' }] });
  const script = inOrder([
    read,
    () => released.then(() => together(change, call('write_file', { path: 'new.js', content: 'x;\n' }))),
    DONE,
  ]);
  await editor.open({ script, settings: { 'holdfast.approve': 'edits', 'files.trimTrailingWhitespace': true } });
  await (await editor.openFile('notes.txt')).click();
  await editor.page.keyboard.press('Control+End');
  await editor.page.keyboard.type('unsaved');
  await editor.send('Change the notes.');
  await (await editor.openFile('mine.txt')).click();
  release();
  let typed = '';
  while (!(await editor.view.getByText('All done.').count())) {
    typed += '7';
    await editor.page.keyboard.type('7', { delay: 50 });
  }
  await editor.page.keyboard.press('Control+S');
  await expect.poll(() => box.read('mine.txt')).toBe(typed);
  box.expectFile('notes.txt', `${OLD.replace('line 1.', 'blanks  ')}unsaved`);
});

test("the tour's proposal leaves the walkthrough in view", async ({ editor }) => {
  await editor.open();
  await editor.runCommand('Welcome: Open Walkthrough');
  await editor.pick('Get Started with Holdfast');
  const walkthrough = editor.page.locator('.gettingStartedSlideDetails').getByText('Get Started with Holdfast').first();
  await walkthrough.waitFor();
  await editor.button('Take the tour').click();
  await editor.button('Continue').click();
  await editor.diffs.getByText('turning_points').first().waitFor();
  expect(await walkthrough.isVisible()).toBe(true);
});

test('each card that asks comes into view, and the calls behind it wait without a spinner', async ({ editor }) => {
  const writes = [1, 2, 3, 4, 5, 6].map((number) => call('write_file', { path: `${number}.txt`, content: OLD }));
  await editor.ask(inOrder([together(...writes)]));
  const transcript = editor.view.getByRole('region', { name: 'Conversation', exact: true });
  async function isInView(locator) {
    const [inner, outer] = await Promise.all([locator.boundingBox(), transcript.boundingBox()]);
    return inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
  }
  const asking = (path) => editor.view.locator('.asking').filter({ hasText: path });
  await expect.poll(() => isInView(asking('1.txt'))).toBe(true);
  expect(await transcript.getByRole('img', { name: 'Waiting' }).count()).toBe(6);
  expect(await transcript.locator('.codicon-modifier-spin').count()).toBe(0);
  await editor.screenshot('first-of-six');

  await transcript.hover({ position: { x: 4, y: 4 } });
  await editor.page.mouse.wheel(0, 10_000);
  await expect.poll(() => isInView(editor.cards('generating').last())).toBe(true);
  await editor.takesAnswer('Accept');
  await editor.composer.press('Control+Alt+Y');
  await expect.poll(() => isInView(asking('2.txt'))).toBe(true);
});
