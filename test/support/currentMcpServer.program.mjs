// An MCP server that speaks only the protocol of 2026-07-28, over stdio.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

serveStdio(
  () => {
    const server = new McpServer({ name: 'current', version: '1.0.0' });
    server.registerTool('greet', {}, () => ({ content: [{ type: 'text', text: 'Hello.' }] }));
    return server;
  },
  { legacy: 'reject' },
);
