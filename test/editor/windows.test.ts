import { expect } from 'vitest';
import { cutOnce, FILE } from './harness/calculator';
import { Editor } from './harness/editor';
import { test } from './harness/journey';
import { ownEditor } from './harness/window';

test('a second window follows read-only, and takes the draft over when the first lets go', async ({ editor, box }) => {
  await editor.ask(cutOnce());
  await editor.dialog.waitFor();
  const second = new Editor(await editor.page.context().newPage(), box, ownEditor());
  await second.page.goto(editor.page.url());
  await second.showSidebar();
  await second.says('read-only');
  expect(await second.button('Continue').isEnabled()).toBe(false);

  await editor.send('/new');
  await second.button('Continue').click();
  await second.button('Accept').click();
  await second.says('All done.');
  box.expectFile('calc.py', FILE);
});

test('an agent that keeps dying shows its state, and Restart brings the draft back', async ({ editor, box }) => {
  await editor.ask(cutOnce());
  await editor.dialog.waitFor();
  const killWhileItRestarts = async () => {
    for (const agent of editor.agents()) process.kill(agent, 'SIGKILL');
    return editor.button('Restart').count();
  };
  await expect.poll(killWhileItRestarts, { timeout: 60_000, interval: 1_000 }).toBe(1);
  await editor.button('Restart').click();
  await editor.button('Continue').click();
  await editor.button('Accept').click();
  await editor.says('All done.');
  box.expectFile('calc.py', FILE);
});
