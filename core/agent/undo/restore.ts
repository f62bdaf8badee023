// Carrying out a reversal: all of it, or none.

import { mkdir, readdir, rmdir, symlink, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { attempting, describeError } from '../../base/errors';
import { newId } from '../../base/ids';
import { actions } from '../../session/slice';
import type { Transition } from '../../session/types';
import type { Image } from '../../workspace/files/beforeImages';
import { verbatim } from '../../workspace/files/encoding';
import { isLink, isReadOnly, look, versionAt } from '../../workspace/files/versions';
import { CHANGED_MEANWHILE, removeLeftovers } from '../../workspace/files/writer';
import type { ConversationHost } from '../../workspace/host';
import { note, type Scope, warn } from '../turn';
import type { Reversal } from './reversal';

/** Throws and leaves the files as they were if one cannot be changed. The caller's next action confirms it. */
export async function restore(scope: Scope, { transitions, images }: Reversal): Promise<void> {
  const { host, store } = scope;
  if ((await host.settings()).readOnly === 'untrusted') throw new Error('This workspace is not trusted.');
  await keepImages(scope, images);
  store.dispatch(actions.restoreStarted({ transitions }));
  store.flush();
  try {
    await perform(host, transitions);
  } catch (error) {
    await abandonRestore(scope);
    throw error;
  }
}

/** Puts back the files that a failed or interrupted restore had reached. */
export async function abandonRestore(scope: Scope): Promise<void> {
  const { host, store } = scope;
  const { restoring } = store.session;
  if (!restoring) return;
  for (const transition of restoring.toSorted((a, b) => Number(b.before === null) - Number(a.before === null))) {
    await putBack(host, transition).catch((error: unknown) => {
      const forUser = `An undo was cut short, and ${transition.path} could not be put back: ${describeError(error)}.`;
      note(scope, { tone: 'error', forUser });
    });
  }
  store.dispatch(actions.restoreAbandoned());
}

async function putBack(host: ConversationHost, transition: Transition): Promise<void> {
  const { before, beforeMode, after } = transition;
  const now = await versionAt(transition.file);
  const hash = now?.hash ?? null;
  const isAsItWas = hash === before && now?.mode === beforeMode;
  const wasReached = hash === after || (hash === null && needsRemovingFirst(transition));
  if (isAsItWas || !wasReached) return;
  await put(host, { ...transition, before: hash, beforeMode: now?.mode, after: before, afterMode: beforeMode });
}

/**
 * Removals come first, since a restored file or folder may need the name. Removing a file also removes the empty
 * folders that were made for it, so the file with the topmost such folder is removed last.
 */
async function perform(host: ConversationHost, transitions: Transition[]): Promise<void> {
  const depth = ({ newFolder, file }: Transition): number => (newFolder ?? file).length;
  const going = transitions.filter(({ after }) => after === null).sort((a, b) => depth(b) - depth(a));
  for (const transition of [...going, ...transitions.filter(({ after }) => after !== null)]) {
    await attempting(`change ${transition.path}`, () => put(host, transition));
  }
}

async function put(host: ConversationHost, transition: Transition): Promise<void> {
  const { file, before, after, afterMode: mode, newFolder } = transition;
  const bytes = after === null ? undefined : await host.images.load(after);
  const removesFirst = before !== null && needsRemovingFirst(transition);
  if (removesFirst) {
    if ((await versionAt(file))?.hash !== before) throw new Error(CHANGED_MEANWHILE);
    await unlink(file);
    if (!bytes) return removeLeftovers({ id: newId(), file, newFolder });
  }
  if ((await look(file))?.isDirectory()) await removeEmptyFolders(file);
  if (bytes && isLink(mode)) {
    await mkdir(dirname(file), { recursive: true });
    return symlink(bytes, file);
  }
  const expected = removesFirst ? null : before;
  const result = await host.write({
    id: newId(),
    file,
    expected,
    content: bytes ? verbatim(bytes) : null,
    mode,
    newFolder,
  });
  if (!result.ok) throw new Error(result.error);
}

/** The guarded writer takes neither links nor read-only files. */
function needsRemovingFirst({ beforeMode, afterMode }: Transition): boolean {
  return isLink(beforeMode) || isLink(afterMode) || isReadOnly(beforeMode);
}

async function removeEmptyFolders(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await removeEmptyFolders(join(folder, entry.name));
  }
  await rmdir(folder);
}

/** Stores the versions that Undo will need. A data folder that cannot take them does not hold up the work. */
export async function keepImages({ host, store }: Scope, images: Image[]): Promise<void> {
  try {
    await host.images.save(images);
  } catch (error) {
    const what = 'Undo may only work until Holdfast is closed, because the data folder cannot be written';
    warn({ store }, what, error);
  }
}
