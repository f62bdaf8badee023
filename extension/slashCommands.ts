import * as vscode from 'vscode';
import type { Completion } from '../core/protocol/completions';

/** Each runs `holdfast.<command>`. The user's prompt files are the agent's business. */
const BUILT_IN = [
  { name: '/new', command: 'newConversation', icon: 'add', detail: 'Start a new conversation' },
  { name: '/history', command: 'showHistory', icon: 'history', detail: 'Open an earlier conversation' },
  { name: '/compact', command: 'compact', icon: 'fold', detail: 'Summarise the conversation to make room' },
  { name: '/plan', command: 'togglePlanMode', icon: 'checklist', detail: 'Turn plan mode on or off' },
  { name: '/model', command: 'pickModel', icon: 'chip', detail: 'Pick a model' },
  { name: '/export', command: 'exportConversation', icon: 'export', detail: 'Export as Markdown' },
  { name: '/mcp', command: 'showMcpServers', icon: 'plug', detail: 'Show MCP servers' },
];

export function completeSlash(word: string): Completion[] {
  const matching = BUILT_IN.filter(({ name }) => name.startsWith(word.toLowerCase()));
  return matching.map(({ name, icon, detail }) => ({ insert: name, label: name, icon, detail }));
}

/** False if the text is not a built-in command, and so a message. */
export async function runSlash(text: string): Promise<boolean> {
  const found = BUILT_IN.find(({ name }) => name === text.trim().toLowerCase());
  if (found) await vscode.commands.executeCommand(`holdfast.${found.command}`);
  return found !== undefined;
}
