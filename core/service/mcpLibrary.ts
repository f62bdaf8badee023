// MCP prompts as slash commands (`/server:prompt`), and resources as mentions (`@server:uri`).

import type { ContentBlock, Prompt } from '@modelcontextprotocol/client';
import { describeError } from '../base/errors';
import { clip } from '../base/text';
import type { Completion } from '../protocol/composer';
import type { Attachment } from '../session/types';
import type { McpServers } from '../tools/mcp/servers';
import { MAX_MENTION_CHARS, type Mentioned } from './mentions';

const PROMPT = /^\s*\/([^\s/:]+):(\S+)(?:\s+(.*))?$/s;
const RESOURCE = /(?<=^|[\s([])@([^\s:@"]+):([a-z][\w+.-]*:\S*[^\s,.;:!?)\]])/gi;

export function mayNameMcpServer(text: string): boolean {
  return PROMPT.test(text) || text.search(RESOURCE) >= 0;
}

export function mcpCompletions(mcp: McpServers, sign: '/' | '@'): Completion[] {
  return [...mcp.ready()].flatMap(([server, { library }]) =>
    sign === '/'
      ? library.prompts.map(({ name, description }) => ({
          insert: `/${server}:${name}`,
          label: `/${server}:${name}`,
          detail: description,
          icon: 'plug',
        }))
      : library.resources.map(({ name, uri }) => ({
          insert: `@${server}:${uri}`,
          label: name,
          detail: server,
          icon: 'plug',
        })),
  );
}

/** The prompt and the resources that a message names. A word that names no server stays a word. */
export async function fetchFromMcp(mcp: McpServers, text: string): Promise<Mentioned[]> {
  const [, promptServer, name, rest = ''] = PROMPT.exec(text) ?? [];
  const resources = [...text.matchAll(RESOURCE)];
  if (!name && resources.length === 0) return [];
  await mcp.settled(new AbortController().signal);
  const isServer = (server: string | undefined): server is string => mcp.statuses().some((one) => one.name === server);
  const reach = (server: string) => {
    const ready = mcp.ready().get(server);
    if (!ready) throw new Error(`the MCP server ${server} is not running`);
    return ready;
  };
  const fetchPrompt = (server: string): Promise<ContentBlock[]> => {
    const { connection, library } = reach(server);
    const prompt = library.prompts.find((one) => one.name === name);
    if (!prompt) throw new Error(`${server} has no such prompt`);
    return connection.prompt(prompt.name, argumentsFor(prompt, rest.trim()));
  };
  return Promise.all([
    ...(isServer(promptServer) ? [attach('prompt', `/${promptServer}:${name}`, () => fetchPrompt(promptServer))] : []),
    ...resources.flatMap(([label, server, uri = '']) =>
      isServer(server) ? attach('mention', label, () => reach(server).connection.resource(uri)) : [],
    ),
  ]);
}

/** The words go to the prompt's arguments in order, and the last argument takes all that are left. */
function argumentsFor({ arguments: wanted = [] }: Prompt, typed: string): Record<string, string> {
  const words = (typed.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/s, '$1'));
  const given = wanted.map(({ name, required }, index) => {
    const value = index === wanted.length - 1 ? words.slice(index).join(' ') : words[index];
    if (required && !value) throw new Error(`it needs ${wanted.map((one) => one.name).join(', ')} after its name`);
    return [name, wanted.length === 1 ? typed : value];
  });
  return Object.fromEntries(given.filter(([, value]) => value));
}

async function attach(
  kind: Attachment['kind'],
  label: string,
  fetch: () => Promise<ContentBlock[]>,
): Promise<Mentioned> {
  try {
    // That module loads the SDK, which a run without servers must not pay for.
    const { readContent } = await import('../tools/mcp/tools');
    const { text, images } = readContent(await fetch());
    return { kind, label, text: clip(text, MAX_MENTION_CHARS), images };
  } catch (error) {
    return { kind, label, text: '', problem: describeError(error) };
  }
}
