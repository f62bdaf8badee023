// Turns the difference between two snapshots into changes, and leaves out what is known to be someone else's.

import { constants, lstatSync } from 'node:fs';
import { ifInReach } from '../../base/errors';
import { newId } from '../../base/ids';
import { FOLDER, isContent, isFileChange, isInGit } from '../../session/changes';
import type { Change, Watch } from '../../session/types';
import type { Written } from '../../workspace/checkout/marks';
import type { Snapshot, Store } from '../../workspace/checkout/store';
import { type Difference, differences, reaches, type Side, sideAt } from '../../workspace/checkout/tree';
import type { BeforeImages } from '../../workspace/files/beforeImages';
import { summariseDiff } from '../../workspace/files/diffSummary';
import { shownPath } from '../../workspace/files/paths';
import { foldersAbove, isUnread } from '../../workspace/files/versions';
import type { ConversationHost } from '../../workspace/host';
import { isOnlyRefreshed, roleOf, withHeads } from './gitState';

const COUNTED = { files: 300, bytes: 1024 * 1024 };

export interface Interval {
  store: Store;
  before: Snapshot;
  after: Snapshot;
  /** What Holdfast or the user's editor did to files meanwhile. */
  written: Map<string, Written>;
  /** The commands ran in the sandbox, and so have moved nothing in from outside. */
  sandboxed: boolean;
  /** Whether the commands could not have changed the file. */
  isOutOfReach(file: string): boolean;
}

export async function findChanges(
  host: ConversationHost,
  watch: Pick<Watch, 'callId'> & { turn: string },
  interval: Interval,
): Promise<Change[]> {
  const { store, written } = interval;
  const found = ownDifferences(interval);
  const sides = found.flatMap(({ file, before, after }) => [
    ...(before && !written.has(file) ? [before] : []),
    ...(after ? [after] : []),
  ]);
  const hashes = await store.toImages(sides, host.images);
  const hashOf = (side: Side | undefined): string | null | undefined => (side ? hashes.get(side.content ?? '') : null);
  const folders = new Set(
    found.flatMap(({ file, before, after }) => (!before && after?.content === FOLDER ? file : [])),
  );

  const changes = found.map(({ file, before, after }): Change => {
    const was = written.has(file) ? (before?.content ?? null) : hashOf(before);
    const is = hashOf(after) === undefined && !isFolder(after) ? after?.unread : hashOf(after);
    const common = {
      id: newId(),
      ...watch,
      watched: true,
      file,
      path: shownPath(host.roots, file),
      added: 0,
      removed: 0,
    };
    if (was === undefined || is === undefined) return { ...common, before: null, after: null, notKept: true };
    const newFolder =
      was === null && folders.size > 0 ? foldersAbove(file).find((each) => folders.has(each)) : undefined;
    return {
      ...common,
      before: was,
      after: is,
      beforeMode: before?.mode,
      afterMode: after?.mode,
      newFolder,
    };
  });
  // After a commit, the index names its new trees, even where nothing else in it has changed.
  const madeObjects = changes.some((change) => roleOf(change) === 'object');
  const real: Change[] = [];
  for (const change of sparingWhatHasNoOtherCopy(changes, found, interval)) {
    const isSame = !change.notKept && change.before === change.after && change.beforeMode === change.afterMode;
    if (!isSame && (madeObjects || !(await isOnlyRefreshed(host.images, change)))) real.push(change);
  }
  for (const change of real.filter(isFileChange).slice(0, COUNTED.files))
    Object.assign(change, await countLines(host.images, change));
  return withHeads(real);
}

/** A file that another has written is compared from there on. */
function ownDifferences({ before, after, written, isOutOfReach }: Interval): Difference[] {
  const all = differences(before.tree, after.tree).filter(({ file }) => !written.has(file));
  for (const [file, outcome] of written) {
    if (outcome === 'begun' || !reaches(after.tree, file)) continue;
    const [was, is] = [
      outcome.hash ? { content: outcome.hash, mode: outcome.mode ?? 0 } : undefined,
      sideAt(after.tree, file),
    ];
    if (was || is) all.push({ file, before: was, after: is });
  }
  const theirFolders = new Set([...written.keys()].flatMap(foldersAbove));
  return all.filter(({ file, before: was }) => !isOutOfReach(file) && (was || !theirFolders.has(file)));
}

/** A new file stays if it may have been made from one that cannot come back, or was moved here from out of sight. */
function sparingWhatHasNoOtherCopy(changes: Change[], found: Difference[], interval: Interval): Change[] {
  const lostOne = changes.some(({ notKept }, at) => notKept && found[at]?.before && !isFolder(found[at]?.before));
  const inodes = new Set(found.map(({ before }) => before?.inode));
  const cameFromElsewhere = (file: string, { inode }: Side): boolean => {
    if (interval.sandboxed || inodes.has(inode)) return false;
    const born = ifInReach(() => lstatSync(file, { throwIfNoEntry: false })?.birthtimeMs ?? 0);
    // In a folder that the command has shut, there is no telling.
    if (born === undefined) return true;
    // The file system's clock lags a little behind ours.
    return born > 0 && born < interval.before.time - 50;
  };
  return changes.map((change, at) => {
    const after = found[at]?.after;
    const isNewFile = change.before === null && isContent(change.after) && !isInGit(change);
    const stays = isNewFile && after && (lostOne || cameFromElsewhere(change.file, after));
    return stays ? { ...change, after: null, afterMode: undefined, newFolder: undefined, notKept: true } : change;
  });
}

function isFolder(side: Side | undefined): boolean {
  return ((side?.mode ?? 0) & constants.S_IFMT) === constants.S_IFDIR;
}

async function countLines(images: BeforeImages, { before, after }: Change): Promise<Partial<Change>> {
  const texts: string[] = [];
  for (const side of [before, after]) {
    if (isUnread(side) || (isContent(side) && images.sizeOf(side) > COUNTED.bytes)) return {};
    texts.push(isContent(side) ? (await images.load(side)).toString('latin1') : '');
  }
  if (texts.some((text) => text.includes('\0'))) return {};
  const { added, removed } = await summariseDiff(texts[0] ?? '', texts[1] ?? '');
  return { added, removed };
}
