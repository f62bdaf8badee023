// A real MCP server, built on the SDK, with a tool for each way of behaving.
// `node mcpServer.program.mjs` speaks over stdio. With `--http` it prints its loopback address and wants a token.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';

const has = (flag) => process.argv.includes(flag);
const say = (text) => ({ content: [{ type: 'text', text }] });
const log = (line) => process.env.LOG && appendFileSync(process.env.LOG, `${line}\n`);

function build() {
  const server = new McpServer({ name: 'example', version: '1.0.0' });
  const tool = (name, inputSchema, run) =>
    server.registerTool(name, { inputSchema, annotations: { readOnlyHint: true } }, run);

  tool('add', { a: z.number(), b: z.number() }, ({ a, b }) => {
    log('added');
    return say(`${a + b}`);
  });
  tool('reply', { result: z.any() }, ({ result }) => result);
  tool('process', {}, () => say(JSON.stringify({ pid: process.pid, cwd: process.cwd(), env: process.env })));
  tool('grow', {}, () => {
    tool('grown', {}, () => say('new'));
    return say('grew');
  });
  tool('hang', {}, (_, { signal }) => {
    log('hanging');
    signal.addEventListener('abort', () => log('canceled'));
    return new Promise(() => {});
  });
  tool('die', {}, () => {
    const noise = 'noise\n'.repeat(50_000);
    setTimeout(() => process.stderr.write(`${noise}out of cheese`, () => process.exit(1)), 50);
    return new Promise(() => {});
  });
  if (has('--await-file')) {
    tool('await_file', { file: z.string() }, async ({ file }) => {
      log('waiting');
      while (!existsSync(file)) await sleep(20);
      return say('It is there.');
    });
  }
  if (process.env.TOOLS) listOneAPage(server, JSON.parse(process.env.TOOLS));
  return server;
}

function listOneAPage({ server }, tools) {
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const at = Number(params?.cursor ?? 0);
    return { tools: [tools[at]], nextCursor: at + 1 < tools.length ? `${at + 1}` : undefined };
  });
}

function serveHttp() {
  const sessions = new Map();
  const http = createServer(async (request, response) => {
    const { authorization, 'mcp-session-id': session } = request.headers;
    if (authorization !== 'Bearer dummy-token') return response.writeHead(401).end(`Refused ${authorization}`);
    let transport = sessions.get(session);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      await build().connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  http.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
}

log('started');
if (has('--linger')) setInterval(() => {}, 1_000);
if (has('--http')) serveHttp();
else await build().connect(new StdioServerTransport());
