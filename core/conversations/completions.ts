import { posix } from 'node:path';
import { bareName, type Completion } from '../protocol/completions';
import type { Host } from '../workspace/host';
import { workspaceFiles } from '../workspace/search/files';
import { promptFiles } from './prompts';

const SHOWN = 12;
const FILES_KNOWN = 50_000;
const LIST_KEPT_MS = 5_000;

const SPECIAL: Completion[] = [
  { insert: '@problems', label: 'problems', detail: "The editor's errors and warnings", icon: 'warning' },
  { insert: '@diff', label: 'diff', detail: 'The uncommitted changes', icon: 'git-compare' },
];

/** Suggests files, folders and prompt files for a word in the composer. */
export class Completions {
  private listed: { at: number; paths: Promise<string[]> } | undefined;

  constructor(private readonly host: Host) {}

  async for(word: string): Promise<Completion[]> {
    const typed = bareName(word);
    if (word.startsWith('/')) {
      const names = [...(await promptFiles(this.host)).keys()].filter((name) => name.toLowerCase().includes(typed));
      return names.map((name) => ({ insert: `/${name}`, label: `/${name}`, detail: 'Prompt file', icon: 'note' }));
    }
    const matches = (await this.paths()).filter(
      (path) => path.toLowerCase().includes(typed) && !(typed.endsWith('/') && path.length === typed.length),
    );
    const nameFits = (path: string): number => Number(posix.basename(path).toLowerCase().startsWith(typed));
    matches.sort((a, b) => nameFits(b) - nameFits(a) || a.length - b.length);
    return [...SPECIAL.filter(({ label }) => label.startsWith(typed)), ...matches.slice(0, SHOWN).map(pathCompletion)];
  }

  /** One listing serves a burst of key presses. */
  private paths(): Promise<string[]> {
    if (!this.listed || Date.now() - this.listed.at > LIST_KEPT_MS)
      this.listed = { at: Date.now(), paths: this.list() };
    return this.listed.paths;
  }

  private async list(): Promise<string[]> {
    if (this.host.roots.length === 0) return [];
    const { paths } = await workspaceFiles(this.host, { limit: FILES_KNOWN }, AbortSignal.timeout(10_000));
    const folders = paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1)));
    return [...new Set([...folders, ...paths])];
  }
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
