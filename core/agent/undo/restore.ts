// Carrying out a reversal: all of it, or none.

import { chmod, copyFile, mkdir, rename, rm, rmdir, symlink, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { attempting, describeError, ifMissing } from '../../base/errors';
import { FOLDER, isContent } from '../../session/changes';
import { actions } from '../../session/slice';
import type { Transition } from '../../session/types';
import { announcing } from '../../workspace/checkout/marks';
import type { Image } from '../../workspace/files/beforeImages';
import { verbatim } from '../../workspace/files/encoding';
import { ShutFolders } from '../../workspace/files/shutFolders';
import { isPruningDue } from '../../workspace/files/storeWhole';
import { hashOfFile, isLink, isReadOnly, isUnread, look, stateAt, versionAt } from '../../workspace/files/versions';
import { CHANGED_MEANWHILE, removeLeftovers } from '../../workspace/files/writer';
import type { ConversationHost } from '../../workspace/host';
import { note, type Scope, tellOnce, warn } from '../turn';
import { withHeads } from './gitState';
import type { Reversal } from './reversal';

const MAX_IN_MEMORY = 16 * 1024 * 1024;
/** Names the temporary file, so that recovery can find it. */
const WRITE_ID = 'undo';

/**
 * Gives what a Redo needs. Throws and leaves the files as they were if one cannot be changed. The caller's next
 * action confirms it.
 */
export async function carryOut(scope: Scope, { transitions: planned, spared }: Reversal): Promise<Transition[]> {
  const { host, store } = scope;
  if ((await host.settings()).readOnly === 'untrusted') throw new Error('This workspace is not trusted.');
  const transitions: Transition[] = [];
  for (const each of planned) {
    transitions.push({
      ...each,
      before: await attempting(`keep a copy of ${each.path}`, () => keepCurrent(scope, each)),
    });
  }
  store.dispatch(actions.restoreStarted({ transitions }));
  store.flush();
  const files = transitions.map(({ file }) => file);
  return announcing(host.home, host.images, files, async () => {
    try {
      await perform(host, transitions, (transition, error) =>
        attempting(`change ${transition.path}`, () => Promise.reject(error)),
      );
      return withHeads([...transitions, ...spared]);
    } catch (error) {
      await abandonRestore(scope);
      throw error;
    }
  });
}

/** Nothing is replaced or removed without a copy. Gives the hash of that. */
async function keepCurrent(scope: Scope, { file, before, beforeMode = 0 }: Transition): Promise<string | null> {
  if (!isContent(before)) return before;
  const { images } = scope.host;
  if (isUnread(before)) {
    await chmod(file, beforeMode | 0o400);
    return images.saveFile(file).finally(() => chmod(file, beforeMode));
  }
  if (await look(images.fileOf(before))) return before;
  const version = ((await look(file))?.size ?? 0) <= MAX_IN_MEMORY && (await versionAt(file));
  if (version) await keepImages(scope, [version]);
  else await images.saveFile(file);
  return before;
}

/** Puts back the files that a failed or interrupted restore had reached. */
export async function abandonRestore(scope: Scope): Promise<void> {
  const { host, store } = scope;
  const { restoring } = store.session;
  if (!restoring) return;
  const report = ({ path }: Transition, error: unknown): void => {
    const forUser = `An undo was cut short, and ${path} could not be put back: ${describeError(error)}.`;
    note(scope, { tone: 'error', forUser });
  };
  const back: Transition[] = [];
  for (const each of restoring)
    back.push(...(await wayBack(each).catch((error: unknown) => report(each, error) ?? [])));
  await perform(host, back, report);
  store.dispatch(actions.restoreAbandoned());
}

async function wayBack(transition: Transition): Promise<Transition[]> {
  const { file, before, beforeMode, after } = transition;
  if ((await look(dirname(file)))?.isDirectory()) await rm(temporaryFor(file), { force: true });
  const now = await stateAt(file);
  const hash = now?.hash ?? null;
  const isAsItWas = hash === before && (beforeMode === undefined || now?.mode === beforeMode);
  const wasReached = hash === after || hash === before || (hash === null && [before, after].includes(FOLDER));
  if (isAsItWas || !wasReached) return [];
  return [{ ...transition, before: hash, beforeMode: now?.mode, after: before, afterMode: beforeMode }];
}

/** What goes is removed from the bottom up, and what comes is made from the top down. Folders get their modes last. */
async function perform(
  host: ConversationHost,
  transitions: Transition[],
  onFailure: (transition: Transition, error: unknown) => unknown,
): Promise<void> {
  const downwards = transitions.toSorted((a, b) => a.file.length - b.file.length);
  const upwards = downwards.toReversed();
  const folders = (side: 'before' | 'after', order: Transition[]): Transition[] =>
    order.filter((each) => each[side] === FOLDER);
  const makesWay = ({ before, after }: Transition): boolean =>
    before !== null && (after === null || (before === FOLDER) !== (after === FOLDER));
  const isUnreadable = ({ before, beforeMode = 0o400 }: Transition): boolean =>
    isContent(before) && !isLink(beforeMode) && (beforeMode & 0o400) === 0;
  const steps: [Transition[], (transition: Transition) => Promise<unknown>][] = [
    [folders('before', downwards), ({ file, beforeMode = 0o700 }) => chmod(file, beforeMode | 0o700)],
    [downwards.filter(isUnreadable), ({ file, beforeMode = 0 }) => chmod(file, beforeMode | 0o400)],
    [upwards.filter(makesWay), remove],
    [upwards.filter(({ after }) => after === null), (each) => removeLeftovers({ ...each, id: WRITE_ID })],
    [folders('after', downwards), ({ file }) => mkdir(file, { recursive: true })],
    [
      downwards.filter(({ after }) => isContent(after)),
      (each) => put(host, makesWay(each) ? { ...each, before: null } : each),
    ],
    [folders('after', upwards), ({ file, afterMode = 0o755 }) => chmod(file, afterMode)],
  ];
  // A command may have opened a read-only folder, changed something in it and shut it again.
  const [shut, changing] = [new ShutFolders(), new Set(transitions.map(({ file }) => file))];
  try {
    for (const folder of new Set(downwards.map(({ file }) => dirname(file))))
      if (!changing.has(folder)) shut.open(folder);
    for (const [some, step] of steps) {
      for (const transition of some) await step(transition).catch((error: unknown) => onFailure(transition, error));
    }
  } finally {
    shut.shutAgain();
  }
}

async function remove({ file, before }: Transition): Promise<void> {
  if (before === FOLDER) return rmdir(file).catch(ifMissing);
  if ((await stateAt(file))?.hash !== before) throw new Error(CHANGED_MEANWHILE);
  await unlink(file);
}

async function put(host: ConversationHost, transition: Transition): Promise<void> {
  const { file, before, beforeMode, after, afterMode: mode } = transition;
  const now = (await stateAt(file))?.hash ?? null;
  // Another name of the same file may have had its turn.
  if (now === after && !isLink(mode) && !isLink(beforeMode)) return mode === undefined ? undefined : chmod(file, mode);
  if (now !== before || after === null) throw new Error(CHANGED_MEANWHILE);
  const isSmall = Math.max(host.images.sizeOf(after), (await look(file))?.size ?? 0) <= MAX_IN_MEMORY;
  const bytes = isSmall || isLink(mode) ? await host.images.load(after) : undefined;
  // The guarded writer keeps a file's owner and its hard links, but takes neither links nor read-only files.
  if (bytes && before !== null && !isLink(beforeMode) && !isLink(mode) && !isReadOnly(beforeMode)) {
    const result = await host.write({ id: WRITE_ID, file, expected: before, content: verbatim(bytes), mode });
    if (!result.ok) throw new Error(result.error);
    return;
  }
  const temporary = temporaryFor(file);
  await mkdir(dirname(file), { recursive: true });
  await rm(temporary, { force: true });
  if (!bytes) await copyFile(host.images.fileOf(after), temporary);
  else if (isLink(mode)) await symlink(bytes, temporary);
  else await writeFile(temporary, bytes, { mode: mode === undefined ? 0o666 : 0o600 });
  if (!bytes && (await hashOfFile(temporary)) !== after) throw new Error('its stored earlier version is damaged');
  if (mode !== undefined && !isLink(mode)) await chmod(temporary, mode);
  await rename(temporary, file);
}

function temporaryFor(file: string): string {
  return join(dirname(file), `.holdfast-${WRITE_ID}.tmp`);
}

/** Stores the versions that Undo will need. A data folder that cannot take them does not hold up the work. */
export async function keepImages(scope: Scope, images: Image[]): Promise<void> {
  try {
    await scope.host.images.save(images);
    await pruneIfDue(scope);
  } catch (error) {
    warn(scope, 'Undo may only work until Holdfast is closed, because the data folder cannot be written', error);
  }
}

export async function pruneIfDue(scope: Scope): Promise<void> {
  const { home } = scope.host;
  if (!(await isPruningDue(join(home, 'pruned')))) return;
  const excess = await (await import('../../workspace/checkout/space')).prune(home);
  if (excess === 0) return;
  const wayOut =
    'Delete old conversations, or clear it with "Holdfast: Manage Undo Storage" or "holdfast storage --clear".';
  tellOnce(scope, `The file versions that Undo needs take more than their budget, and are all kept. ${wayOut}`);
}
