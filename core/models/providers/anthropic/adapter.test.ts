import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { blockEvents, callBlock, described, errorBody, event, stop } from '../../../../test/conformance/anthropic.wire';
import { ask, refuses, sends, serve } from '../../wire.test-support.mjs';
import { createAdapter } from './adapter';

const config = { provider: 'anthropic' };
const capture = (name) => sends(readFileSync(new URL(`../../../../test/fixtures/captures/${name}`, import.meta.url)));
const WRITE = { name: 'write_file', args: '{"path":"a","content":"b"}' };
const writes = (reason) => sends(...blockEvents([callBlock(WRITE)]), ...stop(reason));

test('llama.cpp: a cut call is an exact prefix, though its block overlaps the text and is closed', async () => {
  const whole = await ask(capture('llama-messages-whole.sse'), { config });
  const cut = await ask(capture('llama-messages-cut-max-tokens.sse'), { config });
  expect(whole).toMatchObject({ text: 'Writing the file now.\n', ending: { kind: 'normal' } });
  expect(JSON.parse(whole.calls[0].args).path).toBe('demo.py');
  expect(cut).toMatchObject({ ending: { cause: 'output' }, usage: { input: 243, output: 60, cached: 242 } });
  expect(cut.calls[0].args).toContain('def step_2');
  expect(whole.calls[0].args.startsWith(cut.calls[0].args)).toBe(true);
});

test('the deltas of overlapping calls do not mix', async () => {
  const start = (index) => event('content_block_start', { index, content_block: callBlock(WRITE)[0] });
  const delta = (index, partial_json) => event('content_block_delta', { index, delta: { partial_json } });
  const deltas = [delta(0, '{"a"'), delta(1, '{"b"'), delta(0, ':1}'), delta(1, ':2}')];
  const { calls } = await ask(sends(start(0), start(1), ...deltas, ...stop('tool_use')), { config });
  expect(calls.map(({ args }) => args)).toEqual(['{"a":1}', '{"b":2}']);
});

test('arguments that come in the opening event are not lost', async () => {
  const block = [{ type: 'tool_use', name: WRITE.name, input: JSON.parse(WRITE.args) }];
  expect((await ask(sends(...blockEvents([block]), ...stop('tool_use')), { config })).calls).toEqual([WRITE]);
});

test.each([
  ['model_context_window_exceeded', { kind: 'outOfRoom', cause: 'window' }],
  ['schema_enforcement_failed', { kind: 'refused' }],
  ['pause_turn', { kind: 'refused' }],
  ['server_timeout', { kind: 'interrupted' }],
])('%s is not a normal ending', async (reason, ending) => {
  expect((await ask(writes(reason), { config })).ending).toMatchObject(ending);
});

test('an overload inside the stream, before any output, is retried', async () => {
  const overloaded = sends(event('error', errorBody('Overloaded', 'overloaded_error')));
  expect((await ask([overloaded, writes('tool_use')], { config })).calls).toEqual([WRITE]);
});

test('arguments are streamed eagerly, unless the server refuses that', async () => {
  const refusal = refuses(400, errorBody('tools.0.custom.eager_input_streaming: Extra inputs are not permitted'));
  const { server, calls } = await ask([refusal, writes('tool_use')], { config });
  expect(server.posts.map(({ body }) => body.tools[0].eager_input_streaming)).toEqual([true, undefined]);
  expect(calls).toEqual([WRITE]);
});

test('the system prompt and the ends of the last two requests are marked for the cache', async () => {
  const step = (id) => ({ role: 'assistant', text: '', calls: [{ ...WRITE, id, result: 'ok' }] });
  const messages = [{ role: 'user', text: 'Go.' }, step('a'), step('b'), { role: 'user', text: 'More.' }];
  const { body } = (await ask(writes('tool_use'), { config, request: { messages } })).server.posts[0];
  const blocks = [...body.system, ...body.messages.flatMap(({ content }) => content)];
  const marked = blocks.filter((block) => block.cache_control).map((block) => block.text ?? block.tool_use_id);
  expect(marked).toEqual(['Be brief.', 'a', 'More.']);
});

test.each([
  ['/v1/models/m', sends(JSON.stringify(described('adaptive'))), 200_000, { tokens: 64_000, source: 'server' }],
  ['/props', capture('llama-props.json'), 1024, { tokens: 1024, source: 'assumed' }],
])('limits are read from %s', async (path, document, tokens, output) => {
  const unlimited = { ...config, maxOutputTokens: undefined, contextLength: undefined };
  const { model, server } = await ask(writes('tool_use'), { config: unlimited, documents: { [path]: document } });
  expect(model.limits).toEqual({ window: { tokens, source: 'server' }, output });
  expect(server.gets.filter((url) => url === '/v1/models/m')).toHaveLength(1);
});

test('retired models are not listed', async () => {
  const data = [{ id: 'new' }, { id: 'old', lifecycle: 'retired' }];
  const { baseUrl } = await serve([], { '/models?limit=1000': sends(JSON.stringify({ data })) });
  const adapter = createAdapter({ config: { ...config, baseUrl, model: '' } });
  expect(await adapter.listModels(new AbortController().signal)).toEqual(['new']);
});
