import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder, sampleFile } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const read = call('read_file', { path: 'a' });
const refusal = (error: object) => ({ status: 400, body: { error } });
const hasCalls = (turn) => turn.messages.some(({ role }) => role === 'tool');

test('a history that the server rejects goes as plain text, from then on', async ({ box }) => {
  box.write('a', 'what it holds');
  const turns = await box.serve(inOrder([read], (turn) => (hasCalls(turn) ? refusal({ message: 'Bad call.' }) : DONE)));
  const user = startAgent(box);
  expect([await user.send(), await user.send()]).toEqual(['finished', 'finished']);
  expect(turns.map(hasCalls)).toEqual([false, true, false, false]);
  expect(turns[2].told).toContain('what it holds');
});

test('a rejection that plain text does not cure is reported, and leaves the history as it was', async ({ box }) => {
  const turns = await box.serve(inOrder([read, refusal({ message: 'First words.' }), refusal({ message: 'Again.' })]));
  const user = startAgent(box);
  expect([await user.send(), await user.send()]).toEqual(['failed', 'finished']);
  expect([user.notes()[0], hasCalls(turns[3])]).toEqual([expect.stringContaining('First words.'), true]);
});

test('Stop while plain text is being tried leaves the history as it was', async ({ box }) => {
  const stopping = { text: '', end: 'hang', onSent: () => user.conversation.handle({ type: 'stop' }) };
  const turns = await box.serve(inOrder([read, refusal({ message: 'Unrelated.' }), stopping]));
  const user = startAgent(box);
  expect([await user.send(), await user.send()]).toEqual(['stopped', 'finished']);
  expect([user.notes(), hasCalls(turns[3])]).toEqual([[], true]);
});

test.for([
  ['names its window', { type: 'exceed_context_size_error', message: 'Too much.', n_ctx: 6_000 }],
  ['does not', { message: 'the input length exceeds the context length' }],
] as const)('a prompt that is too large is shrunk and sent again, when the server %s', async ([, error], { box }) => {
  box.write('a', sampleFile(9_000));
  const answer = inOrder([read, read]);
  const turns = await box.serve((turn) => (turn.promptTokens > 6_000 ? refusal(error) : answer(turn)));
  expect(await startAgent(box).send()).toBe('finished');
  expect(turns.map(({ promptTokens }) => promptTokens > 6_000)).toEqual([false, false, true, false]);
});

test('cost follows real usage and the given prices', async ({ box }) => {
  const turns = await box.serve(() => ({ ...DONE, usage: 1_000 }));
  const user = startAgent(box, { config: { prices: { input: 2, output: 10 } } });
  await user.send();
  expect(user.session().spent.cost).toBeCloseTo((turns[0].promptTokens * 2 + 10_000) / 1e6, 9);
});

test('after too many calls none has run, both sides know why, and the next request is small', async ({ box }) => {
  const write = (_, n) => call('write_file', { path: `f${n}`, content: 'x'.repeat(2_000) }).calls[0];
  const turns = await box.serve(inOrder([{ calls: Array.from({ length: 201 }, write), usage: 10 }]));
  const user = startAgent(box);
  expect([await user.send(), await user.send(), box.list()]).toEqual(['failed', 'finished', []]);
  expect(user.notes()[0]).toContain('limit of 200');
  const sent = JSON.stringify(turns[1].messages.slice(1));
  expect(sent).toContain('limit of 200');
  expect(sent.length).toBeLessThan(5_000);
});
