import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  callItem,
  completed,
  errorBody,
  event,
  itemEvents,
  messageItem,
  openai,
  reasoningItem,
} from '../../../../test/conformance/openai.wire';
import { ask, refuses, sends, serve } from '../../wire.test-support.mjs';
import { createAdapter } from './adapter';

const config = { provider: 'openai' };
const GO = { role: 'user', text: 'Go.' };
const LIST = { name: 'list_files', args: '{"path":"."}' };
const replies = (...items) => sends(...itemEvents(items), completed);
const DONE = replies(messageItem('Done.'));

/** What the next request holds of a reply made of `items`. */
async function sentBack(...items) {
  const { text, reasoning, calls, signed } = await ask(replies(...items), { config });
  const answered = calls.map((call, index) => ({ ...call, id: `id${index}`, result: 'ok' }));
  const messages = [GO, { role: 'assistant', text: text.trim() && text, reasoning, calls: answered, signed }];
  const [post] = (await ask(DONE, { config, request: { messages } })).server.posts;
  openai.check(post);
  return post.body.input.slice(1).filter(({ type }) => type !== 'function_call_output');
}

test.each([
  [60, 'output'],
  [1000, 'unknown'],
])('llama.cpp: a cut labelled "completed" is still a cut, with a limit of %i', async (maxOutputTokens, cause) => {
  const file = new URL('../../../../test/fixtures/captures/llama-responses-cut-max-tokens.sse', import.meta.url);
  const got = await ask(sends(readFileSync(file)), { config: { ...config, maxOutputTokens } });
  expect(got).toMatchObject({ text: 'Writing the file now.\n', usage: { input: 243, output: 60, cached: 242 } });
  expect(got.ending).toEqual({ kind: 'outOfRoom', cause });
  expect(got.calls.map(({ args }) => args)).toEqual([expect.stringMatching(/^\{"path":"demo.py".*def step_3\($/)]);
});

test('an incomplete item in a completed response is a cut, even if it parses', async () => {
  expect((await ask(replies(callItem({ ...LIST, cut: true })), { config })).ending.kind).toBe('outOfRoom');
});

test('each reasoning item goes back before the item that followed it, and a message keeps its phase', async () => {
  const commentary = { ...messageItem('Looking.'), phase: 'commentary' };
  expect(await sentBack(reasoningItem('one'), commentary, reasoningItem(), callItem(LIST))).toMatchObject([
    { ...reasoningItem('one'), id: 'item_0' },
    { ...commentary, id: 'reasoned_1' },
    { ...reasoningItem(), id: 'item_2' },
    { type: 'function_call', id: 'reasoned_3', call_id: 'id0', arguments: LIST.args },
  ]);
});

test.each([
  ['nothing followed it', [callItem(LIST), reasoningItem('one')]],
  ['it is not encrypted', [{ ...reasoningItem('one'), encrypted_content: null }, callItem(LIST)]],
  ['the history dropped its blank message', [reasoningItem('one'), messageItem('\n'), callItem(LIST)]],
])('reasoning is not sent back if %s', async (_why, items) => {
  expect((await sentBack(...items)).map(({ type }) => type)).toEqual(['function_call']);
});

test('summaries do not run together', async () => {
  const got = await ask(replies(reasoningItem('One.', 'Two.'), messageItem('Done.')), { config });
  expect(got.reasoning).toBe('One.\n\nTwo.');
});

test('items that come without deltas are not lost', async () => {
  const events = itemEvents([messageItem('Looking.'), callItem(LIST)]).filter((text) => text.includes('item.done'));
  expect(await ask(sends(...events, completed), { config })).toMatchObject({ text: 'Looking.', calls: [LIST] });
});

test('arguments for an unknown call break the reply off', async () => {
  const stray = event('response.function_call_arguments.delta', { output_index: 7, delta: 'x' });
  const got = await ask(sends(...itemEvents([callItem(LIST)]), stray, completed), { config });
  expect(got.ending).toMatchObject({ kind: 'interrupted', cause: 'error' });
});

test('a refusal is shown, and is not a normal ending', async () => {
  const refusal = [event('response.refusal.delta', { delta: 'No.' }), event('response.refusal.done')];
  expect(await ask(sends(...refusal, completed), { config })).toMatchObject({
    text: 'No.',
    ending: { kind: 'refused' },
  });
});

test('a prompt that is found too large inside the stream is named as that', async () => {
  const response = { status: 'failed', error: { code: 'context_length_exceeded', message: 'Too much.' } };
  expect((await ask(sends(event('response.failed', { response })), { config })).ending.problem).toBe('tooLarge');
});

test.each([
  ["Unsupported parameter: 'reasoning.summary' is not supported with this model.", 'reasoning'],
  ['Your organization must be verified to generate reasoning summaries.', 'reasoning'],
  ['Encrypted content is not supported with this model.', 'include'],
])('after "%s" the request goes without %s', async (complaint, field) => {
  const { text, server } = await ask([refuses(400, errorBody(complaint)), DONE], { config });
  expect([text, ...server.posts.map(({ body }) => field in body)]).toEqual(['Done.', true, false]);
});

test('models that cannot chat are not listed', async () => {
  const data = ['o3', 'text-embedding-3-small', 'gpt-5', 'gpt-image-1'].map((id) => ({ id }));
  const { baseUrl } = await serve([], { '/models': sends(JSON.stringify({ data })) });
  const adapter = createAdapter({ config: { ...config, baseUrl, model: '' } });
  expect(await adapter.listModels(new AbortController().signal)).toEqual(['gpt-5', 'o3']);
});
