import { expect } from 'vitest';
import { test } from '../test/support/fakeWindow';
import { configureUser, configureWorkspace, serverLog, stdioEntry } from '../test/support/mcpServer';

const FAILING = `
import { appendFileSync } from 'node:fs';
appendFileSync('starts.log', 'x');
console.error('First cause: refused', process.argv[3], process.env.NOTES_KEY, 'ghp_' + 'dummy'.repeat(5));
console.error('  at some frame\\n'.repeat(150) + 'Last words');
process.exit(1);
`;
const states = (window) => window.host().mcp.map(({ state }) => state);

test('the list restarts no server, and shows the whole cause without tokens', async ({ box, openWindow }) => {
  box.write('failing.mjs', FAILING);
  const args = [box.path('failing.mjs'), '--token', 'dummy-in-argument'];
  configureUser(box, { notes: { command: process.execPath, args, env: { NOTES_KEY: 'dummy-in-variable' } } });
  const window = await openWindow();
  await expect.poll(() => states(window)).toEqual(['failed']);

  await window.run('showMcpServers');
  expect(window.store.getState().setUp.page).toBe('mcp');
  expect([states(window), box.read('starts.log')]).toEqual([['failed'], 'x']);
  expect(window.host().mcp[0].detail).toMatch(/First cause: refused( \[hidden\]){3}.*Last words/s);
  expect(JSON.stringify(window.posted)).not.toContain('dummy');

  window.tell({ type: 'startMcpServer', name: 'notes' });
  await expect.poll(() => [states(window), box.read('starts.log')]).toEqual([['failed'], 'xx']);
});

test("a workspace's server starts from the list only once the user confirms", async ({ box, openWindow }) => {
  configureWorkspace(box, { local: stdioEntry(box) });
  const window = await openWindow();
  await expect.poll(() => states(window)).toEqual(['needsConsent']);
  window.tell({ type: 'startMcpServer', name: 'local' });
  await window.answer('reject');
  await window.run('showMcpServers');
  expect([states(window), serverLog(box)]).toEqual([['needsConsent'], []]);

  window.tell({ type: 'startMcpServer', name: 'local' });
  await window.answer('always');
  await expect.poll(() => states(window)).toEqual(['ready']);
});
