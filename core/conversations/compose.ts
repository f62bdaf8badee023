// From what the user typed to a message: prompt files and @ mentions become attachments.
import { existsSync, statSync } from 'node:fs';
import { describeError } from '../base/errors';
import { newId } from '../base/ids';
import type { Intent } from '../protocol/intents';
import type { Attachment, UserMessage } from '../session/types';
import { describeDiagnostics } from '../tools/getDiagnostics';
import { readPage } from '../tools/readFile';
import { absolutePath } from '../workspace/files/paths';
import type { Host } from '../workspace/host';
import { expandPrompt } from './prompts';

const ROOM = 40_000;
const FILES_LISTED = 200;
const MENTION = /(?<=^|[\s(])@(?:"([^"\n]+)"|([^\s"]+))/g;

export type Typed = Omit<Extract<Intent, { type: 'send' }>, 'type' | 'replaces'>;

export async function composeMessage(host: Host, { text, images, attachments = [] }: Typed): Promise<UserMessage> {
  const prompt = await expandPrompt(host, text);
  const names = [...`${text}\n${prompt?.text ?? ''}`.matchAll(MENTION)].map(
    ([, quoted, bare]) => quoted ?? bare?.replace(/[,.;:!?)]+$/, ''),
  );
  const mentioned = await Promise.all([...new Set(names)].map((name) => (name ? mention(host, name) : [])));
  const all = [...(prompt ? [prompt] : []), ...attachments, ...mentioned.flat()];
  return {
    kind: 'user',
    id: newId(),
    text,
    images: images?.length ? images : undefined,
    attachments: all.length ? all : undefined,
  };
}

async function mention(host: Host, name: string): Promise<Attachment[]> {
  try {
    const content = await contentOf(host, name);
    return content ? [{ label: `@${name}`, text: content.text, saw: content.saw }] : [];
  } catch (error) {
    return [{ label: `@${name} (not attached: ${describeError(error)})`, text: '' }];
  }
}

/** Undefined for a word that names nothing, such as "@types/node". */
async function contentOf(host: Host, name: string): Promise<Omit<Attachment, 'label'> | undefined> {
  if (name === 'problems') return describeDiagnostics(host, undefined);
  if (name === 'diff') return { text: await (await import('./gitDiff')).gitDiff(host, ROOM) };
  const file = host.roots.length > 0 ? absolutePath(host.roots, name) : '';
  if (!existsSync(file)) return undefined;
  if (!statSync(file).isDirectory()) return readPage(host, { path: name }, ROOM);
  const { workspaceFiles } = await import('../workspace/search/files');
  const { paths, more } = await workspaceFiles(
    host,
    { folder: name, limit: FILES_LISTED },
    AbortSignal.timeout(10_000),
  );
  return { text: [...paths, ...(more ? ['[and more]'] : [])].join('\n') };
}
