import { expect, test } from 'vitest';
import {
  anthropic,
  blockEvents,
  callBlock,
  described,
  errorBody,
  signedThought,
  stop,
  textBlock,
  thinkingBlock,
} from '../../../../test/conformance/anthropic.wire';
import { partialArgs } from '../../../salvage/recover';
import { scan } from '../../../salvage/scanner';
import { ask, drops, refuses, sends } from '../../wire.test-support.mjs';

const GO = { role: 'user', text: 'Go.' };
const LIST = { name: 'list_files', args: '{}' };
const REDACTED = { type: 'redacted_thinking', data: 'opaque' };
const DONE = sends(...blockEvents([textBlock('Done.')]), ...stop('end_turn'));
const BOUND = refuses(400, errorBody('messages.1.content.0: The block is bound to a different conversation.'));

async function askModel(mode, answers, messages = [GO], maxOutputTokens = 20_000) {
  const documents = mode ? { '/v1/models/m': sends(JSON.stringify(described(mode))) } : {};
  const got = await ask(answers, {
    config: { provider: 'anthropic', maxOutputTokens },
    documents,
    request: { messages },
  });
  for (const post of got.server.posts) anthropic.check(post);
  return { ...got, body: got.server.posts.at(-1).body };
}

async function historyAfter(answer) {
  const { text, reasoning, calls, signed } = await askModel('adaptive', answer);
  const answered = calls.map((call, index) => ({
    name: call.name,
    args: JSON.stringify(partialArgs(scan(call.args))),
    id: `id${index}`,
    result: 'ok',
    failed: false,
  }));
  return [GO, { role: 'assistant', text, reasoning, calls: answered, signed }];
}

const historyWith = (...blocks) => historyAfter(sends(...blockEvents(blocks), ...stop('tool_use')));
const typesSentBack = ({ body }) => body.messages[1].content.map(({ type }) => type);

test('signed, empty and redacted thinking goes back whole, each block in its place', async () => {
  const history = await historyWith(
    thinkingBlock('one'),
    [REDACTED],
    textBlock('First.'),
    callBlock(LIST),
    thinkingBlock(''),
    textBlock('\n'),
    textBlock('Second.'),
    callBlock(LIST),
  );
  expect((await askModel('adaptive', DONE, history)).body.messages[1].content).toEqual([
    signedThought('one'),
    REDACTED,
    { type: 'text', text: 'First.' },
    { type: 'tool_use', id: 'id0', name: 'list_files', input: {} },
    signedThought(''),
    { type: 'text', text: 'Second.' },
    { type: 'tool_use', id: 'id1', name: 'list_files', input: {} },
  ]);
});

test.each([
  ['inside', -2],
  ['after', undefined],
])('a reply cut %s its second thought keeps only the first', async (_where, end) => {
  const events = blockEvents([thinkingBlock('one'), callBlock(LIST), thinkingBlock('two')]);
  const history = await historyAfter(drops(...events.slice(0, end)));
  expect(typesSentBack(await askModel('adaptive', DONE, history))).toEqual(['thinking', 'tool_use']);
});

test('thinking without a signature is not sent back', async () => {
  const history = await historyWith(thinkingBlock('one').slice(0, -1), callBlock(LIST));
  expect(typesSentBack(await askModel(undefined, DONE, history))).toEqual(['tool_use']);
});

test.each([
  ['adaptive', 20_000, { type: 'adaptive', display: 'summarized' }],
  ['enabled', 20_000, { type: 'enabled', budget_tokens: 4096 }],
  ['enabled', 4000, undefined],
  ['disabled', 20_000, undefined],
  [undefined, 20_000, undefined],
])('a model whose thinking is %s, with %i tokens, is asked for %j', async (mode, tokens, thinking) => {
  expect((await askModel(mode, DONE, [GO], tokens)).body.thinking).toEqual(thinking);
});

test('a budget is not switched on in a run of calls that began without thinking', async () => {
  const signed = await historyWith(thinkingBlock('one'), callBlock(LIST));
  const unsigned = await historyWith(callBlock(LIST));
  const answer = { role: 'assistant', text: 'Done.', reasoning: '', calls: [] };
  const thinks = async (messages) => 'thinking' in (await askModel('enabled', DONE, messages)).body;
  expect(await thinks(unsigned)).toBe(false);
  expect(await thinks([...signed, unsigned[1]])).toBe(true);
  expect(await thinks([...unsigned, answer, GO])).toBe(true);
});

test('blocks bound to a history that has changed are left for the server to drop', async () => {
  const got = await askModel('adaptive', [BOUND, DONE], await historyWith(thinkingBlock('one'), callBlock(LIST)));
  expect(got.text).toBe('Done.');
  expect(got.body.thinking.block_binding).toEqual({ prefix_mismatch_behavior: 'drop_block' });
  expect(got.server.posts[1].headers['anthropic-beta']).toBe('thinking-binding-controls-2026-08-01');
});

test('where thinking was not asked for, such blocks are left out', async () => {
  const got = await askModel(undefined, [BOUND, DONE], await historyWith(thinkingBlock('one'), callBlock(LIST)));
  expect([got.text, typesSentBack(got)]).toEqual(['Done.', ['tool_use']]);
});

test('a server that keeps complaining is asked only once more', async () => {
  const got = await askModel('adaptive', BOUND);
  expect([got.ending.problem, got.server.posts.length]).toEqual(['rejected', 2]);
});
