// A rewrite must not drop text that the model never saw.
import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { knowledgeOf } from '../session/filesSeen';
import { actions } from '../session/slice';

const FILE = Array.from({ length: 538 }, (_, n) => `line ${n + 1}\r\n`).join('');
const LONG_LINE = 'x'.repeat(70_000);

const read = (page = {}) => call('read_file', { path: 'a', ...page });
const edit = call('edit_file', { path: 'a', edits: [{ old_text: 'line 538', new_text: 'the end' }] });
const write = (content = 'new\n') => call('write_file', { path: 'a', content });
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });

async function play(box, content, replies, { message = undefined, ...options } = {}) {
  if (content !== undefined) box.write('a', content);
  await box.serve(inOrder(replies));
  const user = startAgent(box, options);
  await user.send(message);
  return { ...user, told: user.calls().at(-1).result.text };
}

test.for([
  ['one page', FILE, [read({ limit: 330 }), write()], /lines 331–538\.\n.*offset 331 and write/],
  ['pages with gaps', FILE, [read({ offset: 3, limit: 7 }), read({ offset: 11 }), write()], /lines 1–2, line 10\./],
  ['a read in the same reply', FILE, [together(read(), write())], /lines 1–538/],
  ['a read and an edit in the same reply', FILE, [together(read(), edit, write())], /lines 1–538/],
  ['a page and an edit', FILE, [read({ limit: 330 }), edit, write()], /lines 1–538/],
  [
    'a page and an edit that changes nothing',
    'a\nb\n',
    [read({ limit: 1 }), call('edit_file', { path: 'a', edits: [{ old_text: 'a', new_text: 'a' }] }), write()],
    /line 2\./,
  ],
  ['the start of a long line', LONG_LINE, [read(), write()], /line 1 \(from column 60000\)/],
  ['the end of a long line', LONG_LINE, [read({ column: 60_000 }), write()], /line 1\./],
] as const)('a rewrite after %s is refused, naming what is unread', async ([, content, replies, unread], { box }) => {
  expect((await play(box, content, replies)).told).toMatch(unread);
  expect(box.read('a').slice(0, 4)).toBe(content.slice(0, 4));
});

test.for([
  ['pages in any order', FILE, [read({ offset: 300 }), read({ limit: 330 }), write()]],
  ['both parts of a long line', LONG_LINE, [read(), read({ column: 60_000 }), write()]],
  ['a whole read, then a page', FILE, [read(), together(read({ limit: 1 }), write())]],
  ['a whole read and an edit', FILE, [read(), together(edit, write())]],
  ['a reply that read and edited', FILE, [together(read(), edit), write()]],
  ["the model's own file", undefined, [write(FILE), edit, write()]],
] as const)('a rewrite after %s goes ahead', async ([, content, replies], { box }) => {
  await play(box, content, replies);
  expect(box.read('a').trim()).toBe('new');
});

test('an edit needs only a page', async ({ box }) => {
  await play(box, FILE, [read({ limit: 1 }), edit]);
  expect(box.read('a')).toBe(FILE.replace('line 538', 'the end'));
});

test('pages of different versions do not add up', async ({ box }) => {
  const changeThenRead = () => {
    box.write('a', FILE.replace('line 1', 'LINE 1'));
    return read({ offset: 331 });
  };
  expect((await play(box, FILE, [read({ limit: 330 }), changeThenRead, write()])).told).toContain('lines 1–330');
});

test('a mention counts as far as it was attached', async ({ box }) => {
  expect((await play(box, FILE, [write()], { message: 'See @a' })).told).toMatch(/^Updated/);
  expect((await play(box, LONG_LINE, [write()], { message: 'See @a' })).told).toContain('column 40000');
});

test('a result that was paged to fit the window showed only its start, even after a restart', async ({ box }) => {
  const others = ['b', 'c', 'd', 'e'];
  for (const name of others) box.write(name, FILE);
  const readAll = together(read(), ...others.map((path) => read({ path })));
  const config = { contextLength: 8_000, maxOutputTokens: 1_000 };
  const { told, conversation, session } = await play(box, FILE, [readAll, write()], { config });
  expect(box.model.turns[1].told).toContain('No more of this file fits');
  expect(told).toMatch(/not seen: lines \d{3}–538/);
  await conversation.close();
  const reopened = startAgent(box, { sessionId: session().id });
  expect(knowledgeOf(reopened.session(), box.path('a')).whole).toBe(false);
});

test('a result that was dropped after the model had seen it still counts', async ({ box }) => {
  const { conversation, session } = await play(box, FILE, [read()]);
  conversation.store.dispatch(actions.contextTrimmed({ ...session().trim, outputs: session().history.length }));
  expect(knowledgeOf(session(), box.path('a')).whole).toBe(true);
});

test.for([
  ['one\ntwo\n', true],
  ['one\n\n[Lines 1–1 of 2. Read on with offset 2.]', false],
  ['on\n[Line 1 goes on. Read on with offset 1 and column 2.]', false],
] as const)('a stored read without a span, %j, is whole: %s', ([text, whole]) => {
  const history = [{ kind: 'reply', calls: [{ id: 'c', result: { text, fileSeen: { file: 'a', hash: 'h' } } }] }];
  expect(knowledgeOf({ history, changes: [] }, 'a')).toMatchObject({ hash: 'h', whole });
});

test.for([
  ['a\r\nb\r\n', 'a\nb\n', /^Nothing changed.*line endings/],
  ['a\nb\n', 'a\r\nb\r\n', /^Nothing changed.*line endings/],
  ['a\nb\n', 'a\nb\n', /^Nothing changed.*already holds/],
] as const)('rewriting %j as %j asks nobody, and says that nothing changed', async ([before, sent, said], { box }) => {
  const { told, asked, session } = await play(box, before, [read(), write(sent)], { settings: { approve: 'ask' } });
  expect([told, asked, session().changes, box.read('a')]).toEqual([expect.stringMatching(said), [], [], before]);
});
