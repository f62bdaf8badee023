// Every write by Holdfast: announced in the journal, backed by a before-image, done by the host.

import { describeError } from '../../base/errors';
import { newId } from '../../base/ids';
import { unmarkKept } from '../../journal/keptFiles';
import type { WriteResult } from '../../protocol/writes';
import { findDraft } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Change, DiffSummary } from '../../session/types';
import { headAt } from '../../workspace/checkout/git';
import { hashOnDisk } from '../../workspace/files/contents';
import type { Target } from '../../workspace/files/locate';
import type { Proposal } from '../../workspace/files/proposal';
import type { Version } from '../../workspace/files/versions';
import { removeLeftovers } from '../../workspace/files/writer';
import { throwIfRefused } from '../policy';
import type { CallScope, Scope } from '../turn';
import { warn } from '../turn';
import { abandonRestore, keepImages } from '../undo/restore';

export type Origin = Pick<Change, 'callId' | 'draftId' | 'replacesDraft'>;

/** Performs the write and gives the file's new hash, or throws and leaves the file as it was. */
export async function commit(scope: Scope, proposal: Proposal, origin: Origin, signal?: AbortSignal): Promise<string> {
  const { host, store } = scope;
  const { target, before, content, newFolder, diff } = proposal;
  throwIfRefused('write', await host.settings());
  // The new bytes are the base for merging an Undo round what the user changes later.
  if (before) await keepImages(scope, [before, proposal]);
  signal?.throwIfAborted();

  const write = { id: newId(), file: target.file, newFolder };
  const expected = before?.hash ?? null;
  const sizes = { added: diff.added, removed: diff.removed };
  const endedDraft = findDraft(store.session, origin.draftId);
  const when = { turn: store.session.turn, head: headAt(target.file) };
  const change = { ...write, ...origin, ...sizes, ...when, endedDraft, path: target.path };
  store.dispatch(actions.writeStarted({ ...change, before: expected, after: proposal.hash }));
  store.flush();

  const result = await host
    .write({ ...write, expected, content, byModel: origin.callId !== undefined })
    .catch((error: unknown) => resultOfUnanswered(scope, error));
  const landedAs = result.ok ? result.hash : null;
  store.dispatch(actions.writeEnded({ landedAs }));
  if (landedAs === null) throw new Error(result.ok ? 'nothing was written' : result.error);
  return landedAs;
}

export interface Removal {
  target: Target;
  before: Version;
  diff: DiffSummary;
}

/** Several files change, or none does: they are announced like an Undo, which a failure or a crash rolls back. */
export async function commitTogether(
  scope: CallScope,
  writes: (Proposal & { origin?: Origin })[],
  removals: Removal[],
): Promise<void> {
  const { host, store, callId } = scope;
  throwIfRefused('write', await host.settings());
  await keepImages(scope, [
    ...writes.flatMap((write) => (write.before ? [write.before, write] : [])),
    ...removals.map(({ before }) => before),
  ]);
  const changeOf = ({ target: { path, file }, diff: { added, removed }, before }: Proposal | Removal): Change => ({
    id: newId(),
    turn: store.session.turn,
    head: headAt(file),
    callId,
    path,
    file,
    added,
    removed,
    before: before?.hash ?? null,
    after: null,
  });
  const steps = [
    ...writes.map(({ origin, ...write }) => {
      const endedDraft = findDraft(store.session, origin?.draftId);
      const change = { ...changeOf(write), ...origin, endedDraft, after: write.hash, newFolder: write.newFolder };
      return { change, content: write.content, mode: write.mode };
    }),
    ...removals.map((removal) => ({
      change: { ...changeOf(removal), beforeMode: removal.before.mode },
      content: null,
      mode: undefined,
    })),
  ];
  const changes: Change[] = steps.map(({ change }) => change);
  try {
    for (const [index, { change, content, mode }] of steps.entries()) {
      const { id, file, path, before, newFolder } = change;
      store.dispatch(actions.restoreStarted({ transitions: changes.slice(0, index + 1) }));
      store.flush();
      const result = await host.write({ id, file, newFolder, expected: before, content, mode, byModel: true });
      if (!result.ok) throw new Error(`${path}: ${result.error}. No file was changed`);
      changes[index] = { ...change, after: result.hash };
    }
  } catch (error) {
    await abandonRestore(scope);
    throw error;
  }
  store.dispatch(actions.writesLanded({ changes }));
}

/** The host did not answer, so only the file can tell. */
async function resultOfUnanswered(scope: Scope, error: unknown): Promise<WriteResult> {
  const hash = await settleWrite(scope);
  return hash === null ? { ok: false, error: describeError(error) } : { ok: true, hash };
}

/** Finds out by its hash whether an announced write landed, and clears away what it left. */
export async function settleWrite({ store }: Scope): Promise<string | null> {
  const change = store.session.writing;
  if (!change) return null;
  let landedAs: string | null = null;
  try {
    if ((await hashOnDisk(change.file)) === change.after) landedAs = change.after;
    await removeLeftovers(change);
  } catch (error) {
    warn({ store }, `Could not check ${change.path} after an interrupted write`, error);
  }
  store.dispatch(actions.writeEnded({ landedAs }));
  return landedAs;
}

/** A kept partial file that has been written again is no longer marked as unfinished. */
export async function clearKeptMark({ host, store }: Scope, file: string): Promise<void> {
  try {
    if (await unmarkKept(host, file)) host.editor?.keptFilesChanged();
  } catch (error) {
    warn({ store }, `Could not clear the mark on ${file}`, error);
  }
}
