import type { Machine } from '../host';
import { searchLines } from './searchLines';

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
