// Finds the @ mentions in a text, and reads what they name.

import { existsSync, statSync } from 'node:fs';
import { attempting, describeError } from '../base/errors';
import type { Attachment, Image } from '../session/types';
import { describeDiagnostics } from '../tools/getDiagnostics';
import { readPage } from '../tools/readFile';
import { absolutePath } from '../workspace/files/paths';
import type { ConversationHost } from '../workspace/host';
import { workspaceFiles } from '../workspace/search/files';
import { describeMissing, listPaths } from './knownPaths';

export const MAX_MENTION_CHARS = 40_000;
const FILES_LISTED = 200;
const LINES_AROUND = 20;

const MENTION = /(?<=^|[\s([])@(?:"([^"\n]+)"(\S*)|([^\s"]+))/g;
/** What a sentence puts after a name: a possessive, and punctuation. */
const AFTER_NAME = /(?:['’]s)?[,.;:!?)\]'’]{0,8}$/;
/** `:2`, `:2-5`, `:2:7` (with a column), `#L2` or `#L2-L5`. */
const LINES = /(?::|#L)(\d+)(?::\d+|[-–]L?(\d+))?$/;

interface Mention {
  label: string;
  path: string;
  quoted: boolean;
  page?: { offset: number; limit: number };
}

export type Mentioned = Attachment & { images?: Image[] };
type Content = Pick<Mentioned, 'text' | 'fileSeen' | 'problem' | 'images'>;

export async function attachMentions(host: ConversationHost, text: string): Promise<Mentioned[]> {
  const found = [...text.matchAll(MENTION)].map(([, quoted, after = '', bare = '']) =>
    quoted ? quotedMention(quoted, after) : bareMention(host, bare),
  );
  const mentions = new Map(found.filter(({ path }) => path).map((mention) => [mention.label, mention]));
  let listing: Promise<string[]> | undefined;

  /** Undefined for a word that was not meant as a path, such as "@types/node". */
  async function missing({ path, quoted }: Mention): Promise<Content | undefined> {
    listing ??= listPaths(host);
    const problem = describeMissing(path, quoted, await listing);
    return problem ? { text: '', problem } : undefined;
  }

  async function attach(mention: Mention): Promise<Mentioned[]> {
    const { label } = mention;
    try {
      const content = (await contentOf(host, mention)) ?? (await missing(mention));
      if (!content) return [];
      const { text, problem, fileSeen, images } = content;
      return [{ kind: 'mention', label, text, problem, fileSeen, images }];
    } catch (error) {
      return [{ kind: 'mention', label, text: '', problem: describeError(error) }];
    }
  }

  return (await Promise.all([...mentions.values()].map(attach))).flat();
}

function quotedMention(path: string, after: string): Mention {
  const lines = LINES.exec(after.replace(AFTER_NAME, ''));
  return { label: `@${path}${lines?.[0] ?? ''}`, path, quoted: true, page: pageOf(lines) };
}

function bareMention(host: ConversationHost, word: string): Mention {
  const name = word.replace(AFTER_NAME, '');
  // A file's own name may end like a line number or a sentence. Dots alone are punctuation, not a folder.
  const literal = [word, name].find((path) => /\w/.test(path) && exists(host, path));
  if (literal) return { label: `@${literal}`, path: literal, quoted: false };
  const lines = LINES.exec(name);
  return { label: `@${name}`, path: name.slice(0, lines?.index), quoted: false, page: pageOf(lines) };
}

/** A range is attached as it is. One line says little alone, so it comes with those around it. */
function pageOf(lines: RegExpExecArray | null): Mention['page'] {
  if (!lines) return undefined;
  const [from, to] = [Number(lines[1]), Number(lines[2] ?? lines[1])];
  const margin = lines[2] ? 0 : LINES_AROUND;
  const offset = Math.max(1, Math.min(from, to) - margin);
  return { offset, limit: Math.max(from, to, 1) + margin - offset + 1 };
}

function exists({ roots }: ConversationHost, path: string): boolean {
  return roots.length > 0 && existsSync(absolutePath(roots, path));
}

/** Undefined if nothing has that name. */
async function contentOf(host: ConversationHost, { path, page }: Mention): Promise<Content | undefined> {
  if (path === 'problems') return describeDiagnostics(host, undefined);
  if (path === 'diff') return { text: await (await import('./gitDiff')).gitDiff(host, MAX_MENTION_CHARS) };
  if (!exists(host, path)) return undefined;
  if (!statSync(absolutePath(host.roots, path)).isDirectory()) {
    return attempting(`read ${path}`, () => readPage(host, { path, ...page }, MAX_MENTION_CHARS));
  }
  const signal = AbortSignal.timeout(10_000);
  const { paths, more } = await workspaceFiles(host, { folder: path, limit: FILES_LISTED }, signal);
  return { text: [...paths, ...(more ? ['[and more]'] : [])].join('\n') };
}
