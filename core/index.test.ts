import { expect, onTestFinished, vi } from 'vitest';
import { latch } from '../test/support/latch';
import { testWith } from '../test/support/missing';
import { png } from '../test/support/png';
import { call, DONE, inOrder, once, sampleFile, together, writer } from '../test/support/replies';
import { test } from '../test/support/sandbox';
import { startModel } from '../test/support/scriptedModel';
import { createHoldfast } from './index';

const write = (path) => call('write_file', { path, content: 'text\n' });
const run = (command) => call('run_command', { command });
const entry = (server, model = 'scripted') => ({
  provider: 'openai-compatible',
  baseUrl: server.url,
  model,
  contextLength: 1e6,
  maxOutputTokens: 1e5,
});

function holdfastIn(box, host = {}) {
  const holdfast = createHoldfast({
    home: box.home,
    roots: [box.workspace],
    models: () => [entry(box.model)],
    ...host,
  });
  onTestFinished(() => holdfast.close());
  return holdfast;
}

async function secondServer(script) {
  const server = await startModel(script);
  onTestFinished(() => server.close());
  return server;
}

const say = (conversation, text = 'Do the task.') => conversation.send({ type: 'send', text });
const waiting = (conversation) => vi.waitUntil(() => conversation.requests[0], { timeout: 20_000 });
const answer = async (conversation, choice) =>
  conversation.send({ type: 'answer', requestId: (await waiting(conversation)).id, choice });
const typed = ({ session }) => session.history.filter(({ kind }) => kind === 'user').map(({ text }) => text);

test('a cut, Continue and the approval of the finished file', async ({ box }) => {
  const file = sampleFile(3_000);
  await box.serve(writer('calc.py', file, { room: once(1_500) }));
  const events = [];
  const conversation = await holdfastIn(box).open({ onEvent: (event) => events.push(event) });
  expect(await say(conversation)).toBe('cut');
  expect(conversation.requests).toMatchObject([
    { kind: 'draft', choices: [{ id: 'continue' }, { id: 'discard' }, { id: 'keep' }] },
  ]);

  const continued = answer(conversation, 'continue');
  await expect.poll(() => conversation.requests[0]?.kind).toBe('call');
  expect(box.list()).toEqual([]);
  await answer(conversation, 'accept');
  expect(await continued).toBe('finished');
  box.expectFile('calc.py', file);
  expect(events.filter(({ type }) => type === 'call').map(({ status }) => status)).toEqual(['incomplete', 'done']);
  expect(conversation.session.history.at(-2).calls[0].description).toMatchObject({
    kind: 'write',
    title: 'Resume',
    locations: ['calc.py'],
  });
});

test('a host that overrules choices neither inherits a stored mode nor changes it', async ({ box }) => {
  await box.serve(inOrder([DONE, write('a')]));
  const first = await holdfastIn(box).open();
  await first.send({ type: 'choose', mode: 'all' });
  await say(first);
  await first.close();
  const second = await holdfastIn(box, { overrulesChoices: true }).open({ id: first.id });
  const turn = say(second);
  await answer(second, 'reject');
  await turn;
  expect([box.list(), second.session.choices.approve]).toEqual([[], 'all']);
});

test('a model that is picked during a turn gets the next request, and the other gets no more', async ({ box }) => {
  box.write('private.txt', 'for the local model');
  const local = await secondServer(() => DONE);
  async function switchAndSend() {
    await conversation.send({ type: 'choose', model: entry(local, 'local') });
    void say(conversation, 'See @private.txt');
    await expect.poll(() => conversation.session.queued).toHaveLength(1);
  }
  const hosted = await box.serve(inOrder([{ ...call('list_files', {}), onSent: switchAndSend }]));
  const conversation = await holdfastIn(box, { models: () => [entry(box.model), entry(local, 'local')] }).open();
  await say(conversation);
  expect([hosted.length, local.turns[0].rawBody]).toEqual([1, expect.stringContaining('for the local model')]);
  expect(conversation.session.history.flatMap(({ model }) => model ?? [])).toEqual(['scripted', 'local']);
});

test("a pick during a retry's countdown ends it", async ({ box }) => {
  const local = await secondServer(() => DONE);
  const hosted = await box.serve(() => ({
    status: 429,
    headers: { 'retry-after': '50' },
    body: { error: { message: 'Busy.' } },
  }));
  const conversation = await holdfastIn(box, { models: () => [entry(box.model), entry(local, 'local')] }).open();
  const turn = say(conversation);
  await expect.poll(() => conversation.session.wait?.kind).toBe('retry');
  await conversation.send({ type: 'choose', model: entry(local, 'local') });
  expect([await turn, hosted.length]).toEqual(['finished', 1]);
  expect(conversation.session.history).toMatchObject([{ kind: 'user' }, { model: 'local', text: DONE.text }]);
});

test('a conversation whose model was removed asks before it goes to another', async ({ box }) => {
  const other = await secondServer(() => DONE);
  await box.serve(() => DONE);
  const models = [entry(box.model), entry(other, 'other')];
  const conversation = await holdfastIn(box, { models: () => models }).open();
  await say(conversation);
  models.shift();
  for (const [choice, outcome, requests] of [
    ['reject', 'failed', 0],
    ['accept', 'finished', 1],
  ]) {
    const turn = say(conversation);
    await answer(conversation, choice);
    expect([await turn, other.turns.length]).toEqual([outcome, requests]);
  }
});

test('an answer counts only for the request that it names', async ({ box }) => {
  await box.serve(inOrder([together(write('a'), write('b'))]));
  const conversation = await holdfastIn(box).open();
  void say(conversation);
  const intent = { type: 'answer', requestId: (await waiting(conversation)).id, choice: 'accept' } as const;
  await conversation.send(intent);
  const second = await waiting(conversation);
  void conversation.send(intent);
  expect([conversation.requests, box.list()]).toEqual([[second], ['a']]);
});

test.for([
  ['auto', ['a']],
  ['plan', []],
] as const)('picking %s mode settles the call that waits', async ([mode, files], { box }) => {
  await box.serve(inOrder([write('a')]));
  const conversation = await holdfastIn(box).open();
  const turn = say(conversation);
  await waiting(conversation);
  await conversation.send({ type: 'choose', mode });
  expect([await turn, box.list()]).toEqual(['finished', files]);
});

test('after a rejection the rest of that reply asks, and the next reply does not', async ({ box }) => {
  await box.serve(inOrder([together(run('git stash'), call('list_files', {}), write('a')), write('b')]));
  const conversation = await holdfastIn(box, { settings: () => ({ approve: 'edits' }) }).open();
  const turn = say(conversation);
  await answer(conversation, 'reject');
  expect((await waiting(conversation)).title).toBe('Approval needed: Write');
  await answer(conversation, 'reject');
  expect([await turn, box.list()]).toEqual(['finished', ['b']]);
});

test('"Always allow" covers the next command of its kind', async ({ box }) => {
  await box.serve(inOrder([run('touch a'), run('touch b')]));
  const conversation = await holdfastIn(box).open();
  const turn = say(conversation);
  await answer(conversation, 'always');
  expect([await turn, box.list()]).toEqual(['finished', ['a', 'b']]);
});

test('queued messages keep their order, and can be sent as they are after Stop', async ({ box }) => {
  box.write('slow.txt', 'text');
  const mayRead = latch();
  const turns = await box.serve(inOrder([{ text: 'Working', end: 'hang' }]));
  const encodingOf = (file) => (file.endsWith('slow.txt') ? mayRead.released : Promise.resolve()).then(() => 'utf-8');
  const conversation = await holdfastIn(box, { encodingOf }).open();
  const turn = say(conversation, 'First.');
  await expect.poll(() => turns.length).toBe(1);
  for (const text of ['Second: @slow.txt', 'Third.']) void say(conversation, text);
  setTimeout(mayRead.release, 100);
  await expect.poll(() => conversation.session.queued).toHaveLength(2);
  await Promise.all([conversation.send({ type: 'stop' }), turn]);
  expect(await conversation.send({ type: 'sendQueued' })).toBe('finished');
  expect(typed(conversation)).toEqual(['First.', 'Second: @slow.txt', 'Third.']);
});

test('a resend keeps what it replaces, and attaches a mentioned image once', async ({ box }) => {
  box.write('pic.png', png());
  await box.serve(() => DONE);
  const conversation = await holdfastIn(box).open();
  for (const text of ['See @pic.png', 'And more.']) await say(conversation, text);
  await conversation.send({ type: 'send', text: 'Look at @pic.png', replaces: conversation.session.history[0].id });
  expect(conversation.session.history.filter(({ images }) => images)).toMatchObject([
    { text: 'Look at @pic.png', images: [{}] },
  ]);
  await conversation.send({ type: 'redo' });
  expect(typed(conversation)).toEqual(['See @pic.png', 'And more.', 'Look at @pic.png']);
});

testWith('sandbox').skipIf(process.platform === 'win32')(
  'each conversation has a temporary folder of its own',
  async ({ box }) => {
    const turns = await box.serve(({ messages, told }) =>
      messages.at(-1).role === 'tool' ? DONE : run(told.split('\n')[0]),
    );
    const holdfast = holdfastIn(box, { settings: () => ({ approve: 'auto' }) });
    const [one, two] = [await holdfast.open(), await holdfast.open()];
    await say(one, 'echo mine > $TMPDIR/note');
    await say(two, 'cat $TMPDIR/note > seen-by-two');
    await say(one, 'cat $TMPDIR/note > seen-by-one');
    expect([box.read('seen-by-one'), box.read('seen-by-two'), turns.length]).toEqual(['mine\n', '', 6]);
  },
);

test('a conversation with nothing but a pick is not the latest', async ({ box }) => {
  await box.serve(() => DONE);
  const holdfast = holdfastIn(box);
  const [used, unused] = [await holdfast.open(), await holdfast.open()];
  await say(used);
  await unused.send({ type: 'choose', mode: 'plan' });
  expect(await holdfast.api.latest()).toBe(used.id);
});
