import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { createAdapter } from '../../core/models/ollama/adapter';
import { gather } from '../../core/models/wire.test-support.mjs';
import { test } from '../support/sandbox';
import { agentOn, CUT_AT_TOKENS, connectTo, keepsItsPromises } from './promises';
import { realServer } from './realServer';
import { createInOllama, OLLAMA } from './serve';
import { OLLAMA_TEMPLATE } from './templates';
import { FILE, REPLIES, TRAINED_WINDOW, tinyModel } from './tinyModel';

const XML = 'RENDERER qwen3-coder\nPARSER qwen3-coder';

const server = realServer({
  ...OLLAMA,
  async prepare(place, env) {
    for (const [name, reply] of Object.entries(REPLIES)) {
      writeFileSync(join(place.home, `${name}.gguf`), tinyModel(reply));
      const markup = name === 'xml' ? XML : OLLAMA_TEMPLATE;
      await createInOllama(place, env, name, [`FROM ./${name}.gguf`, 'PARAMETER num_thread 1', markup]);
    }
  },
});

const configFor = (model, limits = {}) => ({ provider: 'ollama', baseUrl: server.url, model, ...limits });

describe.each(['hermes', 'xml'])('Ollama with %s markup', (model) => keepsItsPromises(() => configFor(model)));

test('a model that ends its turn mid-string leaves a draft, though Ollama says "stop"', async ({ box }) => {
  const run = agentOn(box, configFor('unclosed'));
  await run.send();
  const [{ text }] = run.session().drafts;
  expect(text).toContain('def step_2');
  expect(text).toBe(FILE.slice(0, text.length));
  expect(box.list()).toEqual([]);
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
  expect(names.sort()).toEqual(['bytewise:latest', 'hermes:latest', 'unclosed:latest', 'xml:latest']);
  expect((await gather(await connectTo(configFor('absent')))).ending).toMatchObject({ problem: 'notFound' });
});
