// Git as a short cut. A copy of the user's index names the blob of each clean file, and later tells which of those
// files were touched, several times as fast as looking at each. Snapshots are just as right without it, only slower.

import { copyFileSync, existsSync, statSync, utimesSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { newId } from '../../base/ids';
import { fieldsOf, git, type Repository } from './git';

/** A filter may change the bytes and keep the size. Every other conversion shows in the size. */
const UNFILTERED = ':(attr:!filter !ident !working-tree-encoding)';
/** An ordinary file that is merged, and that git has not been told to pass over. */
const PLAIN = /^H 100(?:644|755) (\w+) 0\t/;

/** `store` is an empty repository of our own, so that no setting of the user's can make git run a program. */
export interface FrozenIndex {
  store: string;
  top: string;
  file: string;
}

export function freezeIndex({ top, gitFolder, common }: Repository, store: string): FrozenIndex | undefined {
  const index = join(gitFolder, 'index');
  if (!existsSync(index) || existsSync(join(common, 'objects', 'info', 'alternates'))) return undefined;
  const file = join(store, `index-${newId()}`);
  const { atime, mtime } = statSync(index);
  copyFileSync(index, file);
  // Git trusts a file's time only if it is older than the index, so the copy must not be newer.
  utimesSync(file, atime, mtime);
  const attributes = join(common, 'info', 'attributes');
  if (existsSync(attributes)) copyFileSync(attributes, join(store, 'info', 'attributes'));
  return { store, top, file };
}

function ask({ store, top, file }: FrozenIndex, args: string[], signal?: AbortSignal): Promise<string[]> {
  const env = { GIT_DIR: store, GIT_WORK_TREE: top, GIT_INDEX_FILE: file };
  return git(args, { cwd: top, env, signal }).then(fieldsOf);
}

function absolute({ top }: FrozenIndex, path: string): string {
  return top + sep + (sep === '/' ? path : path.replaceAll('/', sep));
}

/** By folder, the names of the files that are no longer as the index knew them. */
export async function touchedFiles(index: FrozenIndex, signal?: AbortSignal): Promise<Map<string, Set<string>>> {
  const touched = new Map<string, Set<string>>();
  for (const path of await ask(index, ['diff-files', '-z', '--name-only', '--ignore-submodules'], signal)) {
    const file = absolute(index, path);
    touched.set(dirname(file), (touched.get(dirname(file)) ?? new Set<string>()).add(basename(file)));
  }
  return touched;
}

/** By absolute path, the blob that the index has for each plain file. */
export async function listBlobs(index: FrozenIndex, signal?: AbortSignal): Promise<Map<string, string>> {
  const blobs = new Map<string, string>();
  for (const line of await ask(index, ['ls-files', '-z', '--stage', '-v', '--', UNFILTERED], signal)) {
    const [head, id] = PLAIN.exec(line) ?? [];
    if (head && id) blobs.set(absolute(index, line.slice(head.length)), id);
  }
  return blobs;
}

/** In the order of `ids`. A blob that is missing, as in a partial clone, has NaN. */
export async function blobSizes({ store }: FrozenIndex, objects: string, ids: string[], signal?: AbortSignal) {
  const options = { env: { GIT_DIR: store, GIT_OBJECT_DIRECTORY: objects }, input: `${ids.join('\n')}\n`, signal };
  return String(await git(['cat-file', '--buffer', '--batch-check=%(objectsize)'], options))
    .split('\n')
    .map(Number);
}
