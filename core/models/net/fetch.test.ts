import { expect, test } from 'vitest';
import { refuses, sends, serve } from '../wire.test-support.mjs';
import { fetchThrough } from './fetch';

const post = (url) => fetchThrough({})(url, { method: 'POST', body: '{"a":1}', headers: { 'x-key': 'dummy-key' } });

test('a redirect within the server keeps the body and the key', async () => {
  const server = await serve([refuses(307, '', { location: '/mcp/' }), sends('Here.')]);
  expect(await (await post(`${server.baseUrl}/mcp`)).text()).toBe('Here.');
  expect(server.posts[1]).toMatchObject({ url: '/mcp/', body: { a: 1 }, headers: { 'x-key': 'dummy-key' } });
});

test('nothing is posted to another server that a redirect names', async () => {
  const other = await serve([sends('Here.')]);
  const server = await serve([refuses(307, '', { location: other.baseUrl })]);
  expect([(await post(server.baseUrl)).status, other.posts]).toEqual([307, []]);
});

test('a body that is given up closes its connection', async () => {
  const server = await serve([(response) => response.write('Begun.')]);
  await (await post(server.baseUrl)).body.cancel();
  await expect.poll(() => server.closed).toBe(1);
});
