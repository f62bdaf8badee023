import type { Machine } from '../host';
import { type Reach, searchLines } from './searchLines';

const IGNORED_NAMED = 3;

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

/** What to add when a glob found nothing, if that is only because .gitignore or the like lists its files. */
export async function ignoredMatches(machine: Machine, reach: Reach, signal: AbortSignal): Promise<string> {
  const found: string[] = [];
  const look = (args: string[]): Promise<unknown> =>
    searchLines(machine, reach, ['--files', ...args], signal, (path) => found.push(path) < IGNORED_NAMED);
  if (reach.glob) await look([]);
  if (!reach.glob || found.length > 0) return '';
  await look(['--no-ignore']);
  if (found.length === 0) return '';
  return `\n[The glob matches only ignored files, such as ${found.join(', ')}. Give a file or its folder as path to reach it.]`;
}
