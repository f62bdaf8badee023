// Chat Completions, as a generic server speaks it and as the two strictest presets do.
import { expect } from 'vitest';
import { call, delta, event, finish, text } from '../../core/models/wire.test-support.mjs';
import { conformance, KEY, pieces, type Script } from './suite';

const FINISH_REASONS = { length: 'length', filtered: 'content_filter', unknown: 'unheard_of' };
const FIELDS = ['model', 'messages', 'tools', 'max_tokens', 'stream'];

const reasoningContent = (piece) => delta({ reasoning_content: piece });
const thinkingPart = (piece) => text([{ type: 'thinking', thinking: [{ type: 'text', text: piece }] }]);
const cachedInDetails = (tokens) => ({ prompt_tokens_details: { cached_tokens: tokens } });
const refusal = (message, status = 400) => ({ status, body: { error: { message } } });

function encoder(encodeReasoning, encodeCached) {
  return ({ reasoning, text: prose, calls = [], usage, finish: ending }: Script) => {
    const parts = [
      delta({ role: 'assistant', content: '' }),
      ...pieces(reasoning).map(encodeReasoning),
      ...pieces(prose).map(text),
      ...calls.flatMap(({ name, args }, index) => [
        call(index, `call0000${index}`, name, ''),
        ...pieces(args).map((piece) => call(index, undefined, undefined, piece)),
      ]),
    ];
    if (ending === 'none') return parts;
    if (ending === 'error') return [...parts, event({ error: { message: 'The model crashed.', code: 500 } })];
    const counts = { prompt_tokens: usage.input, completion_tokens: usage.output, ...encodeCached(usage.cached) };
    const reason = FINISH_REASONS[ending] ?? (calls.length > 0 ? 'tool_calls' : 'stop');
    return [...parts, finish(reason), event({ choices: [], usage: counts }), 'data: [DONE]\n\n'];
  };
}

function check({ url, headers, body }) {
  expect(url).toBe('/v1/chat/completions');
  expect(headers.authorization).toBe(`Bearer ${KEY}`);
  expect(body).toMatchObject({ stream: true, max_tokens: expect.any(Number) });
  expect(body.tools).not.toEqual([]);
  expect(['user', 'tool']).toContain(body.messages.at(-1).role);
  let unanswered = [];
  for (const { role, content, tool_calls: calls, tool_call_id: answered } of body.messages) {
    expect(answered).toBe(unanswered.shift());
    expect(role === 'tool').toBe(answered !== undefined);
    if (!calls) {
      expect(content.length).toBeGreaterThan(0);
      continue;
    }
    expect(calls).not.toEqual([]);
    for (const {
      function: { arguments: args },
    } of calls)
      expect(JSON.parse(args)).toBeTypeOf('object');
    unanswered = calls.map(({ id }) => id);
  }
  expect(unanswered).toEqual([]);
  // JSON.stringify escapes only the surrogates that have no partner.
  expect(JSON.stringify(body)).not.toMatch(/(?<!\\)\\ud[89a-f]/);
}

conformance({
  provider: 'openai-compatible',
  encode: encoder(reasoningContent, cachedInDetails),
  check,
  tooLarge: { ...refusal("This model's maximum context length is 4096 tokens."), window: 4096 },
  badHistory: refusal('Failed to parse tool call arguments as JSON', 500),
});

conformance({
  provider: 'mistral',
  encode: encoder(thinkingPart, cachedInDetails),
  check(request) {
    check(request);
    const { messages } = request.body;
    expect(FIELDS).toEqual(expect.arrayContaining(Object.keys(request.body)));
    expect(messages.map(({ role }) => role).join()).not.toMatch(/tool,user|user,user/);
    for (const message of messages) {
      expect(['role', 'content', 'tool_calls', 'tool_call_id']).toEqual(expect.arrayContaining(Object.keys(message)));
      if (message.role === 'tool') expect(message.tool_call_id).toMatch(/^[a-zA-Z0-9]{9}$/);
    }
  },
  tooLarge: {
    status: 400,
    body: {
      object: 'error',
      message: 'Prompt contains 5000 tokens, too large for model with 4096 maximum context length',
    },
    window: 4096,
  },
  badHistory: {
    status: 400,
    body: { object: 'error', message: 'Not the same number of function calls and responses' },
  },
});

conformance({
  provider: 'deepseek',
  encode: encoder(reasoningContent, (tokens) => ({ prompt_cache_hit_tokens: tokens })),
  check(request) {
    check(request);
    const replies = request.body.messages.filter(({ role }) => role === 'assistant');
    for (const reply of replies) expect(reply.reasoning_content).toBeTypeOf('string');
  },
  tooLarge: { ...refusal("This model's maximum context length is 65536 tokens."), window: 65_536 },
  badHistory: refusal('The `reasoning_content` in the thinking mode must be passed back to the API.'),
});
