import { expect } from 'vitest';
import { inOrder } from '../support/replies';
import { cutOnce, cutWrite, DRAFT, FILE } from './harness/calculator';
import { test } from './harness/journey';

/** Words from the last whole lines before the cut: once the preview shows them, the stream has all but arrived. */
const NEAR_THE_CUT = DRAFT.match(/drag_\d+/g).at(-1);

async function continueToTheEnd(editor, box) {
  await editor.button('Continue').click();
  await editor.button('Accept').click();
  await editor.says('All done.');
  box.expectFile('calc.py', FILE);
}

async function expectNothingLeftOfTheCall(editor, box) {
  await editor.send('Never mind.');
  await editor.says('All done.');
  expect(await editor.cards('canceled').count()).toBe(1);
  expect(await editor.dialog.or(editor.button('Accept')).or(editor.cards('errored')).count()).toBe(0);
  expect(box.list()).toEqual([]);
}

test('Stop cancels the call, hangs up and offers nothing', async ({ editor, box }) => {
  const turns = await editor.ask(inOrder([cutWrite({ end: 'hang' })]));
  await editor.cards('generating').waitFor();
  await editor.button('Stop').click();
  await editor.cards('canceled').waitFor();
  await expect.poll(() => turns[0].closedAt).toBeDefined();
  await expectNothingLeftOfTheCall(editor, box);
});

test('Stop does not wait for a frozen agent, which is replaced', async ({ editor, box }) => {
  await editor.ask(inOrder([cutWrite({ end: 'hang' })]));
  await editor.says(NEAR_THE_CUT);
  const frozen = editor.signalAgent('SIGSTOP');
  await editor.button('Stop').click();
  await editor.cards('canceled').waitFor();
  await expect.poll(() => editor.agents().map((pid) => (pid === frozen ? 'frozen' : 'new'))).toEqual(['new']);
  await expectNothingLeftOfTheCall(editor, box);
});

test('an agent killed mid-write comes back with the draft, and Continue finishes it', async ({ editor, box }) => {
  const turns = await editor.ask(cutOnce({ cut: { end: 'hang' } }));
  await editor.says(NEAR_THE_CUT);
  editor.signalAgent('SIGKILL');
  await editor.dialog.getByText(/crashed/).waitFor();
  expect(box.list()).toEqual([]);
  await continueToTheEnd(editor, box);
  expect(turns[1].anchor).toContain(NEAR_THE_CUT);
});

test('a waiting draft outlives a reload of the window', async ({ editor, box }) => {
  await editor.ask(cutOnce());
  await editor.dialog.waitFor();
  await editor.reload();
  await continueToTheEnd(editor, box);
});

test('hiding the sidebar mid-stream loses nothing', async ({ editor, box }) => {
  const hidden = () => editor.page.locator('iframe.webview').waitFor({ state: 'hidden' });
  const turns = await editor.ask(cutOnce({ cut: { finish: 'length', pace: 2, onSent: hidden } }));
  await editor.cards('generating').waitFor();
  await editor.showView('Explorer');
  await expect.poll(() => turns[0].closedAt).toBeDefined();
  await editor.showSidebar();
  await continueToTheEnd(editor, box);
  expect(turns[1].anchor).toContain(NEAR_THE_CUT);
});
