// The build puts rarely needed libraries in files of their own. Only the built command shows that each one loads.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import iconv from 'iconv-lite';
import { expect } from 'vitest';
import { configureWorkspace, serverLog, stdioEntry } from '../support/mcpServer';
import { call, DONE, inOrder } from '../support/replies';
import { test } from '../support/sandbox';

test('a legacy encoding is read, edited and diffed, and ripgrep is found', async ({ box }) => {
  const stored = (n: number) =>
    iconv.encode(`# これは日本語のコメントです。設定を読み込みます。\nx = ${n}\n`, 'shift_jis');
  box.write('a', stored(1));
  const edit = call('edit_file', { path: 'a', edits: [{ old_text: 'す。\nx = 1', new_text: 'す。\nx = 2' }] });
  const turns = await box.serve(
    inOrder([call('read_file', { path: 'a' }), edit, call('search_files', { pattern: 'x = ' })]),
  );
  await box.run({ encoding: 'shift_jis' });
  expect([box.bytes('a'), turns[3].told]).toEqual([stored(2), expect.stringContaining('x = 2')]);
});

test("a folder's MCP server runs only with --allow-mcp, and that is not remembered", async ({ box }) => {
  configureWorkspace(box, { local: stdioEntry(box) });
  const turns = await box.serve(inOrder([call('mcp__local__add', { a: 20, b: 22 })]));
  await box.run({ 'allow-mcp': true });
  expect(turns[1].told).toBe('42');
  const logged = serverLog(box);
  expect(await box.run()).toContain('was not started');
  expect(serverLog(box)).toEqual(logged);
});

test('ripgrep is found by a Node that cannot require an ES module', async ({ box }) => {
  box.write('a', 'needle\n');
  const turns = await box.serve(inOrder([call('search_files', { pattern: 'needle' })]));
  await box.run({ env: { NODE_OPTIONS: '--no-experimental-require-module', PATH: '' } });
  expect(turns[1].told).toContain('a:1');
});

test('a request goes through the proxy that the environment names', async ({ box }) => {
  const turns = await box.serve(() => DONE);
  // The scripted server stands in for the proxy, and also is the only address that the request names.
  await box.run({ env: { HTTP_PROXY: new URL(box.model.url).origin, NO_PROXY: '<-loopback>' } });
  expect(turns[0].headers['proxy-connection']).toBeDefined();
});

test('Bedrock signs with AWS credentials', async ({ box }) => {
  await box.serve(() => DONE);
  const env = { AWS_ACCESS_KEY_ID: 'dummy', AWS_SECRET_ACCESS_KEY: 'dummy', AWS_EC2_METADATA_DISABLED: 'true' };
  // Only a request that was signed and sent can be answered with the scripted server's 404.
  expect(await box.run({ provider: 'bedrock', env, exit: 1, asks: false })).toContain('HTTP 404');
});

test('a plain reply loads no library', async ({ box }) => {
  await box.serve(() => DONE);
  await box.run();
  const caches = readdirSync(join(box.root, '.cache'), { recursive: true }).filter((name) => name.endsWith('.cjs'));
  expect(caches.map((name) => basename(name))).toEqual([
    expect.stringMatching(/^command-rolldown-runtime/),
    'command.cjs',
  ]);
});
