import * as fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, vi } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder, once, sampleFile, writer } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { actions } from '../session/slice';
import { listSessions, renameStored } from './history';
import { Journal } from './journal';
import { keptFiles, markKept, unmarkKept } from './keptFiles';
import { journalFile } from './places';
import { replayJournal } from './replay';
import { createSession, openSession } from './sessions';

const place = (box, roots = [box.workspace]) => ({ home: box.home, roots });
const spoke = (text) => actions.userSpoke({ kind: 'user', id: text, text });

function stored(workspace, ...happened) {
  const store = createSession(workspace);
  for (const action of happened) store.dispatch(action);
  store.close();
  return { id: store.session.id, file: journalFile(workspace, store.session.id) };
}

/** A write that is cut, continued and undone. Gives each state that the session went through. */
async function cutAndFinish(box, text = sampleFile(3_000)) {
  await box.serve(writer('a.py', text, { room: once(2_000) }));
  const user = startAgent(box);
  const states = [];
  user.conversation.store.subscribe(() => states.push(user.stored()));
  await user.send();
  await user.choose('continue');
  box.expectFile('a.py', text);
  await user.conversation.handle({ type: 'undo', changeIds: [user.session().changes[0].id] });
  return { user, states, file: journalFile(place(box), user.session().id) };
}

test('a stored conversation is read without the reducer, its gate or any parser', async ({ box }) => {
  const { user, file } = await cutAndFinish(box);
  const modules = ['../session/slice', '../session/selectors', '../session/parseArgs', '../salvage/scanner'];
  vi.resetModules();
  for (const module of modules) vi.doMock(module, () => expect.unreachable(`reading a journal loaded ${module}`));
  onTestFinished(() => {
    for (const module of modules) vi.doUnmock(module);
  });
  await expect(import('../session/slice')).rejects.toThrow();
  const isolated = await import('./replay');
  expect(isolated.replayJournal(file, user.session().id).session).toEqual(user.stored());
});

test('a journal whose calls are marked as finished by the server opens whole', async ({ box }) => {
  const { user, file } = await cutAndFinish(box);
  const marked = fs.readFileSync(file, 'utf8').replaceAll('"status":', '"finished":true,"status":');
  expect(marked).toContain('"finished":true');
  box.write('marked.jsonl', marked);
  expect(replayJournal(box.path('marked.jsonl'), user.session().id).session).toEqual(user.stored());
});

test('a journal catches up with any state, however many steps the disk refused', async ({ box }) => {
  const { user, states } = await cutAndFinish(box);
  const file = box.path('s.jsonl');
  const catchesUp = (saved) => {
    const journal = new Journal(file, () => fs.rmSync(file, { force: true }));
    for (const state of saved) journal.save(state);
    journal.close();
    expect(replayJournal(file, user.session().id).session).toEqual(saved.at(-1));
  };
  fc.assert(fc.property(fc.shuffledSubarray(states, { minLength: 1 }), catchesUp), { seed: 1, numRuns: 60 });
});

test("a call's text is stored once", async ({ box }) => {
  await box.serve(inOrder([call('write_file', { path: 'a.py', content: sampleFile(200_000) })]));
  const user = startAgent(box);
  await user.send();
  const argsBytes = Buffer.byteLength(JSON.stringify(user.calls()[0].args));
  expect(fs.statSync(journalFile(place(box), user.session().id)).size / argsBytes).toBeLessThan(1.2);
});

test("a draft's text is stored once, though it grows, is written and is undone", async ({ box }) => {
  const { file } = await cutAndFinish(box);
  const facts = fs.readFileSync(file, 'utf8').trim().split('\n').slice(1).flatMap(JSON.parse);
  const copies = facts.filter(({ type }) => /^(draft|write|change|session)/.test(type));
  expect(JSON.stringify(copies).match(/def drag_7\(/g)).toHaveLength(1);
});

test('an unknown optional record is skipped, and stays in the file', ({ box }) => {
  const { id, file } = stored(place(box), spoke('First.'));
  const line = '[{"type":"bookmark","optional":true},{"type":"session","set":{"title":"Named","colour":"red"}}]\n';
  fs.appendFileSync(file, line);
  const store = openSession(place(box), id);
  store.dispatch(spoke('Second.'));
  store.close();
  expect(replayJournal(file, id).session).toMatchObject({ title: 'Named', history: [{}, { text: 'Second.' }] });
  expect(fs.readFileSync(file, 'utf8')).toContain(line);
});

test('any other unknown record means a newer version, and does not fork the conversation', ({ box }) => {
  const { id, file } = stored(place(box), spoke('First.'));
  fs.appendFileSync(file, '[{"type":"bookmark"}]\n');
  expect(() => openSession(place(box), id)).toThrow('newer version');
});

test.for([
  '[{"type":"session","set":{"title":"Half"}},{"type":"entry","index":1,"entry":{"kind":"user","id":"u","text":null}}]',
  '[{"type":"delta","text":"of no reply"}]',
  '[{"type":"entry","index":7,"entry":{"kind":"user","id":"u","text":"After a gap."}}]',
  '{"type":"replySettled"}',
])('%s is damage, and what came before it opens', (line, { box }) => {
  const { id, file } = stored(place(box), spoke('First.'));
  const { session } = replayJournal(file, id);
  fs.appendFileSync(file, `${line}\n`);
  expect(replayJournal(file, id)).toMatchObject({ damagedLine: expect.any(Number) });
  expect(replayJournal(file, id).session).toEqual(session);
});

test("a server's absurd figures do not damage the journal", ({ box }) => {
  const { id, file } = stored(
    place(box),
    actions.replyStarted({ id: 'r', model: 'm' }),
    actions.replyEnded({ ending: { kind: 'normal' }, usage: { input: Number.NaN, output: 3 }, cost: Number.NaN }),
    actions.replySettled(),
  );
  expect(replayJournal(file, id).session.history).toMatchObject([{ usage: { input: 0, output: 3 } }]);
});

test('the list shows damaged journals as such beside the others, and no empty one', ({ box }) => {
  stored(place(box), spoke('Sound.'));
  stored(place(box), actions.titled({ title: 'Empty' }));
  const write = (id, text) => fs.writeFileSync(journalFile(place(box), id), text);
  write('noise', '\0\0\n');
  write('wrong', '{"version":1}\n{"type":"session/userSpoke","payload":{"kind":"user","id":"u","text":null}}\n');
  fs.mkdirSync(journalFile(place(box), 'folder'));
  const titles = listSessions(place(box)).map(({ title }) => title.split(':')[0]);
  expect(titles.sort()).toEqual(['Cannot be opened', 'Cannot be opened', 'Cannot be opened', 'Sound.']);
});

test('conversations and kept files are found after roots are added and reordered', async ({ box }) => {
  box.write('kept.txt', 'half');
  const { id } = stored(place(box), spoke('First.'));
  const kept = { file: box.path('kept.txt'), sessionId: id };
  await markKept(place(box), kept);

  const reordered = place(box, [box.path('other'), box.workspace]);
  renameStored(reordered, id, 'Renamed');
  expect(listSessions(reordered)).toMatchObject([{ id, title: 'Renamed', status: 'idle' }]);
  expect(await keptFiles(reordered)).toEqual([kept]);
  await unmarkKept(reordered, kept.file);
  expect(await keptFiles(place(box))).toEqual([]);
});

test('renaming a damaged conversation is refused, and adds no copy to the list', ({ box }) => {
  const { id, file } = stored(place(box), spoke('First.'), spoke('Second.'));
  fs.appendFileSync(file, 'noise\n[]\n');
  expect(() => renameStored(place(box), id, 'Renamed')).toThrow('damaged');
  expect(listSessions(place(box))).toHaveLength(1);
});
