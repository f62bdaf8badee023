import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifInReach } from '../../base/errors';
import { firstFew } from '../../base/text';
import { gitignoreRules, ignoredIn } from '../files/ignoreRules';
import { locate } from '../files/locate';
import { realPlaces, shownPath, slashed } from '../files/paths';
import type { Machine } from '../host';
import { type Reach, searchLines } from './searchLines';

const IGNORED_NAMED = 3;
/** Links mostly lie near the top, and looking must not cost as much as the search. */
const FOLDERS_LOOKED_IN = 500;

export interface FileList {
  /** As shown to the user and the model, in order of their names. */
  paths: string[];
  more: boolean;
  /** Some folders could not be opened. */
  unreadable: boolean;
}

/** The files in `folder`, or in every root, that no ignore file lists. */
export async function workspaceFiles(
  machine: Machine,
  { folder, glob, limit }: { folder?: string; glob?: string; limit: number },
  signal: AbortSignal,
): Promise<FileList> {
  const paths: string[] = [];
  const end = await searchLines(
    machine,
    { path: folder, glob },
    ['--files'],
    signal,
    (path) => paths.push(path) <= limit,
  );
  return { paths: paths.slice(0, limit), more: end === 'cut', unreadable: end === 'unreadable' };
}

/** What to add when a glob found nothing, if that is because it fits no file, or only ignored ones. */
export async function ignoredMatches(machine: Machine, reach: Reach, signal: AbortSignal): Promise<string> {
  const found: string[] = [];
  const look = (args: string[]): Promise<unknown> =>
    searchLines(machine, reach, ['--files', ...args], signal, (path) => found.push(path) < IGNORED_NAMED);
  if (reach.glob) await look([]);
  if (!reach.glob || found.length > 0) return '';
  await look(['--no-ignore']);
  if (found.length === 0) return '\n[No file fits the glob.]';
  return `\n[The glob matches only ignored files, such as ${found.join(', ')}. Give a file or its folder as path to reach it.]`;
}

/** ripgrep passes over links, which may lead anywhere. This names them, so that nothing is missing in silence. */
export async function linksLeftOut(machine: Machine, path: string | undefined): Promise<string> {
  const roots = await realPlaces(machine.roots);
  const isIgnored = ignoredIn(roots);
  const links: string[] = [];
  for (const top of path ? [(await locate(machine, path)).file] : roots) {
    const [folders, isListed] = [[top], gitignoreRules(top)];
    for (const folder of folders) {
      for (const entry of ifInReach(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
        const place = join(folder, entry.name);
        if (entry.isFile() || entry.name === '.git' || isIgnored(place, true) || isListed(`${slashed(top, place)}/`))
          continue;
        if (entry.isSymbolicLink()) links.push(shownPath(roots, place));
        else if (entry.isDirectory() && folders.length < FOLDERS_LOOKED_IN) folders.push(place);
      }
    }
  }
  return links.length > 0
    ? `\n[Links are left out. Give one as path to look in it: ${firstFew(links).join(', ')}]`
    : '';
}
