// Which servers the user and the workspace have configured. A mistake is a value here, so it spoils only its own entry.

import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { ParseError } from 'jsonc-parser';
import { describeError } from '../../base/errors';
import { isObject } from '../../base/values';
import type { McpStatus } from '../../protocol/setUp';
import { hashOf, readContents } from '../../workspace/files/contents';
import type { Workspace } from '../../workspace/files/paths';
import { describeTarget, type Launch, launchOf, parseEntry } from './launch';

interface Source {
  file: string;
  origin: McpStatus['origin'];
  folder: string;
}

export type ServerConfig = Pick<McpStatus, 'name' | 'origin' | 'target'> & {
  /** Of the entry and the file that holds it. Consent is given to this, never to a name. */
  hash: string;
  file: string;
} & ({ launch: Launch } | { mistake: string });

/** The user's comes first. */
function mcpConfigFiles({ home, roots }: Workspace): string[] {
  return [join(home, 'mcp.json'), ...roots.map((root) => join(root, '.mcp.json'))];
}

export async function readConfig(workspace: Workspace): Promise<ServerConfig[]> {
  const sources = mcpConfigFiles(workspace).map(
    (file, index): Source =>
      index === 0
        ? { file, origin: 'user', folder: workspace.roots[0] ?? homedir() }
        : { file, origin: 'workspace', folder: dirname(file) },
  );
  return withUniqueNames((await Promise.all(sources.map(readSource))).flat());
}

async function readSource(source: Source): Promise<ServerConfig[]> {
  const { file, origin } = source;
  try {
    const text = (await readContents(file, 'utf-8'))?.text.replace(/^\ufeff/, '');
    const entries = text ? Object.entries(await parseServers(text)) : [];
    return entries
      .filter(([, entry]) => !(isObject(entry) && entry.disabled === true))
      .map(([name, entry]) => readEntry(source, name, entry));
  } catch (error) {
    const mistake = `Cannot read ${file}: ${describeError(error)}.`;
    return [{ name: basename(file), origin, file, target: file, hash: hashOf(file), mistake }];
  }
}

async function parseServers(text: string): Promise<Record<string, unknown>> {
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [first] = errors;
  if (first) {
    const lines = text.slice(0, first.offset).split(/\r\n?|\n/);
    const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    throw new Error(`${cause.toLowerCase()} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`);
  }
  if (isObject(json) && Object.keys(json).length === 0) return {};
  if (isObject(json) && isObject(json.mcpServers)) return json.mcpServers;
  throw new Error('it needs an object named "mcpServers" at the top');
}

function readEntry({ file, origin, folder }: Source, name: string, value: unknown): ServerConfig {
  const identity = { name, origin, file, hash: hashOf(JSON.stringify([file, name, value])) };
  try {
    const entry = parseEntry(value);
    return { ...identity, target: describeTarget(entry), launch: launchOf(entry, folder) };
  } catch (error) {
    return { ...identity, target: file, mistake: `Cannot use "${name}" in ${file}: ${describeError(error)}.` };
  }
}

/** The first to use a name keeps it, so a workspace cannot take the place of one of the user's servers. */
function withUniqueNames(configs: ServerConfig[]): ServerConfig[] {
  const taken = new Set<string>();
  return configs.map((config) => {
    let { name } = config;
    for (let number = 2; taken.has(name); number++) name = `${config.name}-${number}`;
    taken.add(name);
    return { ...config, name };
  });
}
