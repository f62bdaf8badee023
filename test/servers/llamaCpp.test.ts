import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connectTo, keepsItsPromises } from './promises';
import { realServer } from './realServer';
import { LLAMA_CPP } from './serve';
import { REPLIES, tinyModel } from './tinyModel';

const WINDOW = 24_576;

const server = realServer({
  ...LLAMA_CPP,
  launch({ home, port }) {
    writeFileSync(join(home, 'tiny.gguf'), tinyModel(REPLIES.hermes));
    return { args: `-m tiny.gguf --host 127.0.0.1 --port ${port} -c ${WINDOW} -np 1 -t 1 --jinja`.split(' ') };
  },
});

const configFor = (provider) => ({ provider, baseUrl: server.url, model: 'tiny' });

describe.each([
  ['/v1/chat/completions', 'llama.cpp'],
  ['/v1/messages', 'anthropic'],
  ['/v1/responses', 'openai'],
])('llama-server at %s', (_, provider) => keepsItsPromises(() => configFor(provider)));

test('the window is the one that the server runs with, not the trained one', async () => {
  const { limits } = await connectTo(configFor('llama.cpp'));
  expect(limits.window).toEqual({ tokens: WINDOW, source: 'server' });
});
