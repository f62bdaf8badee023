import { posix } from 'node:path';
import { bareName, type Completion, SLASH_COMMANDS } from '../protocol/composer';
import type { McpServers } from '../tools/mcp/servers';
import type { ConversationHost } from '../workspace/host';
import { listPaths } from './knownPaths';
import { mcpCompletions } from './mcpLibrary';
import { promptFiles } from './prompts';

const SHOWN = 12;
const LIST_KEPT_MS = 5_000;

const SPECIAL: Completion[] = [
  { insert: '@problems', label: 'problems', detail: "The editor's errors and warnings", icon: 'warning' },
  { insert: '@diff', label: 'diff', detail: 'The uncommitted changes', icon: 'git-compare' },
];

/** Suggests files, folders and slash commands for a word in the composer. */
export class Completions {
  private listed: { at: number; paths: Promise<string[]> } | undefined;

  constructor(private readonly mcp: McpServers) {}

  async for(host: ConversationHost, word: string): Promise<Completion[]> {
    const typed = bareName(word);
    const sign = word.startsWith('/') ? '/' : '@';
    const ofServers = mcpCompletions(this.mcp, sign)
      .filter(({ insert, label }) => `${insert} ${label}`.toLowerCase().includes(typed))
      .slice(0, SHOWN);
    if (sign === '/') return [...(await slashCompletions(host, typed)), ...ofServers];
    const matches = (await this.paths(host)).filter(
      (path) => path.toLowerCase().includes(typed) && !(typed.endsWith('/') && path.length === typed.length),
    );
    const nameFits = (path: string): number => Number(posix.basename(path).toLowerCase().startsWith(typed));
    matches.sort((a, b) => nameFits(b) - nameFits(a) || a.length - b.length);
    return [
      ...SPECIAL.filter(({ label }) => label.startsWith(typed)),
      ...matches.slice(0, SHOWN).map(pathCompletion),
      ...ofServers,
    ];
  }

  /** One listing serves a burst of key presses. */
  private paths(host: ConversationHost): Promise<string[]> {
    if (!this.listed || Date.now() - this.listed.at > LIST_KEPT_MS)
      this.listed = { at: Date.now(), paths: listPaths(host) };
    return this.listed.paths;
  }
}

async function slashCompletions(host: ConversationHost, typed: string): Promise<Completion[]> {
  const builtIn = SLASH_COMMANDS.filter(({ name }) => name.startsWith(`/${typed}`));
  const prompts = [...(await promptFiles(host))]
    .filter(([name]) => name.toLowerCase().includes(typed))
    .map(([name, { description }]) => ({
      name: `/${name}`,
      detail: description ?? 'Prompt file',
      icon: description ? 'book' : 'note',
    }));
  return [...builtIn, ...prompts].map(({ name, detail, icon }) => ({ insert: name, label: name, detail, icon }));
}

function pathCompletion(path: string): Completion {
  const folder = posix.dirname(path);
  return {
    insert: /\s/.test(path) ? `@"${path}"` : `@${path}`,
    label: posix.basename(path),
    detail: folder === '.' ? undefined : folder,
    icon: path.endsWith('/') ? 'folder' : 'file',
  };
}
