// Where a repository keeps what it tells an agent: Holdfast's own places, and those of other agents.

import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isObject } from '../base/values';

const MAX_DEPTH = 4;

/** In the data folder. */
export const OWN_SETTINGS = 'config.json';

/** From a folder of the project. */
export const PLACES = {
  /** The first that holds any text counts, since these mostly repeat each other. */
  instructions: ['AGENTS.md', 'CLAUDE.md', '.github/copilot-instructions.md', '.cursorrules', '.clinerules'],
  moreInstructions: ['.claude/CLAUDE.md', 'CLAUDE.local.md'],
  /** `scope` is the field that limits a rule to some paths. Without it, only Claude Code's rules always hold. */
  rules: [
    { folder: '.claude/rules', scope: 'paths', holdsUnscoped: true },
    { folder: '.cursor/rules', scope: 'globs', holdsUnscoped: false },
    { folder: '.github/instructions', scope: 'applyTo', holdsUnscoped: false },
  ],
  skills: ['.agents/skills', '.claude/skills'],
  /** A later one hides an earlier. */
  commands: ['.github/prompts', '.cursor/commands', '.claude/commands', '.holdfast/prompts'],
  mcp: ['.mcp.json', '.vscode/mcp.json', '.cursor/mcp.json'],
  hooks: ['.holdfast/settings.json', '.claude/settings.json', '.claude/settings.local.json'],
};

interface Search {
  name: RegExp;
  /** A folder that has such a file is not searched further. */
  isWhole?: boolean;
  /** The search goes on without that folder. */
  onUnreadable(folder: string, error: unknown): void;
}

/** The files in a folder and the folders below it, in order. */
export function filesBelow(folder: string, search: Search, depth = MAX_DEPTH): string[] {
  if (depth === 0 || !existsSync(folder) || !statSync(folder).isDirectory()) return [];
  let names: string[] = [];
  try {
    names = readdirSync(folder).sort();
  } catch (error) {
    search.onUnreadable(folder, error);
  }
  const own = names.filter((each) => search.name.test(each)).map((each) => join(folder, each));
  if (search.isWhole && own.length > 0 && depth < MAX_DEPTH) return own;
  return [...own, ...names.flatMap((each) => filesBelow(join(folder, each), search, depth - 1))];
}

const FRONT_MATTER = /^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)/s;

export function withoutFrontMatter(text: string): string {
  return text.trimStart().replace(FRONT_MATTER, '');
}

/** Undefined if there is none. Other agents take `globs: *.ts` and `description: a: b`, which are not YAML. */
export async function frontMatterOf(text: string): Promise<Record<string, unknown> | undefined> {
  const found = FRONT_MATTER.exec(text.trimStart());
  if (!found) return undefined;
  const { parseDocument } = await import('yaml');
  const quoted = (found[1] ?? '').replace(
    /^([\w-]+: +|\s*- +)(\*.*|(?![|>'"[{]).*: .*)$/gm,
    (_, key, value) => key + JSON.stringify(value.trim()),
  );
  const document = parseDocument(quoted);
  const [mistake] = document.errors;
  if (mistake) throw new Error(`its front matter is not valid YAML (${mistake.message.replace(/:\n.*/s, '')})`);
  const fields: unknown = document.toJS();
  return isObject(fields) ? fields : {};
}

/** Settings as people write them, with comments and trailing commas. A mistake is named with its place. */
export async function parseSettings(text: string): Promise<unknown> {
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: import('jsonc-parser').ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [first] = errors;
  if (!first) return json;
  const lines = text.slice(0, first.offset).split(/\r\n?|\n/);
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw new Error(`${cause.toLowerCase()} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`);
}
