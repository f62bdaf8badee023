// The built-in slash commands, for both hosts. The user's own are prompt files.
import type { Intent } from './intents';
import type { SidebarCommand } from './sidebar';

/** One with an `intent` works in every host. One with an `editorCommand` runs `holdfast.<editorCommand>`. */
type SlashCommand = { name: string; icon: string; detail: string } & (
  | { intent: Intent }
  | { editorCommand: SidebarCommand }
);

export const SLASH_COMMANDS: SlashCommand[] = [
  { name: '/new', editorCommand: 'newConversation', icon: 'add', detail: 'Start a new conversation' },
  { name: '/history', editorCommand: 'showHistory', icon: 'history', detail: 'List the conversations' },
  { name: '/compact', intent: { type: 'compact' }, icon: 'fold', detail: 'Summarise the conversation to make room' },
  { name: '/plan', editorCommand: 'togglePlanMode', icon: 'checklist', detail: 'Turn plan mode on or off' },
  { name: '/model', editorCommand: 'pickModel', icon: 'chip', detail: 'Pick a model' },
  { name: '/export', editorCommand: 'exportConversation', icon: 'export', detail: 'Export as Markdown' },
  { name: '/mcp', editorCommand: 'showMcpServers', icon: 'plug', detail: 'Show MCP servers' },
];

/** Undefined if the text is not a built-in command, and so a message. */
export function findSlashCommand(text: string): SlashCommand | undefined {
  return SLASH_COMMANDS.find(({ name }) => name === text.trim().toLowerCase());
}
