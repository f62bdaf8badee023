import { notice } from '../../service/events';
import { McpServers } from '../../tools/mcp/servers';
import type { ConversationHost } from '../../workspace/host';
import type { RunOptions } from './options';
import type { Output } from './output';
import { confirm } from './terminal';

/** Servers whose failures are each reported once. */
export function commandMcp(host: ConversationHost, output: Output): McpServers {
  const reported = new Set<string>();
  return new McpServers(host, (servers) => {
    for (const { name, state, detail } of servers) {
      const text = `MCP server ${name}: ${detail}`;
      if (state === 'failed' && !reported.has(text)) notice('warning', text).forEach(output);
      if (state === 'failed') reported.add(text);
    }
  });
}

/** `--approve all` is about the model's calls. It is no consent to what a cloned folder wants started. */
export async function askMcpConsent(mcp: McpServers, { allowMcp }: RunOptions, output: Output): Promise<void> {
  await mcp.refresh({ trusted: true });
  for (const { name, target } of mcp.statuses().filter(({ state }) => state === 'needsConsent')) {
    const allowed =
      allowMcp || (await confirm(`This folder wants to start the MCP server ${name}: ${target}\nAllow it?`));
    if (allowed) await mcp.start(name, { remember: !allowMcp });
    else notice('warning', `The folder's MCP server ${name} was not started. See --allow-mcp.`).forEach(output);
  }
}
