import { expect } from 'vitest';
import { call, inOrder } from '../support/replies';
import { cutOnce, cutWrite, FILE } from './harness/calculator';
import { inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const LONG_PATH = 'packages/billing-and-invoicing/source/components/monthly-statements/export/spreadsheet/totals.py';
const LOOKS = [
  ['light', 260],
  ['light', 600],
  ['dark', 600],
  ['dark', 260],
];

test('Keep opens the file, and Continue writing in the chat finishes the meant one, once', async ({ editor, box }) => {
  box.write('calc.py', 'old = 1\n');
  const rest = ({ anchor }) => call('continue_file', { path: 'calc.py', content: FILE.slice(FILE.indexOf(anchor)) });
  const turns = await editor.ask(inOrder([call('read_file', { path: 'calc.py' }), cutWrite(), rest]));
  await editor.button('Keep').click();
  await editor.page.locator('.monaco-editor[data-uri$="/calc.partial.py"]').waitFor();
  await editor.screenshot('look-kept');
  await editor.button('Continue writing').dblclick();
  await editor.button('Accept').click();
  await editor.says('All done.');
  box.expectFile('calc.py', FILE);
  expect([box.list(), turns.length, await editor.button('Continue writing').count()]).toEqual([['calc.py'], 4, 0]);
});

test('in a low window, each draft can be reached, settled alone and brought back', async ({ editor, box }) => {
  box.write(LONG_PATH, 'rate = 1\n\n\ndef total(rows):\n    return 0\n');
  const edits = [
    { old_text: 'rate = 1', new_text: 'rate = 2' },
    { old_text: 'def total(rows):\n    return 0\n', new_text: FILE.slice(0, 400) },
  ];
  const args = JSON.stringify({ path: LONG_PATH, edits }).slice(0, -'"}]}'.length);
  await editor.page.setViewportSize({ width: 1280, height: 620 });
  await editor.ask(inOrder([cutWrite(), { calls: [{ name: 'edit_file', args }], finish: 'length' }]));
  await editor.dialog.waitFor();
  await editor.send('Now the totals.');
  await editor.dialog.getByText('1 earlier edit arrived whole').waitFor();
  await inspectInEach(editor, 'cut-edit', LOOKS);
  const body = editor.dialog.locator('.cut-off-body');
  expect(await body.evaluate(({ scrollHeight, clientHeight }) => scrollHeight - clientHeight)).toBe(0);
  await editor.dialog.getByText('It replaces 2 lines').click();
  await editor.dialog.getByText('def total(rows):').waitFor();
  for (const name of ['Continue', 'Discard', 'Keep']) {
    const isInView = await editor.button(name).evaluate((button) => {
      const { x, bottom } = button.getBoundingClientRect();
      return button.contains(document.elementFromPoint(x + 8, bottom - 3));
    });
    expect(isInView, `${name} is in view`).toBe(true);
  }

  await editor.button('Show the next').click();
  await editor.dialog.getByRole('heading', { name: 'calc.py' }).waitFor();
  await editor.button('Discard').dblclick({ delay: 60 });
  await editor.dialog.getByRole('heading', { name: 'totals.py' }).waitFor();
  await editor.button('Bring it back').click();
  await editor.dialog.getByRole('heading', { name: 'calc.py' }).waitFor();
  await editor.dialog.getByText('1 more draft waiting').waitFor();
});

test('Stop at the approval of a resume keeps the whole file, which Continue proposes again', async ({
  editor,
  box,
}) => {
  await editor.ask(cutOnce());
  await editor.button('Continue').click();
  await editor.button('Accept').waitFor();
  await editor.button('Stop').click();
  await editor.dialog.getByText('The draft is whole').waitFor();
  await editor.screenshot('look-whole-draft');
  await editor.button('Continue').click();
  await editor.button('Accept').click();
  await editor.says('All done.');
  box.expectFile('calc.py', FILE);
});

test('the tour goes on after Keep and a reload, and ends by saying that the file is whole', async ({ editor, box }) => {
  await editor.open();
  await editor.button('Take the tour').click();
  await editor.button('Keep').click();
  await editor.button('Continue writing').waitFor();
  await editor.reload();
  await editor.button('Continue writing').click();
  await editor.button('Accept').click();
  await editor.says('The file is whole');
  expect(box.list()).toEqual(['tides.py']);
});
