// Suggestions in the composer.

/** One suggestion in the composer. `insert` replaces the word being typed, with its "@" or "/". */
export interface Completion {
  insert: string;
  label: string;
  detail?: string;
  /** A codicon's name. */
  icon: string;
}

/** What a word is matched by, in the agent and in the sidebar alike: no "@" or "/", no quotes, no capitals. */
export function bareName(word: string): string {
  return word.slice(1).replaceAll('"', '').toLowerCase();
}

// The built-in slash commands, for every host. The user's own are prompt files.

export const SLASH_COMMANDS = [
  { name: '/new', icon: 'add', detail: 'Start a new conversation, with any text as its first message' },
  { name: '/history', icon: 'history', detail: 'List the conversations, or search them' },
  { name: '/compact', icon: 'fold', detail: 'Summarise to make room; any text says what to keep' },
  { name: '/plan', icon: 'checklist', detail: 'Plan what follows; alone, turn plan mode on or off' },
  { name: '/model', icon: 'chip', detail: 'Pick a model' },
  { name: '/export', icon: 'export', detail: 'Export as Markdown' },
  { name: '/mcp', icon: 'plug', detail: 'Show MCP servers' },
  { name: '/undo', icon: 'discard', detail: 'Take back the latest turn that changed files' },
  { name: '/redo', icon: 'redo', detail: 'Take back the latest Undo' },
] as const;

export interface SlashCommand {
  name: (typeof SLASH_COMMANDS)[number]['name'];
  /** The text after the name. */
  rest: string;
}

/** Undefined if the text does not begin with a built-in command, and so is a message. */
export function findSlashCommand(text: string): SlashCommand | undefined {
  const [, word = '', rest = ''] = /^(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
  const command = SLASH_COMMANDS.find(({ name }) => name === word.toLowerCase());
  return command && { name: command.name, rest };
}
