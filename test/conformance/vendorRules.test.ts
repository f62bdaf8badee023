// What hosted services demand beyond their protocol. Each server here refuses, or charges, as its vendor does.
import { describe, expect, test } from 'vitest';
import { promptBudget } from '../../core/agent/context/budget';
import { connect, DEFAULT_TIMEOUTS } from '../../core/models/connect';
import { costOf } from '../../core/models/limits/limits';
import * as wire from '../../core/models/wire.test-support.mjs';

const { ask, call, connectTo, delta, event, finish, gather, refuses, sends, serve, text, usage } = wire;
const OK = sends(text('Hi'), finish('stop'));
const NO_LIMITS = { contextLength: undefined, maxOutputTokens: undefined };
const error = (message) => ({ error: { message } });
const completed = (counts?) =>
  sends(
    event({ type: 'response.output_text.delta', delta: 'Hi' }),
    event({ type: 'response.completed', response: { usage: counts } }),
  );

/** The body of the first request for a reply. */
async function bodyFor(config, request = {}) {
  const { server } = await ask(refuses(404), { config: { ...NO_LIMITS, ...config }, request });
  return server.posts.at(-1).body;
}

/** The request that follows a reply with calls. */
async function replay(first, config = {}, later = [OK]) {
  const server = await serve([first, ...later]);
  const model = await connectTo(server, { config });
  const got = await gather(model);
  const calls = got.calls.map((one, index) => ({ ...one, id: `ownId000${index}`, result: 'Done.', failed: false }));
  const messages = [
    { role: 'user', text: 'Go.' },
    { role: 'assistant', ...got, calls },
  ];
  await gather(model, { request: { messages } });
  return server.posts.at(-1).body;
}

describe('the catalogue', () => {
  test.each([
    ['openai', 'gpt-5.5', 272_000, 128_000, true],
    ['anthropic', 'claude-haiku-4-5-20251001', 200_000, 64_000, true],
    ['bedrock', 'eu.anthropic.claude-sonnet-4-5-20250929-v1:0', 200_000, 32_000, true],
    ['openrouter', 'anthropic/claude-opus-4.6:nitro', 1_000_000, 32_000, false],
    ['openai-compatible', 'gpt-4o-2024-08-06', 128_000, 16_384, false],
  ])('knows %s %s', async (provider, model, window, output, priced) => {
    const { limits, prices } = await connectTo(await serve([]), { config: { provider, model, ...NO_LIMITS } });
    expect([limits, prices !== undefined]).toEqual([
      { window: { tokens: window, source: 'catalogue' }, output: { tokens: output, source: 'catalogue' } },
      priced,
    ]);
  });

  test('gives way to the server, and the server to the user', async () => {
    const list = sends(JSON.stringify({ data: [{ id: 'gpt-5.5', context_length: 50_000, max_output_tokens: 900 }] }));
    const config = { provider: 'openai', model: 'gpt-5.5', contextLength: undefined, maxOutputTokens: 70 };
    const { limits } = await connectTo(await serve([], { '/v1/models': list }), { config });
    expect([limits.window.tokens, limits.output.tokens]).toEqual([50_000, 70]);
  });
});

test.each([
  ['openai-compatible', 'm', 'high', { reasoning_effort: 'high' }],
  ['openrouter', 'm', 'low', { reasoning: { effort: 'low' } }],
  ['deepseek', 'deepseek-flash', 'medium', { reasoning_effort: 'high' }],
  ['deepseek', 'deepseek-flash', 'off', { thinking: { type: 'disabled' } }],
  ['openai', 'gpt-5.5', undefined, { reasoning: { effort: 'medium' } }],
  ['openai', 'gpt-5.5', 'max', { reasoning: { effort: 'xhigh' } }],
  ['anthropic', 'claude-opus-4-6', 'xhigh', { thinking: { type: 'adaptive' }, output_config: { effort: 'max' } }],
  ['anthropic', 'claude-haiku-4-5', 'high', { thinking: { type: 'enabled', budget_tokens: 16_384 } }],
  ['gemini', 'gemini-2.5-pro', 'low', { generationConfig: { thinkingConfig: { thinkingBudget: 2_048 } } }],
  ['gemini', 'gemini-3.1-pro-preview', 'none', { generationConfig: { thinkingConfig: { thinkingLevel: 'LOW' } } }],
  ['ollama', 'm', 'none', { think: false }],
  [
    'bedrock',
    'us.anthropic.claude-opus-4-7',
    'low',
    { additionalModelRequestFields: { output_config: { effort: 'low' } } },
  ],
])('%s %s takes the effort %s in its own way', async (provider, model, effort, expected) => {
  expect(await bodyFor({ provider, model, effort })).toMatchObject(expected);
});

test('a temperature is sent, and extra fields are merged into the body', async () => {
  const body = await bodyFor({ provider: 'ollama', temperature: 0, extraBody: { options: { top_k: 5 } } });
  expect(body.options).toMatchObject({ temperature: 0, top_k: 5, num_ctx: 64_000 });
});

test.each([
  [{ effort: 'huge' }, /effort is one of/],
  [{ temperature: '1' }, /temperature must be/],
  [{ extraBody: { stream: false } }, /cannot set "stream"/],
])('%j is refused by name', (config, message) =>
  expect(connectTo({ baseUrl: 'http://127.0.0.1:9' }, { config })).rejects.toThrow(message),
);

const PICTURE = { messages: [{ role: 'user', text: 'See.', images: [{ mediaType: 'image/png', data: 'AA==' }] }] };
const TOOLS_OR_REASONING =
  "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. Use /v1/responses, or set reasoning_effort to 'none'.";

test.each([
  ['Unsupported value: temperature', { temperature: 0 }, {}, /"temperature"/, /a temperature/],
  ['Unknown parameter: reasoning_effort', { effort: 'low' }, {}, /reasoning_effort/, /reasoning effort/],
  ['This model does not support images', {}, PICTURE, /image_url/, /images/],
  [TOOLS_OR_REASONING, { effort: 'low' }, {}, /"low"/, /only without reasoning/],
])('after "%s" the request does without, and that is said', async (said, config, request, field, sentence) => {
  const got = await ask([refuses(400, error(said)), OK], { config, request });
  expect(got.server.posts.map(({ body }) => field.test(JSON.stringify(body)))).toEqual([true, false]);
  expect(got.givenUp).toEqual([expect.stringMatching(sentence)]);
});

describe('Azure', () => {
  test.each([
    [{ model: 'gpt-5.6-sol' }, [], ['/responses']],
    [{ model: 'ours', baseModel: 'gpt-6-luna' }, [], ['/responses']],
    [{ model: 'ours' }, [refuses(400, error(TOOLS_OR_REASONING))], ['/chat/completions', '/responses']],
  ])('serves %j through Responses', async (config, refusals, routes) => {
    const got = await ask([...refusals, completed()], { config: { provider: 'azure', ...config } });
    expect(got.server.posts.map(({ url }) => url.replace('/openai/v1', ''))).toEqual(routes);
    expect([got.text, got.server.posts.at(-1).headers['api-key']]).toEqual(['Hi', wire.KEY]);
  });

  test('what Responses refused is not sent again in the next turn', async () => {
    const stored = new Map();
    const memory = { recall: (key) => stored.get(key), remember: (key, lessons) => stored.set(key, lessons) };
    const server = await serve([refuses(400, error("Unsupported parameter: 'include'")), completed()]);
    const config = { provider: 'azure', model: 'gpt-5.6-sol' };
    for (const _turn of [1, 2]) await gather(await connectTo(server, { config, memory }));
    expect(server.posts.map(({ body }) => body.include !== undefined)).toEqual([true, false, false]);
  });
});

describe('what goes back', () => {
  const calls = sends(
    call(0, 'theirs', 'list_files', '{}'),
    call(1, 'theirs', 'write_file', '{}'),
    finish('tool_calls'),
  );

  test("the server's call id, unless it was used before", async () => {
    const { messages } = await replay(calls);
    expect(messages[2].tool_calls.map(({ id }) => id)).toEqual(['theirs', 'ownId0001']);
    expect(messages.slice(3).map(({ tool_call_id }) => tool_call_id)).toEqual(['theirs', 'ownId0001']);
  });

  test("Gemini's signature, or the stand-in once one is missed", async () => {
    const extra_content = { google: { thought_signature: 'c2ln' } };
    const signed = delta({ tool_calls: [{ index: 0, extra_content }] });
    const kept = await replay(sends(call(0, 'a', 'list_files', '{}'), signed, finish('tool_calls')));
    expect(kept.messages[2].tool_calls[0].extra_content).toEqual(extra_content);
    const mended = await replay(calls, {}, [refuses(400, error('Function call is missing a thought_signature')), OK]);
    expect(JSON.stringify(mended)).toContain('skip_thought_signature_validator');
  });

  test.each([
    ['vllm', delta({ reasoning: 'Hm.' }), { reasoning: 'Hm.' }],
    [
      'mistral',
      text([{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] }]),
      { content: [{ thinking: [{ text: 'Hm.' }] }] },
    ],
  ])('the reasoning of %s, as it came', async (provider, reasoning, expected) => {
    const first = sends(reasoning, call(0, 'abcdefghi', 'list_files', '{}'), finish('tool_calls'));
    expect((await replay(first, { provider })).messages[2]).toMatchObject(expected);
  });

  test("Responses' own call_id", async () => {
    const item = { type: 'function_call', id: 'fc_1', call_id: 'call_7', name: 'list_files', arguments: '{}' };
    const first = sends(
      event({ type: 'response.output_item.done', item }),
      event({ type: 'response.completed', response: {} }),
    );
    const { input } = await replay(first, { provider: 'openai' }, [completed()]);
    expect(input.slice(1).map(({ call_id }) => call_id)).toEqual(['call_7', 'call_7']);
  });
});

describe('caching and cost', () => {
  test('OpenRouter marks for Claude alone, and keeps to one route', async () => {
    const bodies = await Promise.all(
      ['anthropic/claude-opus-5', 'x/y'].map((model) => bodyFor({ provider: 'openrouter', model }, { cacheKey: 'k' })),
    );
    expect(bodies.map((body) => JSON.stringify(body).match(/cache_control/g)?.length)).toEqual([2, undefined]);
    expect(bodies[0].session_id).toBe('k');
    expect((await bodyFor({ provider: 'openai' }, { cacheKey: 'k' })).prompt_cache_key).toBe('k');
  });

  test('an ARN gets caching and streamed arguments from its base model', async () => {
    const model = 'arn:aws:bedrock:us-east-1:1:application-inference-profile/x1';
    const body = await bodyFor({ provider: 'bedrock', model, baseModel: 'claude-opus-4-7' });
    expect(JSON.stringify(body)).toMatch(/cachePoint.*fine-grained-tool-streaming.*adaptive/);
  });

  test("the server's own cost counts, and a cache write has its price", async () => {
    const charged = event({ choices: [], usage: { prompt_tokens: 9, completion_tokens: 1, cost: 0.25 } });
    expect((await ask(sends(text('Hi'), finish('stop'), charged))).cost).toBe(0.25);
    const counts = {
      input_tokens: 6e6,
      output_tokens: 0,
      input_tokens_details: { cached_tokens: 1e6, cache_write_tokens: 2e6 },
    };
    const prices = { input: 1, output: 0, cached: 10, cacheWrite: 100 };
    expect((await ask(completed(counts), { config: { provider: 'openai', prices } })).cost).toBe(213);
  });
});

describe('trying again', () => {
  const now = { 'retry-after': '0' };
  test.each([
    [500, now, 3],
    [520, now, 5],
    [524, now, 5],
    [429, now, 7],
    [529, now, 7],
    [409, { ...now, 'x-should-retry': 'true' }, 5],
    [503, { 'x-should-retry': 'false' }, 1],
  ])('HTTP %i with %j is asked %i times', async (status, headers, times) => {
    expect((await ask(refuses(status, error('No.'), headers))).server.posts).toHaveLength(times);
  });

  test('after the wait that the message names', async () => {
    const got = await ask([refuses(429, error('Please try again in 2m3.5s.')), OK]);
    expect(got.ending.message).toContain('a wait of 3 minutes');
  });

  test.each(['server_error', 'overloaded_error'])('%s after reasoning alone is no cut', async (type) => {
    const busy = event({ error: { type, message: 'Try again in 1ms.' } });
    const got = await ask([sends(delta({ reasoning: 'Hm.' }), busy), sends(text('Hi'), busy), OK]);
    expect(got).toMatchObject({ reasoning: 'Hm.\n\n', text: 'Hi', ending: { kind: 'interrupted' } });
  });

  test('with the output limit that the credit covers', async () => {
    const poor = refuses(402, error('You requested up to 16384 tokens, but can only afford 9000.'));
    const got = await ask([poor, sends(text('Hi'), finish('stop'), usage(1, 1))], {
      config: { maxOutputTokens: 16_384 },
    });
    expect([got.server.posts[1].body.max_tokens, got.givenUp]).toEqual([
      8_100,
      [expect.stringContaining('credit is low')],
    ]);
  });
});

test.each([
  'prompt token count of 9000 exceeds the limit of 8000',
  'Please reduce the length of the messages or completion.',
  'Your request exceeded model token limit: 8000',
  'Range of input length should be [1, 8000]',
  'Prompt exceeds max length',
  'Input length 9000 exceeds the maximum allowed input length of 8000 tokens.',
])('"%s" is an overflow', async (said) => {
  expect((await ask(refuses(400, error(said)))).ending.problem).toBe('tooLarge');
});

test("Anthropic's refusal comes with its explanation", async () => {
  const stop = { stop_reason: 'refusal', stop_details: { category: 'cyber', explanation: 'Not this.' } };
  const got = await ask(sends(event({ type: 'message_delta', delta: stop })), { config: { provider: 'anthropic' } });
  expect(got.ending).toEqual({ kind: 'refused', reason: 'refusal: cyber: Not this.' });
});

describe('Ollama', () => {
  const config = { provider: 'ollama' };

  test("llama-server's complaint about a call is a cut, also without logprobs", async () => {
    const cut = refuses(500, {
      error: 'llama-server returned invalid tool call arguments for "write_file": unexpected end',
    });
    const got = await ask([refuses(400, { error: 'logprobs is not supported with tools + stream' }), cut], { config });
    expect(got).toMatchObject({ ending: { kind: 'outOfRoom' }, withheld: true });
  });

  test.each([
    ['m', 'stop "x"\nnum_ctx                        100000', 100_000],
    ['m:cloud', '', 262_144],
  ])('%s with the parameters %j gets a window of %i', async (model, parameters, window) => {
    const shown = { parameters, model_info: { 'general.architecture': 'a', 'a.context_length': 262_144 } };
    const server = await serve([sends(JSON.stringify(shown))]);
    expect((await connectTo(server, { config: { ...config, ...NO_LIMITS, model } })).limits.window.tokens).toBe(window);
  });
});

describe('limits that waiting does not lift', () => {
  const perDay = { violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel-FreeTier' }] };
  test.each([
    ['gemini', { code: 429, message: 'Quota.', details: [perDay, { retryDelay: '1s' }] }, true],
    ['gemini', { code: 'quota_exceeded', message: 'Quota.' }, false],
    [
      'openai-compatible',
      { message: 'Rate limit reached on requests per day (RPD). Please try again in 7h1m2s.' },
      true,
    ],
  ])('%s: %j is asked once', async (provider, error, namesTime) => {
    const { ending, server } = await ask(refuses(429, { error }), { config: { provider } });
    expect([ending.problem, server.posts.length, ending.retryAt > Date.now()]).toEqual(['rateLimit', 1, namesTime]);
  });

  test.each([
    ['ChatRateLimited', { kind: 'normal' }, 2],
    ['ChatQuotaExceeded', { problem: 'rateLimit', message: expect.stringContaining('used up') }, 1],
  ])("Copilot's %s is known by its name", async (name, ending, requests) => {
    let asked = 0;
    const editorModels = { list: async () => [], send: async () => (asked++ ? null : { name, message: 'No.' }) };
    const access = { config: { provider: 'vscode', model: 'copilot/m' }, timeouts: DEFAULT_TIMEOUTS, editorModels };
    const got = await gather(await connect(access, new AbortController().signal));
    expect([got.ending, asked]).toMatchObject([ending, requests]);
  });
});

test.each(['bedrock', 'openrouter'])('%s is asked for a very long reply only if the user says so', async (provider) => {
  const config = { provider, model: 'anthropic.claude-opus-4-7' };
  const asked = (body) => body.max_tokens ?? body.inferenceConfig.maxTokens;
  const bodies = [await bodyFor(config), await bodyFor({ ...config, maxOutputTokens: 100_000 })];
  expect(bodies.map(asked)).toEqual([32_000, 100_000]);
});

test.each([
  ['high', undefined],
  ['medium', { maxTokens: 1000, temperature: 0.5 }],
])('Nova at %s effort gets the limits that it takes', async (effort, inferenceConfig) => {
  const config = { provider: 'bedrock', model: 'us.amazon.nova-2-lite-v1:0', maxOutputTokens: 1000, temperature: 0.5 };
  expect((await bodyFor({ ...config, effort })).inferenceConfig).toEqual(inferenceConfig);
});

test('a long prompt is counted at its higher price, and avoided unless the user chose the window', async () => {
  const config = { provider: 'gemini', model: 'gemini-3.1-pro-preview', ...NO_LIMITS };
  const model = await connectTo(await serve([]), { config });
  const chosen = await connectTo(await serve([]), { config: { ...config, contextLength: 900_000 } });
  expect([model, chosen].map(promptBudget)).toEqual([200_000, 600_000]);
  expect([200_000, 250_000].map((input) => costOf({ input, output: 0 }, model.prices))).toEqual([0.4, 1]);
});

describe('the window of a model that is not loaded yet', () => {
  const listOf = (entry) => sends(JSON.stringify({ data: [{ id: 'm', ...entry }, { id: 'other' }] }));

  test.each([
    [['--ctx-size', '8192'], 8192],
    [['-c', '8192', '--parallel', '2'], 4096],
    [['--ctx-size', '8192', '--parallel', '2', '--kv-unified'], 8192],
    [['--ctx-size', '0'], 128_000],
  ])("is in the arguments %j of llama.cpp's router", async (args, tokens) => {
    const server = await serve([], { '/v1/models': listOf({ status: { value: 'unloaded', args } }) });
    const { limits } = await connectTo(server, { config: { provider: 'llama.cpp', ...NO_LIMITS } });
    expect(limits.window.tokens).toBe(tokens);
  });

  test.each([
    ['an answer', OK],
    ['a refusal', refuses(400, { error: 'The number of tokens to keep is greater than the context length.' })],
  ])('is asked of LM Studio again after %s', async (_, answer) => {
    const list = (response) =>
      listOf(server.posts.length > 0 ? { state: 'loaded', loaded_context_length: 4096 } : { state: 'not-loaded' })(
        response,
      );
    const server = await serve([answer], { '/api/v0/models': list });
    const model = await connectTo(server, { config: { provider: 'lmstudio', ...NO_LIMITS } });
    await gather(model);
    expect(model.limits.window).toEqual({ tokens: 4096, source: 'server' });
  });

  test("is read from LM Studio's refusal, and named to the user", async () => {
    const said = 'The number of tokens to keep is greater than the context length (n_keep: 5210 >= n_ctx: 4096).';
    const { ending } = await ask(refuses(400, { error: said }), { config: { provider: 'lmstudio', ...NO_LIMITS } });
    expect(ending.message).toMatch(/window of 4,096 tokens.*larger context length/);
  });
});
