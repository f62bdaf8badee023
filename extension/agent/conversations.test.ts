import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { storedSessions } from '../../core/journal/sessions';
import { agentProcesses } from '../../test/support/fakeLanguageClient';
import { editor } from '../../test/support/fakeVscode';
import { test } from '../../test/support/fakeWindow';
import { latch } from '../../test/support/latch';
import { call, DONE, inOrder } from '../../test/support/replies';

const ALL = { 'holdfast.approve': 'all' };
const write = (path) => call('write_file', { path, content: 'text\n' });
const unfinished = (path, ending = { end: 'hang' }) => ({
  calls: [{ name: 'write_file', args: `{"path":"${path}","content":"the first half` }],
  ...ending,
});
/** A reply that has been sent, and ends only once `release` is called. */
function held(reply) {
  const { released, release } = latch();
  return { ...reply, onSent: () => released, release };
}
const lastWords = (window) => window.session().history.at(-1)?.text;

/** Starts a turn in the shown conversation, and waits until a call is streaming. */
async function startWriting(window, text) {
  const sessionId = window.send(text);
  await expect.poll(() => window.session().reply?.calls[0]?.args).toMatch(/half|text/);
  return sessionId;
}

test('Stop works with the sidebar closed, and a write of another conversation still lands', async ({
  box,
  openWindow,
}) => {
  const first = held(write('a.txt'));
  const turns = await box.serve(inOrder([first, unfinished('b.txt')]));
  const window = await openWindow({ settings: ALL });
  await startWriting(window, 'A');
  await window.run('newConversation');
  await startWriting(window, 'B');
  window.closeSidebar();
  await window.run('stop');
  await expect.poll(() => turns[1].closedAt).toBeDefined();
  expect(turns[0].closedAt).toBeUndefined();
  first.release();
  await expect.poll(box.list).toEqual(['a.txt']);
});

test('after a crash, every conversation that was running has its draft', async ({ box, openWindow }) => {
  await box.serve(inOrder([unfinished('a.txt'), unfinished('b.txt')]));
  const window = await openWindow();
  await startWriting(window, 'A');
  await window.run('newConversation');
  await startWriting(window, 'B');
  expect(await window.list()).toEqual({ A: 'running', B: 'running' });
  agentProcesses.at(-1).kill('SIGKILL');
  await expect.poll(() => window.session().drafts).toMatchObject([{ path: 'b.txt' }]);
  expect(window.badge()).toBe(1);
  expect(editor.notifications).toEqual([expect.stringMatching(/“A”.*draft is waiting/)]);
  expect(await window.list()).toEqual({ A: 'draftWaiting', B: 'draftWaiting' });
});

test.skipIf(process.platform === 'win32')(
  'a frozen agent is replaced: the stopped conversation is stopped, and the other keeps its draft',
  async ({ box, openWindow }) => {
    await box.serve(inOrder([unfinished('a.txt'), unfinished('b.txt')]));
    const window = await openWindow();
    const first = await startWriting(window, 'A');
    await window.run('newConversation');
    await startWriting(window, 'B');
    await window.list();
    agentProcesses.at(-1).kill('SIGSTOP');
    const stopped = window.run('stop');
    await expect.poll(() => window.session().running).toBe(false);
    await stopped;
    await expect.poll(() => window.session().history.at(-1)).toMatchObject({ calls: [{ status: 'canceled' }] });
    expect(window.session().drafts).toEqual([]);
    await window.show(first);
    expect(window.session().drafts).toMatchObject([{ path: 'a.txt', text: 'the first half' }]);
  },
);

test("a hidden conversation's approval opens no diff, and Accept does not reach it", async ({ box, openWindow }) => {
  const reply = held(write('a.txt'));
  await box.serve(inOrder([reply]));
  const window = await openWindow();
  const first = await startWriting(window, 'A');
  await window.run('newConversation');
  reply.release();
  await expect.poll(window.badge).toBe(1);
  await window.run('accept');
  expect([await window.list(), editor.tabs, box.list()]).toEqual([{ A: 'needsYou' }, [], []]);

  await window.show(first);
  expect([editor.tabs.length, window.badge()]).toEqual([1, 0]);
  await window.run('newConversation');
  expect(editor.tabs).toEqual([]);
  await window.show(first);
  await window.run('reject');
  await expect.poll(() => lastWords(window)).toBe(DONE.text);
  expect([editor.tabs, box.list()]).toEqual([[], []]);
});

test('a model and a mode belong to one conversation and outlive a reload; a new one has the defaults', async ({
  box,
  openWindow,
}) => {
  const turns = await box.serve(inOrder([call('run_command', { command: 'mkdir made' })]));
  const before = await openWindow();
  editor.answer = 'other';
  await before.run('pickModel');
  before.tell({ type: 'choose', mode: 'all' });
  const first = before.send();
  await expect.poll(() => lastWords(before)).toBe(DONE.text);
  expect([turns[0].body.model, box.list()]).toEqual(['other', ['made']]);
  await before.close();

  const window = await openWindow({ stored: before.stored, settings: { 'holdfast.approve': 'edits' } });
  editor.workspaceSettings['holdfast.approve'] = 'all';
  expect(window.session()).toMatchObject({ id: first, inForce: { mode: 'all', model: { label: 'other' } } });
  await window.run('newConversation');
  await expect.poll(() => window.session().inForce).toMatchObject({ mode: 'edits', model: { label: 'scripted' } });
});

test('a second window that has never heard of a conversation finds its model and its mode', async ({
  box,
  openWindow,
}) => {
  const turns = await box.serve(inOrder([DONE, call('write_file', { path: 'a.txt', content: 'text' })]));
  const before = await openWindow();
  editor.answer = 'other';
  await before.run('pickModel');
  before.send('/plan Think.');
  await expect.poll(() => lastWords(before)).toBe(DONE.text);
  await before.close();
  const window = await openWindow({ settings: { 'holdfast.approve': 'auto' } });
  window.send('Write it.');
  await expect.poll(() => turns.length).toBe(3);
  expect([turns.map(({ body }) => body.model), box.list()]).toEqual([['other', 'other', 'other'], []]);
});

test('the model and the mode that the workspace state held move into the journal', async ({ box, openWindow }) => {
  await box.serve(() => DONE);
  await box.run();
  const [{ id, file }] = storedSessions({ home: box.home, roots: [box.workspace] });
  writeFileSync(file, readFileSync(file, 'utf8').replace(/.*"choices".*\n/, ''));
  const model = JSON.stringify([null, box.model.url, 'other']);
  const before = await openWindow({ stored: new Map([[`choices ${id}`, { model, approve: 'edits', effort: 'low' }]]) });
  await before.list();
  await before.close();
  const window = await openWindow();
  expect(window.session().inForce).toMatchObject({ mode: 'edits', model: { label: 'other', effort: 'low' } });
});

test('a hidden conversation that fails says so, in a message and in the list', async ({ box, openWindow }) => {
  const mayFail = latch();
  await box.serve(() => mayFail.released.then(() => ({ status: 401, body: { error: { message: 'No.' } } })));
  const window = await openWindow();
  window.send('A');
  await expect.poll(() => window.session().running).toBe(true);
  await window.run('newConversation');
  mayFail.release();
  await expect.poll(() => JSON.stringify(editor.notifications)).toContain('The turn ended with an error.');
  expect(await window.list()).toEqual({ A: 'failed' });
});

test('leaving plan mode returns to the mode that was picked, not to a looser default', async ({ box, openWindow }) => {
  await box.serve(() => DONE);
  const window = await openWindow({ settings: ALL });
  window.tell({ type: 'choose', mode: 'ask' });
  window.send('/plan');
  await expect.poll(() => window.session().inForce.mode).toBe('plan');
  await window.run('togglePlanMode');
  await expect.poll(() => window.session().inForce.mode).toBe('ask');
});

test('a workspace that version 0.1 left in plan mode reopens its latest conversation in plan mode', async ({
  box,
  openWindow,
}) => {
  await box.serve(() => DONE);
  await box.run();
  const window = await openWindow({ stored: new Map([['planning', true]]) });
  expect([lastWords(window), window.session().inForce.mode]).toEqual([DONE.text, 'plan']);
});

test('a root that is added in front cuts no reply and moves no write, and the next turn has it', async ({
  box,
  openWindow,
}) => {
  const reply = held(call('run_command', { command: 'mkdir text' }));
  const turns = await box.serve(inOrder([reply, DONE, call('read_file', { path: 'note.txt' })]));
  const window = await openWindow({ settings: ALL });
  const added = join(box.root, 'added');
  mkdirSync(added);
  writeFileSync(join(added, 'note.txt'), 'from the new root');
  await startWriting(window, 'A');
  editor.folders.unshift(added);
  editor.foldersChanged.fire();
  expect(await window.list()).toEqual({ A: 'running' });
  reply.release();
  await expect.poll(() => window.session().running).toBe(false);
  expect([lastWords(window), box.list(), readdirSync(added)]).toEqual([DONE.text, ['text'], ['note.txt']]);
  window.send('Read it.');
  await expect.poll(() => turns[3]?.told).toContain('from the new root');
});

test('"Continue writing" returns to the conversation that kept the file, and stops no other', async ({
  box,
  openWindow,
}) => {
  const turns = await box.serve(inOrder([unfinished('a.txt', { finish: 'length' }), unfinished('b.txt')]));
  const window = await openWindow();
  const first = window.send('A');
  await expect.poll(() => !window.session().running && window.session().drafts.length).toBe(1);
  await window.answer('keep');
  await expect.poll(() => window.session().history.at(-1).forUser).toMatch(/a\.txt/);
  await window.run('newConversation');
  await startWriting(window, 'B');
  await window.run('continueKept', box.path('a.txt'));
  await expect.poll(() => turns[2]?.anchor).toBe('the first half');
  expect([window.session().id, turns[1].closedAt]).toEqual([first, undefined]);
});

test('a running conversation is deleted only once the user confirms, and is hung up on', async ({
  box,
  openWindow,
}) => {
  const turns = await box.serve(inOrder([unfinished('a.txt')]));
  const window = await openWindow();
  const first = await startWriting(window, 'A');
  window.ask({ type: 'delete', title: 'A' }, first);
  expect(await window.list()).toEqual({ A: 'running' });
  editor.answer = 'Delete';
  window.ask({ type: 'delete', title: 'A' }, first);
  await expect.poll(window.list).toEqual({});
  await expect.poll(() => turns[0].closedAt).toBeDefined();
  expect(window.session().id).not.toBe(first);
});

test('a new conversation that another window begins is followed, not written over', async ({ box, openWindow }) => {
  await box.serve(() => DONE);
  const first = await openWindow();
  const second = await openWindow({ stored: new Map(first.stored) });
  first.send('From the first.');
  await expect.poll(() => lastWords(second)).toBe(DONE.text);
  expect(second.session()).toMatchObject({ id: first.session().id, readOnly: true });
});
