import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { hashOf } from '../workspace/files/contents';
import { deleteStored, listSessions } from './history';
import { keptFiles } from './keptFiles';
import { journalFile } from './places';
import { replayJournal } from './replay';
import { openSession, storedSessions } from './sessions';

const FIXTURES = join(import.meta.dirname, '../../test/fixtures/journals');
const NAMES = fs.readdirSync(join(FIXTURES, 'version1'));
const POEM = 'first line\nsecond line\nthird line\n';

const place = (box) => ({ home: box.home, roots: [box.workspace] });
const read = (file) => fs.readFileSync(file, 'utf8');
const finish = (path) => inOrder([(turn) => call('continue_file', { path, content: `${turn.anchor}ne\n` })]);

/** Lays a fixture out as the release left it. */
function install(box, name, version = 'version1') {
  const from = (part) => join(FIXTURES, version, name, part);
  const relocated = (part) => read(from(part)).replaceAll('/workspace/', JSON.stringify(box.path('/')).slice(1, -1));
  const file = journalFile(place(box), name);
  fs.mkdirSync(join(dirname(file), 'kept'), { recursive: true });
  fs.writeFileSync(file, relocated('journal.jsonl'));
  if (fs.existsSync(from('workspace'))) fs.cpSync(from('workspace'), box.workspace, { recursive: true });
  if (fs.existsSync(from('before'))) fs.cpSync(from('before'), join(box.home, 'before'), { recursive: true });
  if (fs.existsSync(from('kept.json'))) {
    const record = `${hashOf(box.path('kept.txt')).slice(0, 16)}.json`;
    fs.writeFileSync(join(dirname(file), 'kept', record), relocated('kept.json'));
  }
  const renamed = (json) => json.replace(/"setting":/g, '"promptHash":').replace(/"saw":/g, '"fileSeen":');
  const expected = fs.existsSync(from('session.json')) && JSON.parse(renamed(relocated('session.json')));
  return { file, original: read(file), expected };
}

async function reopen(box, name) {
  const user = startAgent(box, { sessionId: name });
  await user.conversation.recover();
  expect(user.session().warning).toBeUndefined();
  return user;
}

test('the fixtures hold all 27 actions that version 1 stored', () => {
  const lines = NAMES.flatMap((name) =>
    read(join(FIXTURES, 'version1', name, 'journal.jsonl'))
      .trim()
      .split('\n')
      .slice(1),
  );
  expect(new Set(lines.map((line) => JSON.parse(line).type)).size).toBe(27);
});

test.for(NAMES)('"%s" opens as the release opened it, before and after conversion', (name, { box }) => {
  const { file, original, expected } = install(box, name);
  expect(replayJournal(file, name)).toEqual({ version: 1, session: expected, length: fs.statSync(file).size });
  const store = openSession(place(box), name);
  store.close();
  expect(store.session).toEqual(expected);
  expect(replayJournal(file, name)).toEqual({ version: 3, session: expected, length: fs.statSync(file).size });
  expect(read(file.replace(/jsonl$/, 'version1'))).toBe(original);
});

test('attachments get their kinds, in the history and in the queue', ({ box }) => {
  const { file } = install(box, 'tools');
  const given = {
    prompt: { label: '/review', text: 'Review it.' },
    mention: { label: '@a.ts', text: 'one' },
    selection: { label: '@modal.tsx:1-2', text: 'app/@modal.tsx, lines 1-2:\none' },
  };
  for (const type of ['userSpoke', 'messageQueued']) {
    const payload = { kind: 'user', id: type, text: 'Look.', attachments: Object.values(given) };
    fs.appendFileSync(file, `${JSON.stringify({ type: `session/${type}`, payload })}\n`);
  }
  openSession(place(box), 'tools').close();
  const { version, session } = replayJournal(file, 'tools');
  const expected = Object.entries(given).map(([kind, attachment]) => ({ kind, ...attachment }));
  expect([version, session.history.at(-1).attachments, session.queued.at(-1).attachments]).toEqual([
    3,
    expected,
    expected,
  ]);
});

test('conversion keeps the ids and their order, and deleting removes the original too', ({ box }) => {
  for (const [age, name] of NAMES.entries()) fs.utimesSync(install(box, name).file, 1_000 - age, 1_000 - age);
  for (const name of NAMES) openSession(place(box), name).close();
  expect(storedSessions(place(box)).map(({ id }) => id)).toEqual(NAMES);
  for (const name of NAMES) deleteStored(place(box), name);
  expect(fs.readdirSync(dirname(journalFile(place(box), 'any'))).sort()).toEqual(['kept', 'locks']);
});

test('neither listing nor opening read-only converts', ({ box }) => {
  const { file, original, expected } = install(box, 'drafts');
  fs.mkdirSync(join(dirname(file), 'locks'));
  fs.writeFileSync(join(dirname(file), 'locks', 'drafts.jsonl@another-machine@1@'), '');
  expect(listSessions(place(box))).toMatchObject([{ id: 'drafts', title: 'Write a scrap.', status: 'draftWaiting' }]);
  expect(openSession(place(box), 'drafts').session).toMatchObject({ readOnly: true, drafts: expected.drafts });
  expect(read(file)).toBe(original);
});

test('a journal whose original cannot be kept is not converted until it can', ({ box }) => {
  const { file, original, expected } = install(box, 'tools');
  const obstacle = file.replace(/jsonl$/, 'version1');
  fs.mkdirSync(obstacle);
  const store = openSession(place(box), 'tools');
  expect([store.isSaved, read(file)]).toEqual([false, original]);
  fs.rmdirSync(obstacle);
  store.flush();
  store.close();
  expect([store.isSaved, read(obstacle), replayJournal(file, 'tools').session]).toEqual([true, original, expected]);
});

test('a damaged line leaves the file alone, and the chat goes on in a copy', ({ box }) => {
  const { file, original, expected } = install(box, 'tools');
  fs.appendFileSync(file, '{"type":"session/unheardOf"}\n');
  const store = openSession(place(box), 'tools');
  store.close();
  expect(store.session).toMatchObject({ history: expected.history, warning: expect.stringContaining('is damaged') });
  expect(read(file)).toBe(`${original}{"type":"session/unheardOf"}\n`);
});

test.for(['drafts', 'mid-reply'])('Continue finishes the draft of "%s"', async (name, { box }) => {
  install(box, name);
  await box.serve(finish('poem.txt'));
  await (await reopen(box, name)).choose('continue');
  expect(box.read('poem.txt')).toBe(POEM);
});

test('a write that was awaiting approval comes back as a draft', async ({ box }) => {
  install(box, 'awaiting-approval');
  const user = await reopen(box, 'awaiting-approval');
  expect([user.session().drafts.map(({ text }) => text), box.list()]).toEqual([[POEM], []]);
});

test.for(['tools', 'mid-write'])('Undo takes back the write of "%s"', async (name, { box }) => {
  install(box, name);
  const user = await reopen(box, name);
  await user.conversation.handle({ type: 'undo', changeIds: [user.session().changes[0].id] });
  expect(box.read('notes.txt')).toBe('one\n');
});

test('a kept file is still marked, and can be finished', async ({ box }) => {
  install(box, 'drafts');
  expect(await keptFiles(place(box))).toMatchObject([{ file: box.path('kept.txt'), sessionId: 'drafts' }]);
  await box.serve(finish('kept.txt'));
  await (await reopen(box, 'drafts')).conversation.handle({ type: 'continueKept', file: box.path('kept.txt') });
  expect([box.read('kept.txt'), await keptFiles(place(box))]).toEqual([POEM, []]);
});

test('a journal of version 2 keeps its history, what the model has read, its draft and its Undo', async ({ box }) => {
  const { file, original } = install(box, 'turn', 'version2');
  const rewrite = call('write_file', { path: 'notes.txt', content: 'three\n' });
  await box.serve(
    inOrder([(turn) => call('continue_file', { path: 'poem.txt', content: `${turn.anchor}ne\n` }), rewrite]),
  );
  const user = await reopen(box, 'turn');
  expect(user.calls().map(({ status }) => status)).toEqual(['done', 'done', 'done', 'incomplete']);
  expect([replayJournal(file, 'turn').version, read(file.replace(/jsonl$/, 'version2'))]).toEqual([3, original]);
  await user.choose('continue');
  expect([box.read('poem.txt'), box.read('notes.txt')]).toEqual([POEM, 'three\n']);
  await user.undoAll();
  expect([box.list(), box.read('notes.txt')]).toEqual([['notes.txt', 'old.txt'], 'one\n']);
});
