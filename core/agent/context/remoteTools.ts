// What the MCP servers add to a turn, and what the user is told when that is too much.

import { plural } from '../../base/text';
import type { Model } from '../../models/types';
import type { McpServers } from '../../tools/mcp/servers';
import type { Tool } from '../../tools/tool';
import { toolSpec, toolsFor } from '../../tools/toolbox';
import { type Scope, tellOnce } from '../turn';
import { estimateTokens, instructionsRoom } from './budget';

/** OpenAI and Copilot refuse a request with more. */
const MAX_TOOLS = 128;
const CROWDING_SHARE = 0.25;
const SWITCH_OFF = 'Switch some off in the list of MCP servers.';

export async function remoteTools(scope: Scope, model: Model, mcp: McpServers, signal: AbortSignal): Promise<Tool[]> {
  const offered = await mcp.tools(signal);
  const tools = offered.slice(0, MAX_TOOLS - toolsFor(model).length);
  if (tools.length < offered.length) {
    const left = plural(offered.length - tools.length, 'MCP tool');
    tellOnce(
      scope,
      `A request can hold ${MAX_TOOLS} tools, so the last ${left} in the alphabet are left out. ${SWITCH_OFF}`,
    );
  }
  const tokens = estimateTokens([], model.name, Buffer.byteLength(JSON.stringify(tools.map(toolSpec))));
  const window = model.limits.window.tokens;
  if (tokens > window * CROWDING_SHARE) {
    const share = `about ${Math.round((tokens / window) * 100)}% of the context window`;
    tellOnce(scope, `The definitions of ${plural(tools.length, 'MCP tool')} take ${share}. ${SWITCH_OFF}`);
  }
  return tools;
}

/** What the servers say about how to use their tools. */
export function serverNotes(model: Model, mcp: McpServers): string[] {
  const notes = [...mcp.ready()].flatMap(([name, { library }]) => (library.instructions ? { name, ...library } : []));
  const room = Math.floor(instructionsRoom(model) / 2 / notes.length);
  return notes.map(
    ({ name, instructions = '' }) =>
      `The MCP server ${name} says of its tools:\n${instructions.trim().slice(0, room).toWellFormed()}`,
  );
}
