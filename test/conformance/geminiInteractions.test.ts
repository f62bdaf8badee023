// The shapes are those of the types in @google/genai. A loopback server stands at the provider's own address.
import { expect, onTestFinished, test } from 'vitest';
import { PROVIDERS } from '../../core/models/providers/list';
import { connectTo, event, gather, refuses, sends, serve } from '../../core/models/wire.test-support.mjs';
import { conformance, KEY, pieces } from './suite';

const SIGNATURE = 'c2lnbmVk';
const STATUSES = { normal: 'completed', length: 'incomplete', unknown: 'something_new' };
const FIELDS = {
  user_input: ['content'],
  model_output: ['content'],
  thought: ['signature'],
  function_call: ['id', 'name', 'arguments', 'signature'],
  function_result: ['call_id', 'name', 'result', 'is_error'],
};

const named = (event_type, fields) => `event: ${event_type}\n${event({ ...fields, event_type })}`;
const invalid = (message) => ({ error: { code: 'invalid_request', message } });

function standInForGoogle(baseUrl) {
  const { defaultUrl } = PROVIDERS.gemini;
  PROVIDERS.gemini.defaultUrl = `${baseUrl}/v1beta`;
  onTestFinished(() => void Object.assign(PROVIDERS.gemini, { defaultUrl }));
}

function encode({ reasoning, text, calls = [], usage, finish }) {
  const summaries = pieces(reasoning).map((text) => ({ type: 'thought_summary', content: { type: 'text', text } }));
  const steps = [
    [{ type: 'thought' }, [...summaries, { type: 'thought_signature', signature: SIGNATURE }]],
    ...(text ? [[{ type: 'model_output' }, pieces(text).map((text) => ({ type: 'text', text }))]] : []),
    ...calls.map(({ name, args }, at) => [
      { type: 'function_call', id: `fc${at}`, name, arguments: {} },
      pieces(args).map((piece) => ({ type: 'arguments_delta', arguments: piece })),
    ]),
  ];
  const body = steps.flatMap(([step, deltas], index) => [
    named('step.start', { index, step }),
    ...deltas.map((delta) => named('step.delta', { index, delta })),
    named('step.stop', { index }),
  ]);
  if (finish === 'none') return body.slice(0, -1);
  if (finish === 'error') return [...body, named('error', { error: { code: 'gateway_timeout', message: 'Late.' } })];
  const interaction = {
    status: finish === 'normal' && calls.length > 0 ? 'requires_action' : STATUSES[finish],
    usage: {
      total_input_tokens: usage.input,
      total_cached_tokens: usage.cached,
      total_output_tokens: usage.output - 2,
      total_thought_tokens: 2,
    },
  };
  return [...body, named('interaction.completed', { interaction }), 'event: done\ndata: [DONE]\n\n'];
}

function check({ url, headers, body }) {
  expect([url, headers['x-goog-api-key']]).toEqual(['/v1beta/interactions', KEY]);
  expect(body).toMatchObject({ model: 'm', stream: true, store: false });
  expect(body.generation_config.max_output_tokens).toBeGreaterThan(0);
  for (const { type, ...fields } of body.input) {
    // An unknown field fails the whole request, and so does a thought without its signature.
    expect(FIELDS[type]).toEqual(expect.arrayContaining(Object.keys(fields)));
    if (type === 'thought') expect(fields.signature).toBe(SIGNATURE);
    if (type === 'function_call') expect(fields.arguments.constructor).toBe(Object);
  }
  const all = (wanted) => body.input.filter(({ type }) => type === wanted);
  expect(all('function_result').map(({ call_id, name }) => [call_id, name])).toEqual(
    all('function_call').map(({ id, name }) => [id, name]),
  );
  expect(body.input.at(-1).type).toMatch(/user_input|function_result/);
}

conformance({ provider: 'gemini', listening: standInForGoogle, lacks: ['filtered'], encode, check });

const usage = { input: 10, output: 5 };
const OLDER = sends(event({ candidates: [{ content: { parts: [{ text: 'Hi.' }] }, finishReason: 'STOP' }] }));

async function askGoogle(answers, config = {}) {
  const server = await serve(answers);
  standInForGoogle(server.baseUrl);
  const model = await connectTo(server, { config: { provider: 'gemini', ...config } });
  const got = await gather(model);
  return { ...got, model, server, routes: server.posts.map(({ url }) => url.match(/(\w+)(?:\?|$)/)[1]) };
}

test('signatures and ids go back as they came', async () => {
  const reply = sends(...encode({ calls: [{ name: 'list_files', args: '{}' }], usage, finish: 'normal' }));
  const { model, server, signed } = await askGoogle([reply]);
  const calls = [{ id: 'ownId0000', name: 'list_files', args: '{}', result: 'a.txt', failed: false }];
  const messages = [
    { role: 'user', text: 'Go.' },
    { role: 'assistant', text: '', reasoning: '', calls, signed: JSON.parse(JSON.stringify(signed)) },
  ];
  await gather(model, { request: { messages } });
  expect(server.posts[1].body.input.slice(1)).toMatchObject([
    { signature: SIGNATURE },
    { id: 'fc0' },
    { call_id: 'fc0' },
  ]);
});

test.each([400, 404])('a request that is refused with %i goes to generateContent', async (status) => {
  const got = await askGoogle([refuses(status, invalid('Request contains an invalid argument.')), OLDER]);
  expect(got).toMatchObject({ text: 'Hi.', routes: ['interactions', 'streamGenerateContent'] });
});

test('an entry with extraBody keeps generateContent', async () => {
  const got = await askGoogle([OLDER], { extraBody: { safetySettings: [] } });
  expect(got).toMatchObject({ text: 'Hi.', routes: ['streamGenerateContent'] });
});

test('a cut call that the model did not stream is known to be withheld', async () => {
  const got = await askGoogle([
    sends(...encode({ text: 'Writing.', usage: { input: 10, output: 900 }, finish: 'length' })),
  ]);
  expect(got).toMatchObject({ ending: { kind: 'outOfRoom' }, withheld: true });
});
