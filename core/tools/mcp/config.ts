// Which servers the user and the workspace have configured. A mistake is a value here, so it spoils only its own entry.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { describeError } from '../../base/errors';
import { isObject } from '../../base/values';
import type { McpStatus } from '../../protocol/setUp';
import { hashOf, readContents } from '../../workspace/files/contents';
import type { Workspace } from '../../workspace/files/paths';
import type { Machine } from '../../workspace/host';
import { PLACES, parseSettings } from '../../workspace/projectFiles';
import { describeTarget, type Launch, launchOf, parseEntry } from './launch';

/** `mcpServers` are the host's own. */
export type Configured = Workspace & Pick<Machine, 'network'> & { mcpServers?: Record<string, unknown> };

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

/** The user's come first. A server that a folder sets up for several editors counts once. */
export async function readConfig({ home, roots, mcpServers = {} }: Configured): Promise<ServerConfig[]> {
  const ofUser: Source = { file: join(home, 'mcp.json'), origin: 'user', folder: roots[0] ?? homedir() };
  const own = readSource(ofUser);
  const ofHost = Object.entries(mcpServers).map(([name, entry]) =>
    readEntry({ ...ofUser, file: "the editor's settings" }, name, entry),
  );
  const ofRoots = roots.map(async (folder) => {
    const all = await Promise.all(
      PLACES.mcp.map((name) => readSource({ file: join(folder, name), origin: 'workspace', folder })),
    );
    return all.flat().filter((config, at, list) => list.findIndex(({ name }) => name === config.name) === at);
  });
  return withUniqueNames((await Promise.all([own, ofHost, ...ofRoots])).flat());
}

async function readSource(source: Source): Promise<ServerConfig[]> {
  const { file, origin } = source;
  if (!existsSync(file)) return [];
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
  const json = await parseSettings(text);
  if (isObject(json) && Object.keys(json).length === 0) return {};
  if (isObject(json) && isObject(json.mcpServers)) return json.mcpServers;
  // As VS Code has it.
  if (isObject(json) && isObject(json.servers)) return json.servers;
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
