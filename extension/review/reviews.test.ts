import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { TIME_TO_SEE_MS } from '../../core/session/requests';
import { allCalls } from '../../core/session/selectors';
import { editor, ViewColumn } from '../../test/support/fakeVscode';
import { test } from '../../test/support/fakeWindow';
import { call, DONE, inOrder } from '../../test/support/replies';

const WHOLE = 'the first half\nthe second half\n';
const MINE = 'the first half\nmy own half\n';
const write = (path, content = WHOLE) => call('write_file', { path, content });
const proposal = () => vi.waitUntil(() => editor.tabs.at(-1)?.document, { timeout: 20_000 });
const edit = async () => (await proposal()).type('the second', 'my own');
const keptEdits = (window) => allCalls(window.session()).at(-1)?.edited;

async function run(window, command, isDue) {
  await expect.poll(() => isDue(window.session())).toBeTruthy();
  // The answer to this follows the agent's report of its activity, by which commands go.
  await window.list();
  await sleep(TIME_TO_SEE_MS);
  await window.run(command);
}
const accept = (window) => run(window, 'accept', ({ reply }) => reply?.calls[0]?.approval);
const goOn = (window) => run(window, 'continue', ({ drafts, running }) => drafts[0]?.whole && !running);

async function expectEditsProposed(window, box) {
  expect((await proposal()).getText()).toBe(MINE);
  await accept(window);
  await expect.poll(() => window.session().history.at(-1).text).toBe(DONE.text);
  box.expectFile('a.txt', MINE);
}

test('a proposal opens beside whatever is in use, without the keyboard', async ({ box, openWindow }) => {
  await box.serve(inOrder([write('a.txt')]));
  const window = await openWindow();
  editor.tabs.push({ label: 'Walkthrough' });
  window.send();
  await proposal();
  expect(editor.tabs[1].options).toMatchObject({ viewColumn: ViewColumn.Beside, preserveFocus: true, preview: false });
});

test('edits come back after a look at another conversation', async ({ box, openWindow }) => {
  await box.serve(inOrder([write('a.txt')]));
  const window = await openWindow();
  const first = window.send();
  await edit();
  await window.run('newConversation');
  await expect.poll(() => editor.tabs).toEqual([]);
  await window.show(first);
  await expectEditsProposed(window, box);
});

test('edits outlive a failed Accept, can be saved, and are in the next try', async ({ box, openWindow }) => {
  await box.serve(inOrder([write('lib/a.txt'), DONE, write('lib/a.txt')]));
  const window = await openWindow();
  window.send();
  await edit();
  box.write('lib', 'a file where the folder should go');
  await accept(window);
  await expect.poll(() => [window.session().running, editor.tabs]).toEqual([false, []]);
  const [{ id: callId, status }] = allCalls(window.session());
  expect(status).toBe('errored');
  const file = join(box.workspace, 'mine.txt');
  window.ask({ type: 'intent', intent: { type: 'saveText', source: { callId, version: 'edited' }, file } });
  await expect.poll(() => window.session().changes.length).toBe(1);
  box.expectFile('mine.txt', MINE);

  rmSync(join(box.workspace, 'lib'));
  window.send('Try again.');
  expect((await proposal()).getText()).toBe(MINE);
});

test('edits to a finished resume outlive Stop, and Continue proposes them', async ({ box, openWindow }) => {
  const cut = { calls: [{ name: 'write_file', args: '{"path":"a.txt","content":"the first half' }], finish: 'length' };
  await box.serve(inOrder([cut, call('continue_file', { path: 'a.txt', content: WHOLE })]));
  const window = await openWindow({ settings: { 'holdfast.onCutOff': 'continue' } });
  window.send();
  await edit();
  await window.run('stop');
  expect([keptEdits(window), editor.tabs]).toEqual([MINE, []]);
  await goOn(window);
  await expectEditsProposed(window, box);
});

test('edits outlive a reload, and Continue proposes them', async ({ box, openWindow }) => {
  await box.serve(inOrder([write('a.txt')]));
  const before = await openWindow();
  before.send();
  await edit();
  await expect.poll(() => keptEdits(before)).toBe(MINE);
  await before.close();
  const after = await openWindow({ stored: before.stored });
  await goOn(after);
  await expectEditsProposed(after, box);
});

test("one view has all of a conversation's files, and a turn's view leaves out later turns", async ({
  box,
  openWindow,
}) => {
  await box.serve(inOrder([write('a', 'one'), write('b', 'bee'), DONE, write('a', 'two')]));
  const window = await openWindow({ settings: { 'holdfast.approve': 'edits' } });
  for (const changes of [2, 3]) {
    window.send();
    await expect.poll(() => [window.session().changes.length, window.session().running]).toEqual([changes, false]);
  }
  const textOf = (uri) => (uri.scheme === 'file' ? 'the file' : editor.texts.provideTextDocumentContent(uri));
  const view = (turn?) =>
    new Promise((resolve) => {
      editor.commands.set('vscode.changes', (_title, rows) =>
        resolve(rows.map(([{ path }, before, after]) => [basename(path), textOf(before), textOf(after)].join('|'))),
      );
      window.ask({ type: 'showAllChanges', turn });
    });
  const [first, , second] = window.session().changes;
  expect(await view()).toEqual(['a||the file', 'b||the file']);
  expect(await view(first.turn)).toEqual(['a||one', 'b||the file']);
  expect(await view(second.turn)).toEqual(['a|one|the file']);
});
