import { expect, vi } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { connect, DEFAULT_TIMEOUTS } from '../models/connect';

const write = (path = 'a') => call('write_file', { path, content: 'x' });
const broken = () => Promise.reject(new Error('broken'));

function editorSpy(overrides = {}) {
  const open = new Set<string>();
  const editor = {
    openReview: async ({ callId }) => void open.add(callId),
    closeReview: async (callId: string) => void open.delete(callId),
    diagnostics: async () => [],
    keptFilesChanged: vi.fn(),
    showKeptFile: vi.fn(async () => undefined),
    ...overrides,
  };
  return { open, editor };
}

test.for([
  ['a missing argument', call('write_file', { path: 'a' }), 'accept', 'errored', /content/],
  ['a parse failure', { calls: [{ name: 'write_file', args: '{"path" 1}' }] }, 'accept', 'errored', /position 8/],
  ['no arguments at all', { calls: [{ name: 'write_file', args: '' }] }, 'accept', 'errored', /could not be parsed/],
  ['an unknown tool', call('write file!', {}), 'accept', 'errored', /no tool/],
  ['a rejection', write(), 'reject', 'canceled', /rejected/],
  ['a filesystem error', write(), 'accept', 'errored', /write a:.*EROFS/],
] as const)(
  '%s is one result, leaves no diff open, and the loop goes on',
  async ([, reply, type, status, told], { box }) => {
    const turns = await box.serve(inOrder([reply]));
    const { open, editor } = editorSpy();
    const host = { editor, write: async () => ({ ok: false, error: 'the file system is read-only (EROFS)' }) as const };
    const user = startAgent(box, { settings: { approve: 'ask' }, host, answer: () => ({ choice: type }) });
    expect(await user.send()).toBe('finished');
    expect(turns[1].told).toMatch(told);
    expect([user.calls().map((ended) => ended.status), user.notes(), open.size, box.list()]).toEqual([
      [status],
      [],
      0,
      [],
    ]);
  },
);

test('a broken diff editor and a broken listener do not keep a write from landing', async ({ box }) => {
  const logged = vi.spyOn(console, 'error').mockReturnValue();
  await box.serve(inOrder([write()]));
  const { editor } = editorSpy({ openReview: broken, closeReview: broken });
  const user = startAgent(box, {
    settings: { approve: 'ask' },
    host: { editor },
    answer: () => ({ choice: 'accept' }),
  });
  user.conversation.store.subscribe(() => {
    throw new Error('the view is gone');
  });
  expect(await user.send()).toBe('finished');
  box.expectFile('a', 'x');
  expect(logged).toHaveBeenCalledWith(expect.stringContaining('the view is gone'));
  logged.mockRestore();
});

test('a host that fails in the middle of a turn ends it with the reason, and the next turn works', async ({ box }) => {
  const user = startAgent(box);
  const { host } = user.conversation;
  const { settings } = host;
  await box.serve(
    inOrder([{ text: 'Half', finish: 'length', onSent: () => Object.assign(host, { settings: broken }) }]),
  );
  expect(await user.send()).toBe('failed');
  expect([user.notes(), user.session().running]).toEqual([['broken'], false]);
  host.settings = settings;
  expect(await user.send()).toBe('finished');
});

test('a refused call does not cancel its siblings', async ({ box }) => {
  await box.serve(inOrder([{ calls: ['.vscode/tasks.json', 'b'].flatMap((path) => write(path).calls) }]));
  const answers = [{ choice: 'reject' }, { choice: 'accept' }];
  await startAgent(box, { settings: { approve: 'edits' }, answer: () => answers.shift() }).send();
  expect(box.list()).toEqual(['b']);
});

test('rejections and non-zero exits are not failures, so only the step limit ends them', async ({ box }) => {
  const turns = await box.serve(({ index }) =>
    index < 6 ? write(`a${index}`) : call('run_command', { command: `exit ${index}` }),
  );
  const answer = () => ({ choice: turns.length > 6 ? 'accept' : 'reject' });
  const user = startAgent(box, { settings: { approve: 'ask', maxSteps: 12 }, answer });
  await user.send();
  expect([turns.length, user.notes()]).toEqual([12, ['Paused after 12 steps in one turn.']]);
});

test('a call in markup that cannot be read never runs, and counts as a failed call', async ({ box }) => {
  const text = '<write_file><path>a</path><content>x</content></write_file>';
  const turns = await box.serve(() => ({ text }));
  expect(await startAgent(box).send()).toBe('failed');
  expect([turns.length, turns[1].told, box.list()]).toEqual([5, expect.stringContaining('send it again'), []]);
});

test('Stop while a call awaits approval closes its diff, and a late Accept does nothing', async ({ box }) => {
  await box.serve(inOrder([write()]));
  const { open, editor } = editorSpy();
  const user = startAgent(box, { settings: { approve: 'ask' }, host: { editor }, answer: () => ({ type: 'stop' }) });
  expect(await user.send()).toBe('stopped');
  await user.conversation.handle({ type: 'answer', requestId: user.requests[0].id, choice: 'accept' });
  expect([user.calls()[0].status, user.notes(), open.size, box.list()]).toEqual(['canceled', [], 0, []]);
});

test('Stop keeps the text that arrived in the same frame', async ({ box }) => {
  await box.serve(inOrder([{ text: 'Last words', end: 'hang' }]));
  const stopAtText = (emit) => (event) => {
    emit(event);
    if (event.type === 'text') void user.conversation.handle({ type: 'stop' });
  };
  const stopping = async (config, connecting) => {
    const model = await connect({ config, timeouts: DEFAULT_TIMEOUTS }, connecting);
    return { ...model, stream: (request, emit, signal) => model.stream(request, stopAtText(emit), signal) };
  };
  const user = startAgent(box, { host: { connect: stopping } });
  expect(await user.send()).toBe('stopped');
  expect(user.session().history.at(-1)).toMatchObject({ text: 'Last words', ending: { kind: 'stopped' } });
});
