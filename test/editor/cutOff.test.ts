import { expect } from 'vitest';
import { inOrder } from '../support/replies';
import { cutOnce, cutWrite, DRAFT, FILE } from './harness/calculator';
import { test } from './harness/journey';

test('Continue finishes a cut file, and nothing is written before Accept', async ({ editor, box }) => {
  await editor.ask(cutOnce());
  await editor.dialog.getByText('calc.py').first().waitFor();
  expect(await editor.button('Accept').count()).toBe(0);
  await editor.button('Continue').click();
  await editor.button('Accept').waitFor();
  expect(box.list()).toEqual([]);
  await editor.button('Accept').click();
  await editor.says('All done.');
  box.expectFile('calc.py', FILE);
  await editor.diffs.waitFor({ state: 'hidden' });
});

test('Discard writes nothing, and the next request tells the model', async ({ editor, box }) => {
  const turns = await editor.ask(inOrder([cutWrite()]));
  await editor.button('Discard').click();
  await editor.dialog.waitFor({ state: 'hidden' });
  await editor.send('Something else.');
  await editor.says('All done.');
  expect(turns).toHaveLength(2);
  expect(turns[1].told).toMatch(/discarded/i);
  expect(box.list()).toEqual([]);
});

test('Keep writes exactly what arrived', async ({ editor, box }) => {
  await editor.ask(inOrder([cutWrite()]));
  await editor.button('Keep').click();
  await expect.poll(box.list).toEqual(['calc.py']);
  box.expectFile('calc.py', DRAFT);
  await editor.dialog.waitFor({ state: 'hidden' });
});

test('the dialog can be answered by keyboard alone', async ({ editor, box }) => {
  const { keyboard } = editor.page;
  async function tabTo(name) {
    const target = editor.button(name);
    await editor.takesAnswer(name);
    const hasFocus = () => target.evaluate((button) => button.matches(':focus'));
    // The composer comes last, so everything else lies behind it.
    for (let presses = 0; presses < 15 && !(await hasFocus()); presses++) await keyboard.press('Shift+Tab');
    expect(await hasFocus(), `${name} is within reach of the keyboard`).toBe(true);
  }
  await editor.open({ script: cutOnce() });
  await editor.composer.focus();
  await keyboard.type('Write the calculator.');
  await keyboard.press('Enter');
  for (const name of ['Keep', 'Discard', 'Continue']) await tabTo(name);
  await keyboard.press('Enter');
  await tabTo('Accept');
  await keyboard.press('Space');
  await editor.says('All done.');
  box.expectFile('calc.py', FILE);
});

test('a doubtful seam asks even when edits are approved', async ({ editor, box }) => {
  const rest = FILE.slice(DRAFT.length);
  await editor.ask(cutOnce({ resume: () => ({ content: rest }) }), { 'holdfast.approve': 'edits' });
  await editor.button('Continue').click();
  await editor.button('Accept').waitFor();
  expect(await editor.cards('generated').innerText()).toMatch(/Check line \d+ of calc.py/);
  expect(box.list()).toEqual([]);
  await editor.button('Accept').click();
  await editor.says('All done.');
  box.expectFile('calc.py', DRAFT + rest);
});

test('a proved seam does not ask when edits are approved', async ({ editor, box }) => {
  await editor.ask(cutOnce(), { 'holdfast.approve': 'edits' });
  await editor.button('Continue').click();
  await editor.says('All done.');
  box.expectFile('calc.py', FILE);
});

test('a kept file keeps its warning and lens through a reload, until it is finished', async ({ editor, box }) => {
  // After a reload, the editor first shows the lens from its cache, as text that takes no click.
  const lens = editor.page.locator('.codelens-decoration a').getByText('Continue writing');
  const oneWarning = editor.page.locator('.statusbar').getByRole('button', { name: /Warnings: 1/ });
  async function expectMarks() {
    await editor.openFile('calc.py');
    await oneWarning.waitFor();
    await editor.page.keyboard.press('ControlOrMeta+Home');
    await lens.first().waitFor();
  }
  await editor.ask(cutOnce());
  await editor.button('Keep').click();
  await expect.poll(box.list).toEqual(['calc.py']);
  await expectMarks();
  await editor.reload();
  await expectMarks();
  await lens.first().click();
  await editor.button('Accept').click();
  await editor.says('All done.');
  box.expectFile('calc.py', FILE);
  await oneWarning.waitFor({ state: 'hidden' });
  await expect.poll(() => lens.count()).toBe(0);
});
