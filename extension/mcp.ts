import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { dataFolder } from '../core/journal/places';
import type { AgentApi } from '../core/protocol/agent';
import type { McpStatus } from '../core/protocol/mcp';
import type { Remote } from '../core/protocol/rpc';
import { plain } from './messages';

const STATES: Record<McpStatus['state'], string> = {
  needsConsent: '$(shield)',
  starting: '$(loading~spin)',
  ready: '$(check)',
  failed: '$(error)',
};

/** Lists the servers with their state. Picking one starts it again, or asks for consent. */
export async function showMcpServers(agent: Remote<AgentApi>, servers: McpStatus[]): Promise<void> {
  const items = servers.map((server) => ({
    label: `${STATES[server.state]} ${plain(server.name)}`,
    description: plain(server.target),
    detail: plain(server.detail),
    run: () => start(agent, server),
  }));
  const edit = { label: '$(edit) Edit your servers…', run: openUserConfig };
  await (
    await vscode.window.showQuickPick([...items, edit], {
      title: `Holdfast: MCP servers${vscode.workspace.isTrusted ? '' : ' (none runs in an untrusted workspace)'}`,
    })
  )?.run();
}

async function start(agent: Remote<AgentApi>, { name, state, target }: McpStatus): Promise<void> {
  const options = { modal: true, detail: `${name}: ${target}\n\nIt runs with your rights.` };
  const question = 'Start this MCP server from the workspace?';
  if (state === 'needsConsent' && !(await vscode.window.showWarningMessage(question, options, 'Allow'))) return;
  await agent('startMcpServer', { name });
}

async function openUserConfig(): Promise<void> {
  const file = join(dataFolder(), 'mcp.json');
  mkdirSync(dataFolder(), { recursive: true, mode: 0o700 });
  if (!existsSync(file)) writeFileSync(file, '{\n  "mcpServers": {}\n}\n', { mode: 0o600 });
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}
