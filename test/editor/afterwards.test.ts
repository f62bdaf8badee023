// Review after the fact, typing during an edit, carrying out a plan, and how all of that looks.
import { expect } from 'vitest';
import { latch } from '../support/latch';
import { call, DONE, inOrder } from '../support/replies';
import { inspect, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const EDITS = { 'holdfast.approve': 'edits' };
const TEXT = 'one\ntwo\nthree\nfour\nfive\n';
const edit = (path, ...pairs) =>
  call('edit_file', { path, edits: pairs.map(([old_text, new_text]) => ({ old_text, new_text })) });

test('hunks are kept and undone after a turn, by lens and by key, across files', async ({ editor, box }) => {
  for (const name of ['a.txt', 'b.txt']) box.write(name, TEXT);
  const three = edit('a.txt', ['one', 'ONE'], ['three', 'THREE'], ['five', 'FIVE']);
  await editor.ask(inOrder([three, edit('b.txt', ['two', 'TWO'])]), EDITS);
  await editor.says('All done.');
  await editor.button(/2 files changed/).click();
  await editor.button('Show changes to a.txt').click();
  const lenses = (name) => editor.page.locator('.codelens-decoration').getByRole('button', { name });
  await expect.poll(() => lenses('Keep').count()).toBe(3);
  await editor.screenshot('review-hunks');
  await lenses('Keep').first().click();
  await expect.poll(() => lenses('Keep').count()).toBe(2);

  const position = editor.page.locator('.statusbar');
  await editor.page.keyboard.press('Control+Alt+j');
  await position.getByText('Ln 3, Col 1').waitFor();
  await editor.page.keyboard.press('Control+Alt+n');
  await position.getByText('Ln 5, Col 1').waitFor();
  await editor.page.keyboard.press('Control+Alt+y');
  await editor.page.getByRole('tab', { name: /b\.txt \(changed/, selected: true }).waitFor();
  expect(box.read('a.txt')).toBe('ONE\ntwo\nthree\nfour\nFIVE\n');
  await editor.button(/1 file changed/).waitFor();
  await editor.button('Keep all').click();
  await editor.button('No changes to review').waitFor();
  await expect.poll(() => lenses('Keep').count()).toBe(0);
});

test('ten edits land while the user types in the same file, and no key is lost', async ({ editor, box }) => {
  const lines = Array.from({ length: 10 }, (_, at) => `line ${at}.`);
  box.write('a.txt', `${lines.join('\n')}\n\n`);
  const typing = latch();
  const edits = lines.map((line) => () => typing.released.then(() => edit('a.txt', [line, line.toUpperCase()])));
  const turns = await editor.ask(inOrder(edits), EDITS);
  await (await editor.openFile('a.txt')).click();
  await editor.page.keyboard.press('Control+End');
  let typed = '';
  for (let count = 0; turns.length <= edits.length; count++) {
    typed += `${count} `;
    await editor.page.keyboard.type(`${count} `, { delay: 60 });
    await editor.page.waitForTimeout(300);
    typing.release();
  }
  await editor.page.keyboard.press('Control+s');
  expect(turns.slice(1).map(({ told }) => told)).toEqual(lines.map(() => expect.stringMatching(/^Updated/)));
  await expect.poll(() => box.read('a.txt')).toBe(`${lines.join('\n').toUpperCase()}\n\n${typed}`);
});

test('a plan is carried out, no tab opens for the edit, and its new error is still reported', async ({
  editor,
  box,
}) => {
  box.write('sum.ts', 'export const sum: number = 1;\nexport const old: boolean = 2;\n');
  box.write('other.ts', 'export const other: string = 1;\n');
  const turns = await editor.open({ script: inOrder([{ text: 'Change the sum.' }, edit('sum.ts', ['1', "'one'"])]) });
  // The TypeScript server is up, as it is for someone at work. Holdfast does not wait long for it to start.
  await editor.openFile('other.ts');
  await editor.page.locator('.squiggly-error').waitFor({ timeout: 90_000 });
  await editor.field('Mode').selectOption('plan');
  await editor.send('Plan it.');
  await editor.button('Carry out the plan in Edits').waitFor();
  await inspect(editor, 'plan');
  await editor.button('Carry out the plan in Edits').dblclick();
  await editor.says('Nothing was run after the last edit.');
  expect([await editor.field('Mode').inputValue(), turns.length]).toEqual(['edits', 3]);
  expect(turns[2].told).toMatch(/New errors in this file:\n.*not assignable to type 'number'.$/);
  expect(await editor.page.getByRole('tab', { name: /sum\.ts/ }).count()).toBe(0);
});

test('the end of a turn is announced if the window is not in front', async ({ editor }) => {
  const away = latch();
  await editor.ask(() => away.released.then(() => DONE), { 'holdfast.sound': true });
  // A browser without a display always has the focus.
  await editor.page.evaluate(() => {
    document.hasFocus = () => false;
    document.dispatchEvent(new Event('visibilitychange'));
  });
  await editor.page.waitForTimeout(2_000);
  away.release();
  await editor.page.locator('.notification-toast').getByText('The turn has ended.').waitFor();
  await editor.page.evaluate(() => {
    Reflect.deleteProperty(document, 'hasFocus');
    document.dispatchEvent(new Event('visibilitychange'));
  });
});

test('a finished turn is easy to read, narrow and wide', async ({ editor, box }) => {
  const path = 'src/checkout/shopping-cart-totals.service.js';
  box.write(
    path,
    'export function total(items) {\n  // In cents.\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n',
  );
  const table = '| Item | Price | Quantity | Discount | Total |\n|-|-|-|-|-|\n| rope | 4.50 | 2 | none | 9.00 |';
  const script = inOrder([
    { status: 501, body: { error: { message: 'Try again.' } } },
    edit(path, ['item.price', 'item.price * item.quantity']),
    call('run_command', { command: 'echo 12 tests passed' }),
    { text: `The total now counts the quantity.\n\n${table}` },
  ]);
  await editor.ask(script, { 'holdfast.approve': 'auto' });
  await editor.button('Retry').click();
  await editor.view.getByRole('region', { name: 'Receipt' }).waitFor();
  await inspectInEach(editor, 'finished', [
    ['light', 260],
    ['light', 400],
    ['dark', 400],
    ['dark', 260],
  ]);
  const size = (selector) =>
    editor.view.locator(selector).evaluate((node) => [node.scrollWidth - node.clientWidth, node.clientHeight]);
  expect((await size('table'))[0]).toBeGreaterThan(0);
  expect((await size('.dock-status'))[1]).toBeLessThan(36);
  expect(await editor.view.locator('.notice.error').count()).toBe(0);
});
