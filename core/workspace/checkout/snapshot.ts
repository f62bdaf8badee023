// Taking a snapshot: what has changed since the last one is kept, in the cheapest way that is safe.

import { basename, dirname, join, sep } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { errorCode } from '../../base/errors';
import { outermost } from '../files/paths';
import { ShutFolders } from '../files/shutFolders';
import { type Repository, repositoryAt } from './git';
import { type Fresh, scan } from './scan';
import { blobContent, isLinked, type Snapshot, type Store } from './store';
import { blobSizes, type FrozenIndex, freezeIndex, listBlobs, touchedFiles } from './tracked';
import { isGitObject, type Tree } from './tree';

const MB = 1024 * 1024;
const MAX_FILE_BYTES = 100 * MB;
const MAX_COPIED_BYTES = 1_000 * MB;
/** A linked object must be read-only in the sandbox, so only a few large ones are linked. */
const LINKED = { from: MB, most: 200 };
/** The index is frozen again once this many more files have to be looked at one by one. */
const MAX_MORE_UNWATCHED = 2_000;

interface Taking {
  store: Store;
  root: string;
  home: string;
  signal?: AbortSignal;
}

/** A root, and git's folders if they lie outside it. */
function placesOf(root: string, repository = repositoryAt(root)): string[] {
  return outermost([root, ...(repository ? [repository.gitFolder, repository.common] : [])]);
}

export function takeSnapshot(taking: Taking, previous: Snapshot | undefined): Promise<Snapshot> {
  const shut = new ShutFolders();
  return snapshotOf(taking, previous, shut).finally(() => shut.shutAgain());
}

async function snapshotOf(taking: Taking, previous: Snapshot | undefined, shut: ShutFolders): Promise<Snapshot> {
  const { store, root, home, signal } = taking;
  const time = Date.now();
  const repository = repositoryAt(root);
  const isStale = !previous || countUnwatched(previous.tree) > previous.unwatched + MAX_MORE_UNWATCHED;
  const frozen = isStale && repository ? freezeIndex(repository, store.folder) : undefined;
  const index = isStale ? frozen : previous.index;

  // Without git's help every file is looked at and copied, which is slower and no less right.
  const unaided = (): undefined => void signal?.throwIfAborted();
  const [touched, blobs] = await Promise.all([
    index && touchedFiles(index, signal).catch(unaided),
    frozen && listBlobs(frozen, signal).catch(unaided),
  ]);
  const sizing = frozen && blobs && repository && sizesOf(frozen, repository, blobs, signal).catch(() => undefined);
  const { tree, fresh } = await scan({
    places: placesOf(root, repository),
    skip: home,
    previous: previous?.tree ?? new Map(),
    touched: isStale ? undefined : touched,
    judgeAgain: (file) => blobs?.has(file) ?? false,
    hasTrackedFiles: foldersOf(blobs),
    shut,
    signal,
  });

  const objects = fresh.filter(({ file }) => isGitObject(file));
  await keepObjects(taking, objects);
  const sizes = await sizing;
  if (sizes && touched && repository && shut.modes.size === 0 && offersAllObjects(store, tree, repository)) {
    for (const { file, entry, isRecent } of fresh) {
      const id = blobs?.get(file);
      if (!id || sizes.get(id) !== entry.size || isRecent || entry.size > MAX_FILE_BYTES) continue;
      if (touched.size > 0 && touched.get(dirname(file))?.has(entry.name)) continue;
      Object.assign(entry, { content: blobContent(id), watchedByGit: true, stamp: undefined, unread: undefined });
    }
  }
  await keepCopies(taking, fresh);
  return { tree, time, index, base: previous?.base, unwatched: isStale ? countUnwatched(tree) : previous.unwatched };
}

function countUnwatched(tree: Tree): number {
  let count = 0;
  for (const { entries } of tree.values()) for (const { watchedByGit } of entries) if (!watchedByGit) count++;
  return count;
}

async function sizesOf(index: FrozenIndex, { common }: Repository, blobs: Map<string, string>, signal?: AbortSignal) {
  const ids = [...blobs.values()];
  const sizes = await blobSizes(index, join(common, 'objects'), ids, signal);
  return new Map(ids.map((id, at) => [id, sizes[at]]));
}

function foldersOf(blobs: Map<string, string> | undefined): (folder: string) => boolean {
  let folders: Set<string> | undefined;
  return (folder) => {
    folders ??= new Set(Array.from(blobs?.keys() ?? [], (file) => file.slice(0, file.lastIndexOf(sep) + 1)));
    return [...folders].some((each) => each.startsWith(folder + sep));
  };
}

async function keepObjects(taking: Taking, objects: Fresh[]): Promise<void> {
  const large = objects.filter(({ entry }) => entry.size >= LINKED.from).sort((a, b) => b.entry.size - a.entry.size);
  for (const { file, entry } of large.slice(0, LINKED.most)) {
    entry.content = taking.store.keepLink(file);
    if (entry.content) entry.unread = undefined;
  }
  await keepCopies(taking, objects);
}

/** A blob stands for a file only if the store can read it without the repository. */
function offersAllObjects(store: Store, tree: Tree, { common }: Repository): boolean {
  const folders = [...tree].filter(([path]) => dirname(path) === join(common, 'objects') && basename(path) !== 'info');
  return (
    folders.length > 0 &&
    folders.every(([path, { entries }]) =>
      entries
        .filter((entry) => isGitObject(join(path, entry.name)) && !isLinked(entry))
        .every(({ name, content }) => content && store.offerObject(join(path, name), content)),
    )
  );
}

/** The smallest first, so that what is left over is few and large. */
async function keepCopies({ store, signal }: Taking, fresh: Fresh[]): Promise<void> {
  const wanted = fresh.filter(({ entry }) => !entry.content && entry.size <= MAX_FILE_BYTES);
  let room = MAX_COPIED_BYTES;
  for (const [count, { file, entry }] of wanted.sort((a, b) => a.entry.size - b.entry.size).entries()) {
    if (count % 50 === 49) await breathe(0, { signal });
    room -= entry.size;
    if (room < 0) return;
    try {
      Object.assign(entry, { content: await store.keepCopy(file), unread: undefined });
    } catch (error) {
      if (!errorCode(error)) throw error;
      // It is unreadable or gone, or the disk is full. It stays uncovered, and the next snapshot tries again.
      entry.stamp = undefined;
    }
  }
}
