// The workspace's paths, and what they say about a mention that names none of them.
import { posix } from 'node:path';
import { FILE_ENDINGS } from '../base/text';
import type { ConversationHost } from '../workspace/host';
import { workspaceFiles } from '../workspace/search/files';

const FILES_KNOWN = 50_000;
/** Characters added or removed. A wrong letter counts as two, and so do two that are swapped. */
const MOST_SLIPS = 2;
/** A shorter word is near too many names by chance. */
const SHORTEST_BARE_NAME = 6;
const SPELT_AS_PATH = new RegExp(String.raw`^(?:\.{1,2}|~)/|\w/$|\.(?:${FILE_ENDINGS})$`, 'i');
/** The scope of many packages, and the name of a folder in many projects. */
const TYPES_SCOPE = 'types/';

/** Folders, which end in "/", and files. */
export async function listPaths(host: ConversationHost): Promise<string[]> {
  if (host.roots.length === 0) return [];
  const { paths } = await workspaceFiles(host, { limit: FILES_KNOWN }, AbortSignal.timeout(10_000));
  const folders = paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1)));
  return [...new Set([...folders, ...paths])];
}

/** What to tell the user. Undefined if the word is more likely a package, a person or a decorator than a path. */
export function describeMissing(word: string, quoted: boolean, paths: string[]): string | undefined {
  const topFolder = word.slice(0, word.indexOf('/') + 1);
  const isPath = quoted || SPELT_AS_PATH.test(word) || (topFolder !== TYPES_SCOPE && paths.includes(topFolder));
  const typed = posix.normalize(word).toLowerCase();
  const near = isPath ? nearestPath(typed, paths) : misspeltFile(typed, paths);
  if (near) return `there is no such file or folder. Did you mean @${/\s/.test(near) ? `"${near}"` : near}?`;
  return isPath ? 'there is no such file or folder.' : undefined;
}

/** The right name in another folder or without its ending is a better guess than another name. */
function nearestPath(typed: string, paths: string[]): string | undefined {
  const name = posix.basename(typed);
  return (
    paths.find((path) => path.toLowerCase().replace(/\.\w+$/, '') === typed) ??
    closest(typed, paths, (path) => path, 1) ??
    closest(name, paths, posix.basename, 0) ??
    closest(typed, paths, (path) => path, MOST_SLIPS) ??
    closest(name, paths, posix.basename, MOST_SLIPS)
  );
}

function misspeltFile(typed: string, paths: string[]): string | undefined {
  if (typed.length < SHORTEST_BARE_NAME && !typed.includes('.')) return undefined;
  const files = paths.filter((path) => !path.endsWith('/'));
  return closest(typed, files, (path) => path, MOST_SLIPS);
}

function closest(typed: string, paths: string[], partOf: (path: string) => string, slips: number): string | undefined {
  const parts = paths.map((path) => partOf(path).toLowerCase());
  for (let allowed = 0; allowed <= slips; allowed++) {
    const index = parts.findIndex((part) => isWithin(allowed, typed, part));
    if (index >= 0) return paths[index];
  }
  return undefined;
}

/** It gives up at the first slip too many. A general diff takes seconds over a large workspace. */
function isWithin(slips: number, a: string, b: string): boolean {
  if (a === b) return true;
  if (slips === 0 || Math.abs(a.length - b.length) > slips) return false;
  let same = 0;
  while (a[same] === b[same]) same++;
  const [restOfA, restOfB] = [a.slice(same), b.slice(same)];
  return isWithin(slips - 1, restOfA.slice(1), restOfB) || isWithin(slips - 1, restOfA, restOfB.slice(1));
}
