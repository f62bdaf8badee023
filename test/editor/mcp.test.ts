import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { guardedServer } from '../support/guardedMcpServer';
import { configureWorkspace } from '../support/mcpServer';
import { call, DONE, inOrder } from '../support/replies';
import { expectNoOverhang, NARROW } from './harness/composer';
import { EVERY_LOOK, inspectInEach } from './harness/inspect';
import { test, testInNewWindow } from './harness/journey';
import { ownProfile } from './harness/window';

const NOTES_SERVER = `
const { McpServer } = await import(${JSON.stringify(import.meta.resolve('@modelcontextprotocol/sdk/server/mcp.js'))});
const { StdioServerTransport } = await import(${JSON.stringify(import.meta.resolve('@modelcontextprotocol/sdk/server/stdio.js'))});
const { z } = await import(${JSON.stringify(import.meta.resolve('zod'))});
const server = new McpServer({ name: 'notes', version: '1' });
server.registerTool('add_note', { inputSchema: { body: z.string(), tags: z.array(z.string()) } }, ({ body }) => ({
  content: [{ type: 'text', text: 'Saved: ' + body }],
}));
await server.connect(new StdioServerTransport());
`;

testInNewWindow('MCP servers show their state, and their calls show readable arguments', async ({ editor, box }) => {
  const { home } = ownProfile();
  const notes = { command: process.execPath, args: [box.path('notes.mjs')] };
  box.write('notes.mjs', NOTES_SERVER);
  box.write('.mcp.json', JSON.stringify({ mcpServers: { local: notes } }));
  mkdirSync(home, { recursive: true });
  const broken = { command: box.path('no-such-program') };
  writeFileSync(join(home, 'mcp.json'), JSON.stringify({ mcpServers: { notes, broken } }));
  onTestFinished(() => rmSync(join(home, 'mcp.json')));

  const body = 'Check the "drag".\nThen the lift.';
  const turns = await editor.open({ script: inOrder([call('mcp__notes__add_note', { body, tags: ['physics'] })]) });
  await editor.setSidebarWidth(NARROW);
  await editor.setTheme('dark');
  const line = editor.button('MCP: 1 failed, 1 awaiting consent, 1 ready');
  await line.waitFor();
  await editor.send('Take a note.');
  await editor.says('This folder wants to start the MCP server local.');
  await expectNoOverhang(editor);
  await editor.screenshot('mcp-question');
  await editor.button('Not now').click();
  await editor.button('Accept').waitFor();
  expect(await editor.cards('generated').getByRole('definition').first().textContent()).toBe(body);
  await editor.says('notes · add note');
  await expectNoOverhang(editor);
  await editor.screenshot('composer-mcp');
  await editor.button('Accept').click();
  await editor.says('All done.');
  expect(turns[1].told).toContain('Saved: Check');
  await line.click();
  await editor.button('Restart broken').waitFor();
  await inspectInEach(editor, 'mcp-page', EVERY_LOOK);
  await editor.button('Allow local').click();
  await editor.button('Allow').click();
  await editor.button('Restart local').waitFor();
});

test('signing in works through the real browser, and can be taken back', async ({ editor, box }) => {
  configureWorkspace(box, { guarded: { url: (await guardedServer('sign-in.localhost')).url } });
  await editor.open({ script: () => DONE });
  await editor.runCommand('Holdfast: Show MCP Servers');
  await editor.button('Allow guarded').click();
  await editor.takesAnswer('Allow this once');
  await editor.button('Allow this once').click();
  const [page] = await Promise.all([
    editor.page.context().waitForEvent('page'),
    editor.button('Sign in guarded').click(),
  ]);
  await page.getByText('You can close this page').waitFor();
  await page.close();
  await editor.button('Sign out of guarded').waitFor();
  await editor.screenshot('mcp-signed-in');
  await editor.button('Sign out of guarded').click();
  await editor.button('Sign in guarded').waitFor();
});
