import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ask, drops, refuses, sends } from './wire.test-support.mjs';

const capture = (name) => readFileSync(new URL(`../../test/fixtures/captures/${name}`, import.meta.url), 'utf8');
const replay = (name, maxOutputTokens = 1000) => ask(sends(capture(name)), { config: { maxOutputTokens } });
const BY_OUTPUT = { kind: 'outOfRoom', cause: 'output' };

test('llama.cpp: a cut call is an exact prefix of the whole one', async () => {
  const whole = await replay('llama-json-whole.sse');
  const cut = await replay('llama-json-cut-max-tokens.sse', 60);
  expect([whole.ending, cut.ending]).toEqual([{ kind: 'normal' }, BY_OUTPUT]);
  expect(JSON.parse(whole.calls[0].args)).toHaveProperty('content');
  expect(cut.calls[0].args).toContain('"content"');
  expect(whole.calls[0].args.startsWith(cut.calls[0].args)).toBe(true);
});

test('llama.cpp: a whole call and a cut one stay apart', async () => {
  const { calls, ending } = await replay('llama-two-cut-max-tokens.sse', 45);
  expect(JSON.parse(calls[0].args)).toEqual({ path: 'first.txt', content: 'hello' });
  expect([calls.length, ending]).toEqual([2, BY_OUTPUT]);
});

test.each([
  ['/props', 'llama-props.json'],
  ['/v1/models', 'llama-v1-models.json'],
])('llama.cpp: a full window is recognised from %s', async (path, name) => {
  const options = { config: { contextLength: undefined }, documents: { [path]: sends(capture(name)) } };
  const got = await ask(sends(capture('llama-json-cut-context.sse')), options);
  expect(got.model.limits.window).toEqual({ tokens: 1024, source: 'server' });
  expect(got).toMatchObject({ ending: { cause: 'window' }, usage: { input: 965, output: 59, cached: 221 } });
});

test('llama.cpp: a killed server leaves what it had sent', async () => {
  const got = await ask(drops(capture('llama-server-killed-mid-call.sse')));
  expect(got.ending).toEqual({ kind: 'interrupted', cause: 'drop' });
  expect(got.calls[0].args).toContain('"content"');
});

test('llama.cpp: a prompt that is too large gives the window away', async () => {
  const got = await ask(refuses(400, capture('llama-json-prompt-too-large.json')));
  expect([got.ending.problem, got.model.limits.window.tokens]).toEqual(['tooLarge', 1024]);
});

test('llama.cpp: its 500 for a bad history is a rejection', async () => {
  const got = await ask(refuses(500, capture('llama-json-history-truncated-args.json')));
  expect(got.ending.problem).toBe('rejected');
});

test('Ollama: a call that vanished is reported as withheld', async () => {
  expect(await replay('ollama-v1-json-cut-max-tokens.sse', 60)).toMatchObject({
    ending: BY_OUTPUT,
    withheld: true,
    calls: [],
  });
});

test('Ollama: "tool_calls" does not hide that a second call was cut', async () => {
  const got = await replay('ollama-v1-two-cut-max-tokens.sse', 60);
  expect(got).toMatchObject({ ending: BY_OUTPUT, withheld: true, calls: [{ name: 'write_file' }] });
});
