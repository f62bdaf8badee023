import { expect, test } from 'vitest';
import { ask, event, gather, KEY, refuses, sends, serve } from '../../wire.test-support.mjs';
import { createAdapter } from './adapter';

const config = { provider: 'gemini' };
const GO = { role: 'user', text: 'Go.' };
const CALL = { id: 'call00000', name: 'list_files', args: '{}', result: 'a.txt', failed: false };

const parts = (...parts) => event({ candidates: [{ content: { parts } }] });
const finish = (finishReason, usageMetadata?) => event({ candidates: [{ finishReason }], usageMetadata });
const invalid = (message) => refuses(400, { error: { code: 400, message, status: 'INVALID_ARGUMENT' } });
const listCall = (id?) => ({ functionCall: { id, name: 'list_files', args: {} } });
const DONE = sends(parts({ text: 'Done.' }), finish('STOP'));

/** What goes back to the server after it has sent these parts. */
async function replayOf(...sent) {
  const { text, calls, signed, model, server } = await ask([sends(parts(...sent), finish('STOP')), DONE], { config });
  const reply = { role: 'assistant', text, reasoning: '', calls: calls.map(() => CALL), signed };
  await gather(model, { request: { messages: JSON.parse(JSON.stringify([GO, reply, GO])) } });
  return server.posts[1].body.contents.slice(1, -1);
}

test('a signature goes back on the call it came with, and results carry the ids of their calls', async () => {
  const sent = [{ text: 'Looking.' }, { ...listCall('a'), thoughtSignature: 'one' }, listCall('b')];
  const [reply, results] = await replayOf(...sent);
  expect(reply.parts).toEqual(sent);
  expect(results.parts.map((part) => part.functionResponse.id)).toEqual(['a', 'b']);
});

test.each([
  ['an empty last part', [{ text: 'Hi.' }, { text: '', thoughtSignature: 'one' }], { text: 'Hi.' }],
  ['an empty part', [{ text: '', thoughtSignature: 'one' }, listCall()], { text: '' }],
  ['a thought', [{ text: 'Hm.', thought: true, thoughtSignature: 'one' }, listCall()], { text: 'Hm.', thought: true }],
])('a signature on %s is not lost', async (_, sent, carrier) => {
  expect((await replayOf(...sent))[0].parts[0]).toEqual({ ...carrier, thoughtSignature: 'one' });
});

test('a call that came without arguments has none', async () => {
  const got = await ask(sends(parts({ functionCall: { name: 'list_files' } }), finish('STOP')), { config });
  expect(got.calls).toEqual([{ name: 'list_files', args: '{}' }]);
});

test.each([
  ['in a call', [{ text: 'Writing.' }], 'MAX_TOKENS', { candidatesTokenCount: 1000 }, true],
  ['in a malformed call', [], 'MALFORMED_FUNCTION_CALL', { candidatesTokenCount: 950 }, true],
  ['after a whole call', [listCall()], 'MAX_TOKENS', { candidatesTokenCount: 1000 }, true],
  ['in a call that was closed', [listCall()], 'MAX_TOKENS', { candidatesTokenCount: 8 }, undefined],
  ['in prose', [{ text: 'word '.repeat(1000) }], 'MAX_TOKENS', { candidatesTokenCount: 1000 }, undefined],
  ['in thought', [{ text: 'Hm.', thought: true }], 'MAX_TOKENS', { thoughtsTokenCount: 1000 }, undefined],
])('a cut %s says truly whether a call was withheld', async (_, sent, reason, counts, withheld) => {
  const got = await ask(sends(parts(...sent), finish(reason, { promptTokenCount: 10, ...counts })), { config });
  expect(got).toMatchObject({ ending: { kind: 'outOfRoom' }, withheld });
});

test('a malformed call is withheld even with no token count, and is not blamed on the output limit', async () => {
  const got = await ask(sends(finish('MALFORMED_FUNCTION_CALL')), { config });
  expect(got).toMatchObject({
    ending: { kind: 'interrupted', detail: expect.stringContaining('could not parse') },
    withheld: true,
  });
});

test('a blocked prompt is a refusal with its reason, not an empty reply', async () => {
  const got = await ask(sends(event({ promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } })), { config });
  expect(got.ending).toEqual({ kind: 'refused', reason: 'prompt blocked: PROHIBITED_CONTENT' });
});

test('a wrong key is not taken for a bad history, though both are HTTP 400', async () => {
  const got = await ask(invalid('API key not valid. Please pass a valid API key.'), { config });
  expect(got.ending).toMatchObject({ kind: 'failed', problem: 'key' });
});

test('a model that cannot think is asked for its thoughts only once', async () => {
  const complaint = invalid('Thinking_config.include_thoughts is only enabled when thinking is enabled.');
  const { text, model, server } = await ask([complaint, DONE], { config });
  await gather(model);
  expect(text).toBe('Done.');
  const asked = server.posts.map(({ body }) => body.generationConfig.thinkingConfig);
  expect(asked).toEqual([{ includeThoughts: true }, undefined, undefined]);
});

test('a JSON Schema keeps the keywords that the older field rejects', async () => {
  const schema = { type: 'object', properties: { n: { type: ['integer', 'null'] } }, additionalProperties: false };
  const tools = [{ name: 't', description: 'd', parameters: { $schema: 'draft', ...schema } }];
  const { server } = await ask(DONE, { config, request: { tools } });
  expect(server.posts[0].body.tools).toEqual([
    { functionDeclarations: [{ name: 't', description: 'd', parametersJsonSchema: schema }] },
  ]);
});

test("limits come from the model's route, also for a name pasted with its prefix", async () => {
  const { model } = await ask(DONE, {
    config: { ...config, model: 'models/g', maxOutputTokens: undefined, contextLength: undefined },
    documents: { '/v1beta/models/g': refuses(200, { inputTokenLimit: 1_048_576, outputTokenLimit: 65_536 }) },
  });
  expect(model.limits).toEqual({
    window: { tokens: 1_048_576, source: 'server' },
    output: { tokens: 65_536, source: 'server' },
  });
});

test('the list has the chat models of every page', async () => {
  const entry = (name, method = 'generateContent') => ({
    name: `models/${name}`,
    supportedGenerationMethods: [method],
  });
  const first = { models: [entry('pro'), entry('embedding', 'embedContent')], nextPageToken: 'next' };
  const { baseUrl } = await serve([], {
    '/models?pageSize=1000': refuses(200, first),
    '/models?pageSize=1000&pageToken=next': refuses(200, { models: [entry('flash-tts'), entry('flash')] }),
  });
  const adapter = createAdapter({ config: { ...config, baseUrl, model: '' }, apiKey: KEY });
  expect(await adapter.listModels(new AbortController().signal)).toEqual(['pro', 'flash']);
});
