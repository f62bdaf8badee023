import { expect } from 'vitest';
import { guardedServer } from '../../../test/support/guardedMcpServer';
import { configureUser, startMcp } from '../../../test/support/mcpServer';
import { test } from '../../../test/support/sandbox';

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
