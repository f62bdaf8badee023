import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { createAdapter } from '../../core/models/providers/ollama/adapter';
import { gather } from '../../core/models/wire.test-support.mjs';
import { test } from '../support/sandbox';
import { agentOn, CUT_AT_TOKENS, connectTo, keepsItsPromises } from './promises';
import { realServer } from './realServer';
import { createInOllama, OLLAMA } from './serve';
import { OLLAMA_TEMPLATE } from './templates';
import { FILE, REPLIES, TRAINED_WINDOW, tinyModel } from './tinyModel';

/** Ollama's built-in parsers, by the first word of a reply's name. */
const BUILT_IN = { xml: 'RENDERER qwen3-coder\nPARSER qwen3-coder', gemma: 'RENDERER gemma4\nPARSER gemma4' };

const server = realServer({
  ...OLLAMA,
  async prepare(place, env) {
    for (const [name, reply] of Object.entries(REPLIES)) {
      writeFileSync(join(place.home, `${name}.gguf`), tinyModel(reply));
      const markup = BUILT_IN[name.split('-')[0]] ?? OLLAMA_TEMPLATE;
      await createInOllama(place, env, name, [`FROM ./${name}.gguf`, 'PARAMETER num_thread 1', markup]);
    }
  },
});

const configFor = (model, limits = {}) => ({ provider: 'ollama', baseUrl: server.url, model, ...limits });

describe.each(['hermes', 'xml', 'gemma'])('Ollama with %s markup', (model) => keepsItsPromises(() => configFor(model)));

test.for([
  ['a model ends its turn mid-string, and Ollama says "stop"', 'unclosed', {}],
  ['the Gemma parser closes that string too', 'gemma-unclosed', {}],
  [
    'the Gemma parser closes a cut call, with no logprobs to show it',
    'gemma',
    { maxOutputTokens: CUT_AT_TOKENS, extraBody: { logprobs: false } },
  ],
])('a draft is left if %s', async ([, model, options], { box }) => {
  const run = agentOn(box, configFor(model, options));
  await run.send();
  const [{ text, closed }] = run.session().drafts;
  expect(closed).toBeFalsy();
  expect(text).toContain('def step_2');
  expect(text).toBe(FILE.slice(0, text.length));
  expect(box.list()).toEqual([]);
});

test.for([true, false])('a whole call before a cut one runs, with logprobs %s', async (logprobs, { box }) => {
  const run = agentOn(box, configFor('gemma-two', { maxOutputTokens: CUT_AT_TOKENS, extraBody: { logprobs } }));
  await run.send();
  expect([box.list(), run.session().drafts]).toMatchObject([['first.txt'], [{ path: 'demo.py' }]]);
});

test('a character that the logprobs garble ends the draft, and does not harm a whole call', async ({ box }) => {
  const config = configFor('bytewise', { maxOutputTokens: CUT_AT_TOKENS });
  const run = agentOn(box, config);
  await run.send();
  expect(run.session().drafts).toMatchObject([{ text: FILE.slice(0, FILE.indexOf('😀')) }]);

  config.maxOutputTokens = 1000;
  await run.choose('continue');
  box.expectFile('demo.py', FILE);
});

test('the model is loaded with the window that Holdfast reports', async () => {
  const model = await connectTo(configFor('hermes'));
  await gather(model);
  const { models } = await (await fetch(`${server.url}/api/ps`)).json();
  const loaded = models.find(({ name }) => name === 'hermes:latest').context_length;
  expect(model.limits.window).toEqual({ tokens: loaded, source: 'server' });
  expect(loaded).toBeLessThan(TRAINED_WINDOW);
});

test('a full window cuts the reply, and is not shifted', async () => {
  const { usage } = await gather(await connectTo(configFor('hermes')));
  const contextLength = 512;
  const text = `Go.${'z'.repeat(contextLength - usage.input - CUT_AT_TOKENS)}`;
  const model = await connectTo(configFor('hermes', { contextLength }));
  const got = await gather(model, { request: { messages: [{ role: 'user', text }] } });
  expect(got.ending).toEqual({ kind: 'outOfRoom', cause: 'window' });
  expect(got.calls[0].args).toContain('def step_2');
});

test('the installed models are listed, and a missing one is named as that', async () => {
  const names = await createAdapter({ config: configFor('any') }).listModels(new AbortController().signal);
  expect(names.sort()).toEqual(
    Object.keys(REPLIES)
      .map((name) => `${name}:latest`)
      .sort(),
  );
  expect((await gather(await connectTo(configFor('absent')))).ending).toMatchObject({ problem: 'notFound' });
});
