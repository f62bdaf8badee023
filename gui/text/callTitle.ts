/** How a card names its call. */
export interface CallTitle {
  verb: string;
  /** What the call is about, besides its path. */
  subject?: string;
  /** The tool has no card of its own, so its arguments are listed. */
  generic?: boolean;
  /** It only looks, so once it is done one line says enough. */
  compact?: boolean;
}

export function callTitle(name: string, args: Record<string, unknown>): CallTitle {
  switch (name) {
    case 'read_file':
      return { verb: 'Read', compact: true };
    case 'write_file':
      return { verb: 'Write' };
    case 'continue_file':
      return { verb: 'Resume' };
    case 'edit_file':
      return { verb: 'Edit' };
    case 'run_command':
      return args.cwd ? { verb: 'Run in', subject: asWord(args.cwd) } : { verb: 'Run' };
    case 'list_files':
      return { verb: args.path || args.glob ? 'List' : 'List files', subject: asWord(args.glob), compact: true };
    case 'search_files':
      return { verb: 'Search', subject: asWord(args.pattern), compact: true };
    case 'get_diagnostics':
      return { verb: args.path ? 'Problems in' : 'Problems', compact: true };
    case 'command_output':
      return { verb: args.stop ? 'End command' : 'Output of command', subject: asWord(args.id) };
    default:
      // An MCP tool is named mcp__server__tool.
      return {
        verb:
          name
            .replace(/^mcp__/, '')
            .replaceAll('__', ' · ')
            .replaceAll('_', ' ') || 'Tool call',
        generic: true,
      };
  }
}

function asWord(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}
