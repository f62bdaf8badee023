import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FILE } from '../../../../test/servers/tinyModel';
import { arrivedIn, recoverPiece } from '../../../salvage/recover';
import { scan } from '../../../salvage/scanner';
import { ask, gather, refuses, sends } from '../../wire.test-support.mjs';
import { done, line, says } from './wire.test-support.mjs';

const OLLAMA = { config: { provider: 'ollama' } };
const UNSIZED = { config: { provider: 'ollama', contextLength: undefined } };
const HELLO = sends(says('Hello.'), done('stop'));
const CUT = { kind: 'outOfRoom', cause: 'output' };

const capture = (name) =>
  readFileSync(new URL(`../../../../test/fixtures/captures/ollama-api-${name}`, import.meta.url), 'utf8');
const replay = (name) => ask(sends(capture(`${name}.ndjson`)), OLLAMA);

test('a recorded whole call arrives whole', async () => {
  const got = await replay('json-whole');
  expect(got).toMatchObject({ ending: { kind: 'normal' }, usage: { input: 167, output: 125 } });
  expect(got.calls).toEqual([{ name: 'write_file', args: JSON.stringify({ path: 'demo.py', content: FILE }) }]);
});

test.each([
  ['json', 'def step_3('],
  ['xml', '+ 21'],
])('a recorded cut in %s markup is recovered to its last token', async (markup, end) => {
  const got = await replay(`${markup}-cut-max-tokens-logprobs`);
  expect(got).toMatchObject({ ending: CUT, withheld: undefined });
  const text = FILE.slice(0, FILE.indexOf(end) + end.length);
  expect(recoverPiece('file', arrivedIn(scan(got.calls[0].args)))).toMatchObject({ path: 'demo.py', text });
});

test.each([
  ['json-cut-max-tokens', []],
  ['two-cut-max-tokens', [{ args: '{"path":"first.txt","content":"hello' }]],
])('without logprobs, the recorded %s is reported as withheld', async (name, calls) => {
  expect(await replay(name)).toMatchObject({ ending: CUT, calls, withheld: true });
});

test('a server that refuses logprobs is asked without them from then on', async () => {
  const got = await ask([refuses(400, { error: 'logprobs are not supported' }), HELLO], OLLAMA);
  await gather(got.model);
  expect(got.text).toBe('Hello.');
  expect(got.server.posts.map(({ body }) => body.logprobs)).toEqual([true, undefined, undefined]);
});

test.each([
  [8192, 8192],
  [262_144, 64_000],
])('a model trained on %i tokens runs with a window of %i', async (trained, tokens) => {
  const info = { 'general.architecture': 'qwen3', 'qwen3.context_length': trained };
  const got = await ask([sends(line({ model_info: info })), HELLO], UNSIZED);
  expect(got.model.limits.window).toEqual({ tokens, source: 'server' });
  expect(got.server.posts).toMatchObject([{ url: '/api/show' }, { body: { options: { num_ctx: tokens } } }]);
});

test.each([
  [{ model_info: { 'general.parameter_count': 352_379_904 } }, true],
  [{ details: { parameter_size: '1.7B' } }, true],
  [{ details: { parameter_size: '8.0B' } }, false],
  [{}, false],
])('whether a model is small follows from %j', async (shown, lean) => {
  const { model } = await ask([sends(line(shown)), HELLO], { config: { ...UNSIZED.config, tools: undefined } });
  expect(model.lean).toBe(lean);
});

test('with no trained size the window is still explicit, and a refusal teaches it', async () => {
  const tooLarge = refuses(400, capture('json-prompt-too-large-truncate-false.json'));
  const got = await ask([refuses(404), refuses(404), tooLarge], UNSIZED);
  expect(got.ending).toMatchObject({ problem: 'tooLarge' });
  expect(got.server.posts.at(-1).body.options.num_ctx).toBe(64_000);
  expect(got.model.limits.window.tokens).toBe(64_000);
});

test('a model that does not fit in memory says what to change', async () => {
  const error = 'model requires more system memory (9 GiB) than is available (4 GiB)';
  const { ending } = await ask(refuses(500, { error }), OLLAMA);
  expect(ending).toMatchObject({ problem: 'setup', message: expect.stringMatching(/smaller context length/) });
});

test.each([
  ['a garbled line', [says('One.'), '{"mess\n', says('Three.'), done('stop')], 'error'],
  ['a torn last line', [says('One.'), '{"mess'], 'eof'],
])('%s interrupts the reply and leaves no hole', async (_, lines, cause) => {
  expect(await ask(sends(...lines), OLLAMA)).toMatchObject({ text: 'One.', ending: { kind: 'interrupted', cause } });
});
