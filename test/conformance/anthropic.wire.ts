// Anthropic's Messages protocol, with the rules that its documentation gives for a request.
import assert from 'node:assert/strict';
import { KEY, pieces, type Request, type Script, type Wire } from './wire';

const STOP_REASONS = { normal: 'end_turn', length: 'max_tokens', filtered: 'refusal', unknown: 'solar_flare' };

export const event = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
export const errorBody = (message, type = 'invalid_request_error') => ({ type: 'error', error: { type, message } });
export const stop = (stop_reason, output_tokens = 9) => [
  event('message_delta', { delta: { stop_reason }, usage: { input_tokens: null, output_tokens } }),
  event('message_stop'),
];
export const described = (mode) => ({
  max_input_tokens: 200_000,
  max_tokens: 64_000,
  capabilities: { thinking: { types: { adaptive: { supported: false }, [mode]: { supported: true } } } },
});

const signatureOf = (thinking) => `signed:${thinking}`;
export const signedThought = (thinking) => ({ type: 'thinking', thinking, signature: signatureOf(thinking) });

export const thinkingBlock = (text) => [
  { type: 'thinking', thinking: '', signature: '' },
  ...pieces(text).map((thinking) => ({ type: 'thinking_delta', thinking })),
  { type: 'signature_delta', signature: signatureOf(text) },
];
export const textBlock = (whole) => [
  { type: 'text', text: '' },
  ...pieces(whole).map((text) => ({ type: 'text_delta', text })),
];
export const callBlock = ({ name, args }) => [
  { type: 'tool_use', id: 'toolu_01', name, input: {} },
  ...['', ...pieces(args)].map((partial_json) => ({ type: 'input_json_delta', partial_json })),
];

export function blockEvents(blocks) {
  return blocks.flatMap(([content_block, ...deltas], index) => [
    event('content_block_start', { index, content_block }),
    event('ping'),
    ...deltas.map((delta) => event('content_block_delta', { index, delta })),
    event('content_block_stop', { index }),
  ]);
}

function encode({ reasoning, text, calls = [], usage, finish }: Script): string[] {
  const { input, output, cached = 0 } = usage;
  const counts = { input_tokens: input - cached - 5, cache_creation_input_tokens: 5, cache_read_input_tokens: cached };
  const blocks = [reasoning && thinkingBlock(reasoning), text && textBlock(text), ...calls.map(callBlock)];
  const events = [
    event('message_start', { message: { usage: { ...counts, output_tokens: 1 } } }),
    ...blockEvents(blocks.filter(Boolean)),
  ];
  const brokenOff = events.slice(0, text || calls.length > 0 ? -1 : -2);
  if (finish === 'none') return brokenOff;
  if (finish === 'error') return [...brokenOff, event('error', errorBody('Overloaded', 'overloaded_error'))];
  return [...events, ...stop(finish === 'normal' && calls.length > 0 ? 'tool_use' : STOP_REASONS[finish], output)];
}

function check({ url, headers, body }: Request): void {
  assert.deepEqual([url, headers['x-api-key'], headers['anthropic-version']], ['/v1/messages', KEY, '2023-06-01']);
  assert.ok(body.stream && body.max_tokens > (body.thinking?.budget_tokens ?? 0));
  assert.equal(Boolean(body.thinking?.block_binding), Boolean(headers['anthropic-beta']));
  assert.ok(JSON.stringify(body).split('"cache_control"').length <= 5, 'more than four cache marks');
  for (const tool of body.tools ?? []) assert.equal(tool.input_schema.type, 'object');
  let unanswered = [];
  for (const [index, { role, content }] of body.messages.entries()) {
    assert.equal(role, index % 2 ? 'assistant' : 'user');
    assert.ok(content.length > 0 && !content.at(-1).type.endsWith('thinking'), 'empty, or ends in thinking');
    const answers = content.map((block) => block.tool_use_id);
    assert.deepEqual(answers.slice(0, unanswered.length), unanswered, 'results must open the next message');
    assert.equal(answers.filter(Boolean).length, unanswered.length, 'a result without a call');
    unanswered = content.filter(({ type }) => type === 'tool_use').map(({ id }) => id);
    for (const block of content) checkBlock(block, body);
  }
  assert.equal(body.messages.at(-1).role, 'user');
}

function checkBlock(block, body): void {
  if (block.type === 'text') assert.ok(block.text.trim() && block.text.isWellFormed());
  if (block.type === 'thinking') assert.deepEqual(block, signedThought(block.thinking));
  if (block.type === 'image') assert.deepEqual(Object.keys(block.source), ['type', 'media_type', 'data']);
  if (block.type === 'tool_use') {
    assert.ok(body.tools?.length, 'a call in a request without tools');
    assert.match(block.id, /^[\w-]+$/);
    assert.equal(block.input.constructor, Object);
  }
}

export const anthropic: Wire = {
  provider: 'anthropic',
  encode,
  check,
  aside: ({ url }) => (url === '/v1/models/m' ? described('adaptive') : undefined),
  tooLarge: { status: 400, body: errorBody('prompt is too long: 70100 tokens > 65000 maximum'), window: 65_000 },
  badHistory: { status: 400, body: errorBody('messages.1.content.0: Invalid `signature` in `thinking` block') },
};
