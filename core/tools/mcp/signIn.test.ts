import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { guardedServer } from '../../../test/support/guardedMcpServer';
import { configureUser, startMcp } from '../../../test/support/mcpServer';
import { test } from '../../../test/support/sandbox';

async function setUp(box, { oauth, network } = {}) {
  const server = await guardedServer();
  configureUser(box, { s: { url: server.url, oauth } });
  const secrets = new Map();
  const keychain = {
    read: async (key) => secrets.get(key) ?? null,
    store: async (key, secret) => void secrets.set(key, secret),
    reachable: async (address) => address,
    async openInBrowser(page) {
      // A stranger's page calls first, without the state.
      const stranger = fetch(`${new URL(page).searchParams.get('redirect_uri')}?code=forged`);
      stranger.then(() => fetch(page));
    },
  };
  const user = startMcp(box, keychain, network);
  await user.nextTurn();
  return { server, keychain, ...user };
}

test('signing in waits for the user, outlasts a restart and an expired token, and is asked for again', async ({
  box,
}) => {
  const { server, keychain, mcp, states, use } = await setUp(box);
  expect([states(), server.registered]).toEqual([['s: needsSignIn'], 0]);
  await mcp.start('s');
  expect(await use('greet')).toBe('Hello.');

  server.token = 'expired';
  const restarted = startMcp(box, keychain);
  await restarted.nextTurn();
  expect([await restarted.use('greet'), server.issued, server.registered]).toEqual(['Hello.', 2, 1]);

  Object.assign(server, { token: 'revoked', renews: false });
  await expect(restarted.use('greet')).rejects.toThrow();
  expect(restarted.states()).toEqual(['s: needsSignIn']);
});

test('signing out forgets the tokens', async ({ box }) => {
  const { keychain, mcp, states, use } = await setUp(box);
  await mcp.start('s');
  await use('greet');
  await mcp.signOut('s');
  const restarted = startMcp(box, keychain);
  await restarted.nextTurn();
  expect([states(), restarted.states()]).toEqual([['s: needsSignIn'], ['s: needsSignIn']]);
});

test('a refusal in the browser is named', async ({ box }) => {
  const { server, mcp } = await setUp(box);
  server.denies = true;
  await mcp.start('s');
  expect(mcp.statuses()[0]).toMatchObject({ state: 'needsSignIn', detail: expect.stringContaining('access_denied') });
});

test('the command, which has no secret storage, says what to do instead', async ({ box }) => {
  configureUser(box, { s: { url: (await guardedServer()).url } });
  const { mcp, nextTurn } = startMcp(box);
  await nextTurn();
  expect(mcp.statuses()[0].detail).toContain('put a token in "headers"');
});

test('a server at which no client can register itself says what its entry needs', async ({ box }) => {
  const { server, mcp } = await setUp(box);
  server.registers = false;
  await mcp.start('s');
  expect(mcp.statuses()[0].detail).toContain('"clientId"');
});

test("an entry's own client signs in, and its secret is neither shown nor stored", async ({ box }) => {
  const free = createServer().listen(0, '127.0.0.1');
  await once(free, 'listening');
  const oauth = { clientId: 'ours', clientSecret: 'dummy-secret', callbackPort: free.address().port };
  await once(free.close(), 'close');
  const { server, keychain, mcp, use } = await setUp(box, { oauth });
  server.registers = false;
  await mcp.start('s');
  expect([await use('greet'), server.client]).toEqual(['Hello.', 'ours:dummy-secret']);
  expect(JSON.stringify(mcp.statuses()) + (await keychain.read(server.url))).not.toContain('dummy-secret');
});

test("the sign-in and the calls go through the user's proxy", async ({ box }) => {
  const paths = new Set();
  const proxy = createServer((request, response) => {
    const { url, method, headers } = request;
    paths.add(new URL(url).pathname);
    request.pipe(
      forward(url, { method, headers }, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))),
    );
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  const { mcp, use } = await setUp(box, {
    network: { proxy: `127.0.0.1:${proxy.address().port}`, noProxy: ['<-loopback>'] },
  });
  await mcp.start('s');
  expect(await use('greet')).toBe('Hello.');
  expect([...paths]).toEqual(expect.arrayContaining(['/mcp', '/registration', '/token']));
});
