// What the sidebar's page of MCP servers asks of the editor.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { dataFolder } from '../core/journal/places';
import type { McpStatus } from '../core/protocol/mcp';
import type { Holdfast } from './holdfast';
import { confirm } from './messages';

/** Starts a server again. One of the workspace's needs the user's consent first. */
export async function startMcpServer(holdfast: Holdfast, name: string): Promise<void> {
  const status = (): McpStatus | undefined => holdfast.mcp.find((server) => server.name === name);
  const shown = status();
  if (!shown || shown.state === 'starting') return;
  if (shown.state === 'needsConsent') {
    const detail = `${name}: ${shown.target}\n\nIt runs with your rights.`;
    if (!(await confirm('Start this MCP server from the workspace?', detail, 'Allow'))) return;
    if (status()?.target !== shown.target) throw new Error(`The MCP server "${name}" changed, so it was not started.`);
  }
  await holdfast.agent.request('startMcpServer', { name });
}

export async function openMcpConfig(): Promise<void> {
  const file = join(dataFolder(), 'mcp.json');
  mkdirSync(dataFolder(), { recursive: true, mode: 0o700 });
  if (!existsSync(file)) writeFileSync(file, '{\n  "mcpServers": {}\n}\n', { mode: 0o600 });
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}
