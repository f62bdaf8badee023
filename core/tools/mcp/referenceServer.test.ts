// Whole turns against the protocol's own reference server.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { configureUser, startMcp, stdioEntry } from '../../../test/support/mcpServer';
import { call, DONE, inOrder } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { Completions } from '../../service/completions';
import { offerTools } from './tools';

const REFERENCE = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');
const CURRENT = fileURLToPath(new URL('../../../test/support/currentMcpServer.program.mjs', import.meta.url));

async function start(box, { program = REFERENCE, ...entry } = {}, network?) {
  configureUser(box, { ref: { command: process.execPath, args: [program], ...entry } });
  const user = startMcp(box, undefined, network);
  await user.nextTurn();
  return user;
}

test('a server that speaks only the current protocol works', async ({ box }) => {
  expect(await (await start(box, { program: CURRENT })).use('greet')).toBe('Hello.');
});

test("a result's image and the server's instructions reach the model", async ({ box }) => {
  const turns = await box.serve(inOrder([call('mcp__ref__get-tiny-image', {})]));
  await startAgent(box, { mcp: (await start(box)).mcp }).send();
  expect(turns[0].messages[0].content).toContain('The MCP server ref says of its tools:');
  expect(turns[1].messages.at(-1).content.at(-1).image_url.url).toMatch(/^data:image\/png;base64,iVBOR/);
});

test('progress keeps a long call alive, and is shown', async ({ box }) => {
  const { use, reported } = await start(box, { timeout: 2 });
  expect(await use('trigger-long-running-operation', { duration: 3, steps: 10 })).toContain('completed');
  expect(reported).toContain('5 of 10\n');
});

test('a program gets the proxy, the display and the temporary folder, and no other variable', async ({ box }) => {
  const given = { HTTPS_PROXY: 'http://127.0.0.1:9', DISPLAY: ':9', TMPDIR: box.root };
  for (const [name, value] of Object.entries({ ...given, PRIVATE: 'x' })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const env = JSON.parse(await (await start(box)).use('get-env'));
  expect([env, env.PRIVATE]).toMatchObject([given, undefined]);
});

test("a program gets the editor's proxy setting", async ({ box }) => {
  const env = JSON.parse(
    await (await start(box, undefined, { proxy: 'http://127.0.0.1:9', noProxy: ['a', 'b'] })).use('get-env'),
  );
  expect(env).toMatchObject({ HTTPS_PROXY: 'http://127.0.0.1:9', no_proxy: 'a,b' });
});

test('prompts are slash commands, and resources are mentions', async ({ box }) => {
  const turns = await box.serve(() => DONE);
  const { mcp } = await start(box);
  const user = startAgent(box, { mcp });
  const complete = async (word) => (await new Completions(mcp).for(user.conversation.host, word))[0].insert;

  await user.send(`${await complete('/args')} "New York" NY`);
  expect(turns[0].told).toContain('weather in New York, NY');
  await user.send(`Read ${await complete('@architecture')}.`);
  expect(turns[1].told).toMatch(/<attachment name="@ref:demo:.*# Everything Server/s);
  await user.send('/ref:args-prompt @ref:demo://nothing @other:demo://x');
  await user.send('/ref:args-prompt');
  expect(turns[2].told.match(/Not attached/g)).toHaveLength(1);
  expect(turns[3].told).toContain('Not attached: it needs city, state');
});

test('a resource that a prompt file repeats is not taken for a missing file', async ({ box }) => {
  box.write('.holdfast/prompts/explain.md', 'Explain $ARGUMENTS');
  const turns = await box.serve(() => DONE);
  const user = startAgent(box, { mcp: (await start(box)).mcp });
  await user.send('/explain @ref:demo://resource/static/document/architecture.md');
  expect(turns[0].told).toContain('# Everything Server');
  expect(turns[0].told).not.toContain('Not attached');
});

test('a tool or a server that is switched off stays off after a restart', async ({ box }) => {
  const { mcp, tools } = await start(box);
  const offersEcho = (offered) => offered.some(({ name }) => name === 'mcp__ref__echo');
  expect(offersEcho(await tools())).toBe(true);
  await mcp.setSwitch({ name: 'ref', tool: 'echo', on: false });
  expect(offersEcho(await startMcp(box).nextTurn())).toBe(false);

  await mcp.setSwitch({ name: 'ref', on: false });
  const restarted = startMcp(box);
  expect([await restarted.nextTurn(), restarted.states(), await tools()]).toEqual([[], ['ref: off'], []]);
  await mcp.setSwitch({ name: 'ref', on: true });
  expect(await tools()).not.toEqual([]);
});

test('too many tools are cut to 128, and named once as what crowds the window', async ({ box }) => {
  const listed = Array.from({ length: 130 }, (_, n) => ({ name: `t${n}`, inputSchema: { type: 'object' } }));
  const servers = [listed.slice(0, 65), listed.slice(65)].map((half) =>
    stdioEntry(box, { env: { TOOLS: JSON.stringify(half) } }),
  );
  configureUser(box, { a: servers[0], b: servers[1] });
  const turns = await box.serve(() => DONE);
  const user = startAgent(box, { mcp: startMcp(box).mcp, config: { contextLength: 12_000 } });
  await user.send();
  await user.send();
  expect(turns[0].body.tools).toHaveLength(128);
  expect(user.notes()).toEqual([
    expect.stringContaining('left out'),
    expect.stringMatching(/MCP tools take about \d+%/),
  ]);
});

test('a tuple and an odd name are respelt for the model, and the server gets its own name', async () => {
  const properties = { $filter: { type: 'string' }, at: { type: 'array', items: [{ type: 'number' }] } };
  const sent = vi.fn(async () => ({ content: [{ type: 'text', text: 'One.' }], structuredContent: { id: 7 } }));
  const tool = offerTools(
    's',
    [{ name: 't', inputSchema: { type: 'object', properties, required: ['$filter'] } }],
    sent,
  ).tools.get('t');
  expect(tool.parameters).toMatchObject({
    required: ['_filter'],
    properties: { at: { prefixItems: [{}], items: {} } },
  });
  expect(tool.schema().safeParse({ _filter: 'x', at: ['y'] }).success).toBe(false);
  const plan = await tool.plan(tool.schema().parse({ _filter: 'x' }), {
    signal: new AbortController().signal,
    maxChars: 999,
    sandbox: {},
  });
  expect((await plan.run()).result.text).toBe('One.\n{"id":7}');
  expect(sent.mock.calls[0][1]).toEqual({ $filter: 'x' });
});
