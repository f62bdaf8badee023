// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how the configuration names variables.
import { afterEach, expect, vi } from 'vitest';
import { configureUser, configureWorkspace, serverLog, startMcp, stdioEntry } from '../../../test/support/mcpServer';
import { test } from '../../../test/support/sandbox';

afterEach(() => vi.unstubAllEnvs());

const SAVED = '// Ours\r\n{ "mcpServers": { /* one */ "café": { "command": " run ", "args": ["a b", 1,], }, }, }\r\n';

test.for([
  ['UTF-8', Buffer.from(SAVED)],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${SAVED}`)],
  ['UTF-16LE', Buffer.from(`\ufeff${SAVED}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${SAVED}`, 'utf16le').swap16()],
])('comments, trailing commas and stray spaces in %s do not lose a server', async ([, bytes], { box }) => {
  box.write('.mcp.json', bytes);
  const { mcp, nextTurn } = startMcp(box);
  await nextTurn();
  expect(mcp.statuses()).toMatchObject([{ name: 'café', state: 'needsConsent', target: 'run "a b" 1' }]);
});

test.for(['', '// later', '{}', '{"mcpServers":{"off":{"disabled":true}}}'])(
  '%j is no mistake',
  async (text, { box }) => {
    box.write('.mcp.json', text);
    const { states, nextTurn, announced } = startMcp(box);
    expect([await nextTurn(), states(), announced]).toEqual([[], [], []]);
  },
);

const entry = (value) => JSON.stringify({ mcpServers: { bad: value } });

test.for([
  ['{\r\n  "mcpServers": {}\r\n  "x": 1 }', 'comma expected at line 3, column 3'],
  ['{"server":{}}', '"mcpServers"'],
  [entry(null), 'expected object'],
  [entry({}), 'either a "command" or a "url"'],
  [entry({ command: 'x', args: 'y' }), 'args: Invalid input: expected array'],
  [entry({ command: 'x', timeout: 0 }), 'timeout: Too small'],
  [entry({ command: '${HOLDFAST_UNSET}' }), 'HOLDFAST_UNSET is not set'],
  [entry({ command: 'x', env: { KEY: '${HOLDFAST_API_KEY}' } }), 'HOLDFAST_API_KEY is not given'],
  [entry({ url: '127.0.0.1/mcp' }), 'http or https'],
])('%s is reported with its file and cause, and other servers stay', async ([text, cause], { box }) => {
  configureUser(box, { good: stdioEntry(box) });
  box.write('.mcp.json', text);
  const { mcp } = startMcp(box);
  await mcp.refresh({ trusted: true });
  const [good, bad] = mcp.statuses();
  expect([good.state, bad.state]).toEqual(['starting', 'failed']);
  expect(bad.detail).toContain(box.path('.mcp.json'));
  expect(bad.detail).toContain(cause);
});

test('the target names what is run and sent, but no secret', async ({ box }) => {
  vi.stubEnv('TOKEN', 'dummy-secret');
  configureWorkspace(box, {
    program: { command: 'run', args: ['${TOKEN}', 'a\u202eb'], cwd: 'sub', env: { A: 'dummy', B: '${env:TOKEN}' } },
    address: { url: 'http://127.0.0.1/mcp?key=dummy&t=${TOKEN}', headers: { Authorization: 'Bearer ${TOKEN}' } },
  });
  const { mcp, nextTurn } = startMcp(box);
  await nextTurn();
  expect(mcp.statuses().map(({ target }) => target)).toEqual([
    'run ${TOKEN} "a\\u{202e}b" · in sub · variables: A, B (from ${TOKEN})',
    'http://127.0.0.1/mcp?key=***&t=${TOKEN} · headers: Authorization (from ${TOKEN})',
  ]);
});

test('a server gets its own variables and none of Holdfast’s', async ({ box }) => {
  for (const name of ['ELECTRON_RUN_AS_NODE', 'HOLDFAST_API_KEY', 'OPENAI_API_KEY', 'GIVEN']) vi.stubEnv(name, 'dummy');
  configureUser(box, { s: stdioEntry(box, { env: { A: '${GIVEN}/${HOLDFAST_UNSET:-else}' } }) });
  const { nextTurn, use } = startMcp(box);
  await nextTurn();
  const { env, cwd } = JSON.parse(await use('process'));
  expect([env.A, cwd]).toEqual(['dummy/else', box.workspace]);
  expect(Object.values(env)).not.toContain('dummy');
});

test('a workspace’s server never runs without consent to that very entry', async ({ box }) => {
  configureWorkspace(box, { s: stdioEntry(box) });
  const first = startMcp(box);
  expect([await first.nextTurn(), serverLog(box)]).toEqual([[], []]);
  await first.mcp.start('s', { remember: false });
  await first.nextTurn();
  expect(first.states()).toEqual(['s: ready']);

  const second = startMcp(box);
  await second.nextTurn();
  expect(second.states()).toEqual(['s: needsConsent']);
  await second.mcp.start('s');

  const third = startMcp(box);
  await third.nextTurn();
  expect(third.states()).toEqual(['s: ready']);
  configureWorkspace(box, { s: stdioEntry(box, { env: { CHANGED: '1' } }) });
  expect([await third.nextTurn(), third.states()]).toEqual([[], ['s: needsConsent']]);
});

test('a workspace cannot borrow the name of a user’s server', async ({ box }) => {
  configureUser(box, { s: stdioEntry(box) });
  configureWorkspace(box, { s: stdioEntry(box) });
  const { nextTurn, states } = startMcp(box);
  await nextTurn();
  expect([states(), serverLog(box)]).toEqual([['s: ready', 's-2: needsConsent'], ['started']]);
});

test('nothing runs in an untrusted workspace', async ({ box }) => {
  configureUser(box, { s: stdioEntry(box) });
  const { mcp, nextTurn } = startMcp(box);
  expect([await nextTurn(false), serverLog(box)]).toEqual([[], []]);
  await expect(mcp.start('s')).rejects.toThrow('untrusted');
  expect(await nextTurn(true)).not.toEqual([]);
  expect(await nextTurn(false)).toEqual([]);
});
