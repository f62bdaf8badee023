import { expect, onTestFinished, test, vi } from 'vitest';
import { connectTo, drops, finish, gather, KEY, sends, serve, text } from '../../core/models/wire.test-support.mjs';
import { Relay } from './relay';

/** Stands for the editor's proxy support: its requests to the port `blocked` get through, to `port`. */
const system = vi.hoisted(() => ({ blocked: '', port: '' }));
vi.mock('node:http', async (original) => {
  const http = await original();
  // Here the agent shares the editor's process. It passes a URL object, and the relay a string.
  const routed = (url) => (typeof url === 'string' ? url.replace(system.blocked, system.port) : url);
  return { ...http, request: (url, options) => http.request(routed(url), options) };
});

async function behindFirewall(answers) {
  const [server, blocked] = [await serve(answers), await serve([])];
  blocked.close();
  Object.assign(system, { blocked: blocked.baseUrl, port: server.baseUrl });
  const relay = new Relay();
  onTestFinished(() => relay.dispose());
  const network = { relay: await relay.address(), noProxy: ['<-loopback>'] };
  for (const name of ['http_proxy', 'HTTP_PROXY', 'all_proxy', 'ALL_PROXY']) vi.stubEnv(name, '');
  return { server, network, model: await connectTo(blocked, { network }) };
}

test('a server that only the editor can reach answers, and a drop is still a drop', async () => {
  const { server, model } = await behindFirewall([sends(text('Hi'), finish('stop')), drops(text('Half'))]);
  expect(await gather(model)).toMatchObject({ text: 'Hi', ending: { kind: 'normal' } });
  expect(server.posts[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(await gather(model)).toMatchObject({ text: 'Half', ending: { cause: 'drop' } });
});

test('if the editor cannot reach it either, the first cause is given', async () => {
  const { server, model } = await behindFirewall([]);
  server.close();
  expect((await gather(model)).ending.message).toContain('not running');
});

test('without the secret path nothing is passed on', async () => {
  const { server, network } = await behindFirewall([]);
  const response = await fetch(`${new URL(network.relay).origin}/${encodeURIComponent(server.baseUrl)}`);
  expect([response.status, server.gets]).toEqual([404, []]);
});
