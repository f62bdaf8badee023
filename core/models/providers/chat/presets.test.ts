import { expect, test } from 'vitest';
import { ask, connectTo, delta, finish, gather, KEY, refuses, sends, serve, text } from '../../wire.test-support.mjs';

const OK = sends(text('Hi'), finish('stop'));
const NO_LIMITS = { maxOutputTokens: undefined, contextLength: undefined };
const CALL = { id: 'call00001', name: 'list_files', args: '{}', result: 'a.txt', failed: false };
const list = (...data) => sends(JSON.stringify({ data }));
const history = (signed?) => [
  { role: 'user', text: 'Go.', images: [{ mediaType: 'image/png', data: 'AAAA' }] },
  { role: 'assistant', text: '', reasoning: 'Hm.', calls: [CALL], signed },
  { role: 'user', text: 'And now?' },
];

test('Azure gets its key header and its limit field', async () => {
  const [{ url, headers, body }] = (await ask(OK, { config: { provider: 'azure' } })).server.posts;
  expect(url).toBe('/openai/v1/chat/completions');
  expect([headers['api-key'], headers.authorization]).toEqual([KEY, undefined]);
  expect([body.max_completion_tokens, body.max_tokens]).toEqual([1000, undefined]);
});

test.each([
  ['llama.cpp', '/v1/models', { meta: { n_ctx: 700, n_ctx_train: 9 } }, 'server'],
  ['vllm', '/v1/models', { max_model_len: 700 }, 'server'],
  ['mistral', '/v1/models', { id: 'm-2512', aliases: ['m'], max_context_length: 700 }, 'server'],
  ['openrouter', '/api/v1/models', { context_length: 700 }, 'server'],
  ['lmstudio', '/api/v0/models', { state: 'loaded', loaded_context_length: 700, max_context_length: 9 }, 'server'],
  ['lmstudio', '/api/v0/models', { state: 'not-loaded', max_context_length: 700 }, 'assumed'],
])('%s: %s with %j gives a window that is "%s"', async (provider, path, entry, source) => {
  const server = await serve([], { [path]: list({ id: 'other' }, { id: 'm', ...entry }) });
  const { limits } = await connectTo(server, { config: { provider, ...NO_LIMITS } });
  expect(limits.window).toEqual({ source, tokens: source === 'server' ? 700 : 128_000 });
});

test.each([
  [
    { prompt: '0.000003', completion: '0.000015', input_cache_read: '0.0000003' },
    undefined,
    { input: 3, output: 15, cached: 0.3 },
  ],
  [{ prompt: '0', completion: '0' }, undefined, { input: 0, output: 0 }],
  [{ prompt: '-1', completion: '-1' }, undefined, undefined],
  [
    { prompt: '1', completion: '1' },
    { input: 2, output: 4 },
    { input: 2, output: 4 },
  ],
])("OpenRouter's %j and the user's %j give the prices %j", async (pricing, prices, expected) => {
  const server = await serve([], { '/api/v1/models': list({ id: 'm', pricing }) });
  expect((await connectTo(server, { config: { provider: 'openrouter', prices } })).prices).toEqual(expected);
});

test.each([
  [400, "Unexpected role 'user' after role 'tool'", /"role":"tool".*"role":"assistant".*And now/],
  [500, 'Jinja Exception: conversation roles must alternate', /"role":"tool".*"role":"assistant".*And now/],
  [400, 'The `reasoning_content` in the thinking mode must be passed back to the API.', /"reasoning_content":"Hm."/],
  [500, 'image input is not supported - hint: provide the mmproj', /^(?!.*AAAA).*cannot see/],
  [404, 'No endpoints found that support image input', /^(?!.*AAAA).*cannot see/],
])('%i "%s" is learnt from, and remembered', async (status, message, corrected) => {
  const request = { messages: history() };
  const { server, model, ending } = await ask([refuses(status, { error: { message } }), OK], { request });
  await gather(model, { request });
  expect(ending).toEqual({ kind: 'normal' });
  expect(server.posts.map(({ body }) => corrected.test(JSON.stringify(body)))).toEqual([false, true, true]);
});

test('a server that contradicts itself is not asked for ever', async () => {
  const answers = ['Use max_completion_tokens', 'Unknown field max_completion_tokens'].map((said) =>
    refuses(400, said),
  );
  const got = await ask([...answers, ...answers, OK]);
  expect(got.ending.problem).toBe('rejected');
  expect(got.server.posts).toHaveLength(3);
});

const CLAUDE = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
const SEALED = { type: 'reasoning.encrypted', data: 'sealed', index: 0 };
const FRAGMENTS = [
  { ...CLAUDE, text: 'H', signature: '' },
  { ...CLAUDE, text: 'm.' },
  { ...CLAUDE, signature: 'sig' },
];

test.each([
  ['go back joined', [...FRAGMENTS, SEALED], 'stop', [{ ...CLAUDE, text: 'Hm.', signature: 'sig' }, SEALED]],
  ['are dropped without their signature', FRAGMENTS.slice(0, 2), 'stop', undefined],
  ['are dropped after a cut', FRAGMENTS, 'length', undefined],
])("OpenRouter's reasoning details %s", async (_name, fragments, reason, expected) => {
  const deltas = fragments.map((fragment) => delta({ reasoning: fragment.text, reasoning_details: [fragment] }));
  const got = await ask(sends(...deltas, finish(reason)), { config: { provider: 'openrouter' } });
  await gather(got.model, { request: { messages: history(got.signed) } });
  expect(got.reasoning).toBe('Hm.');
  expect(got.server.posts[1].body.messages[2].reasoning_details).toEqual(expected);
});
