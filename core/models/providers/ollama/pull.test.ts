import { expect, test } from 'vitest';
import { drops, KEY, refuses, sends, serve } from '../../wire.test-support.mjs';
import { pullModel } from './pull';
import { line } from './wire.test-support.mjs';

const MANIFEST = line({ status: 'pulling manifest' });

function pull({ baseUrl }, onProgress = (_) => {}, signal = new AbortController().signal) {
  const config = { provider: 'ollama', baseUrl: `${baseUrl}/v1/`, model: 'tiny:1b' };
  return pullModel({ config, apiKey: KEY, timeouts: { firstTokenSeconds: 50, idleSeconds: 50 } }, onProgress, signal);
}

test('a pull reports its progress', async () => {
  const layer = (completed) => line({ status: 'pulling 1a2b', total: 200, completed });
  const server = await serve([sends(MANIFEST, layer(undefined), layer(50), line({ status: 'success' }))]);
  const seen = [];
  await pull(server, (progress) => seen.push(progress));
  expect(server.posts).toMatchObject([{ url: '/api/pull', body: { model: 'tiny:1b' } }]);
  expect(seen).toEqual([
    { status: 'pulling manifest' },
    { status: 'pulling 1a2b', fraction: 0 },
    { status: 'pulling 1a2b', fraction: 0.25 },
    { status: 'success' },
  ]);
});

test.each([
  ['an error in the stream', sends(MANIFEST, line({ error: 'file does not exist' })), /file does not exist/],
  ['an error that quotes the key', refuses(500, { error: `no space for ${KEY}` }), /no space for \[key\]/],
  ['an early end', sends(MANIFEST), /ended early/],
  ['a dropped connection', drops(MANIFEST), /closed the connection/],
  ['a web page', sends('<html>\n'), /did not answer as Ollama does/],
])('%s is never taken for a finished pull', async (_, answer, cause) => {
  const pulling = pull(await serve([answer]));
  await expect(pulling).rejects.toThrow(/^Ollama could not download tiny:1b\./);
  await expect(pulling).rejects.toThrow(cause);
});

test('cancelling a pull closes the connection', async () => {
  const server = await serve([(response) => response.write(MANIFEST)]);
  const stop = new AbortController();
  await expect(pull(server, () => stop.abort(), stop.signal)).rejects.toMatchObject({ name: 'AbortError' });
  await expect.poll(() => server.closed).toBe(1);
});
