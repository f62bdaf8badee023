// OAuth against a loopback authorisation server, in front of an MCP server of the current protocol.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished } from 'vitest';
import { configureUser, startMcp } from '../../../test/support/mcpServer';
import { test } from '../../../test/support/sandbox';

const mcpHandler = createMcpHandler(
  () => {
    const server = new McpServer({ name: 'guarded', version: '1.0.0' });
    server.registerTool('greet', {}, () => ({ content: [{ type: 'text', text: 'Hello.' }] }));
    return server;
  },
  { legacy: 'reject' },
);

async function guardedServer() {
  const state = { token: '', issued: 0, registered: 0, challenge: '', denies: false, renews: true };
  async function answer(request: Request): Promise<Response> {
    const { origin, pathname, searchParams: query } = new URL(request.url);
    if (pathname.startsWith('/.well-known/oauth-protected-resource')) {
      return Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
    }
    if (pathname.startsWith('/.well-known/')) {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${origin}/${name}`,
      ]);
      const methods = { response_types_supported: ['code'], code_challenge_methods_supported: ['S256'] };
      return Response.json({ issuer: origin, ...Object.fromEntries(endpoints), ...methods });
    }
    if (pathname === '/registration')
      return Response.json({ ...(await request.json()), client_id: `c${++state.registered}` });
    if (pathname === '/authorization') {
      state.challenge = query.get('code_challenge');
      const outcome = state.denies ? 'error=access_denied' : 'code=dummy-code';
      return Response.redirect(`${query.get('redirect_uri')}?${outcome}&state=${query.get('state')}`);
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(await request.text());
      const proved =
        createHash('sha256')
          .update(`${form.get('code_verifier')}`)
          .digest('base64url') === state.challenge;
      if (!(form.has('refresh_token') ? state.renews : proved))
        return Response.json({ error: 'invalid_grant' }, { status: 400 });
      state.token = `dummy-token-${++state.issued}`;
      return Response.json({ access_token: state.token, token_type: 'Bearer', refresh_token: 'dummy-refresh' });
    }
    const isSignedIn = request.headers.get('authorization') === `Bearer ${state.token}`;
    return isSignedIn
      ? mcpHandler.fetch(request)
      : new Response('', { status: 401, headers: { 'www-authenticate': 'Bearer' } });
  }
  const server = createServer(async (request, response) => {
    const { method, headers, url } = request;
    const answered = await answer(
      new Request(`http://${headers.host}${url}`, { method, headers, body: (await text(request)) || undefined }),
    );
    response.writeHead(answered.status, Object.fromEntries(answered.headers));
    for await (const chunk of answered.body ?? []) response.write(chunk);
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}/mcp` });
}

async function setUp(box) {
  const server = await guardedServer();
  configureUser(box, { s: { url: server.url } });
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
  const user = startMcp(box, keychain);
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
  await restarted.nextTurn();
  expect(restarted.states()).toEqual(['s: needsSignIn']);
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
