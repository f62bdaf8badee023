// Every write by Holdfast: announced in the journal, backed by a before-image, done by the host.

import { describeError } from '../../base/errors';
import { newId } from '../../base/ids';
import { keptFiles, unmarkKept } from '../../journal/keptFiles';
import type { WriteResult } from '../../protocol/writes';
import { findDraft } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Change, DiffSummary } from '../../session/types';
import { headAt } from '../../workspace/checkout/git';
import { mergeText } from '../../workspace/edits/merge';
import { hashOnDisk } from '../../workspace/files/contents';
import { currentContents, currentHash } from '../../workspace/files/current';
import type { Target } from '../../workspace/files/locate';
import { type Proposal, propose } from '../../workspace/files/proposal';
import type { Version } from '../../workspace/files/versions';
import { CHANGED_MEANWHILE, removeLeftovers } from '../../workspace/files/writer';
import { throwIfRefused } from '../policy';
import type { CallScope, Scope } from '../turn';
import { warn } from '../turn';
import { abandonRestore, keepImages } from '../undo/restore';

export type Origin = Pick<Change, 'callId' | 'draftId' | 'replacesDraft'>;

/** Auto-save can change a file between our look at it and the write. */
const TRIES = 3;
const MAX_BASE_LENGTH = 2_000_000;

/** `merged`: the file also holds what the user has changed meanwhile, so `hash` is of a version that it never had. */
interface Landed {
  hash: string;
  merged: boolean;
}

/** Performs the write, or throws and leaves the file as it was. */
export async function commit(scope: Scope, planned: Proposal, origin: Origin, signal?: AbortSignal): Promise<Landed> {
  for (let tries = 1; ; tries++) {
    const proposal = await rebased(scope.host, planned);
    try {
      const { hash, merged } = await commitAsItIs(scope, proposal, origin, signal);
      return merged || proposal !== planned ? { hash: planned.hash, merged: true } : { hash, merged };
    } catch (error) {
      if (tries === TRIES || !planned.before || describeError(error) !== CHANGED_MEANWHILE) throw error;
    }
  }
}

/** The same change, made to the file as it is now. Throws if the user has changed the same lines. */
async function rebased<Write extends Proposal>(host: Scope['host'], planned: Write): Promise<Write> {
  const { target, before, content } = planned;
  if (!before || (await currentHash(host, target.file)) === before.hash) return planned;
  const now = await currentContents(host, target.file);
  const text = now && (await mergeText(before.text, now.text, content.text));
  if (text === undefined) throw new Error(CHANGED_MEANWHILE);
  return { ...planned, ...(await propose(host, target, now, text)) };
}

/** Only an editor's buffer can change faster than we can follow, and a huge text is not sent twice. */
function baseFor({ editor }: Scope['host'], { before }: Proposal): string | undefined {
  return editor && before && before.text.length <= MAX_BASE_LENGTH ? before.text : undefined;
}

async function commitAsItIs(scope: Scope, proposal: Proposal, origin: Origin, signal?: AbortSignal): Promise<Landed> {
  const { host, store } = scope;
  const { target, before, content, newFolder, diff } = proposal;
  throwIfRefused('write', await host.settings());
  // The new bytes are the base for merging an Undo round what the user changes later.
  if (before) await keepImages(scope, [before, proposal]);
  const base = baseFor(host, proposal);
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
    .write({ ...write, expected, content, base, byModel: origin.callId !== undefined })
    .catch((error: unknown) => resultOfUnanswered(scope, error));
  // What the user has typed is no part of the change, and must outlast its Undo.
  const merged = result.ok && result.merged === true;
  const landedAs = result.ok ? (merged ? proposal.hash : result.hash) : null;
  store.dispatch(actions.writeEnded({ landedAs }));
  if (landedAs === null) throw new Error(result.ok ? 'nothing was written' : result.error);
  return { hash: landedAs, merged };
}

export interface Removal {
  target: Target;
  before: Version;
  diff: DiffSummary;
}

/** Several files change, or none does: they are announced like an Undo, which a failure or a crash rolls back. */
export async function commitTogether(
  scope: CallScope,
  planned: (Proposal & { origin?: Origin })[],
  removals: Removal[],
): Promise<void> {
  const { host, store, callId } = scope;
  throwIfRefused('write', await host.settings());
  const writes = await Promise.all(planned.map((write) => rebased(host, write)));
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
      return { change, content: write.content, mode: write.mode, proposal: write };
    }),
    ...removals.map((removal) => ({
      change: { ...changeOf(removal), beforeMode: removal.before.mode },
      content: null,
      mode: undefined,
      proposal: undefined,
    })),
  ];
  const changes: Change[] = steps.map(({ change }) => change);
  try {
    for (const [index, { change, content, mode, proposal }] of steps.entries()) {
      const { id, file, path, before, newFolder } = change;
      const base = proposal && baseFor(host, proposal);
      // All are named each time, since a disk that fills up may let no later line into the journal.
      store.dispatch(actions.restoreStarted({ transitions: [...changes] }));
      store.flush();
      const result = await host.write({ id, file, newFolder, expected: before, content, base, mode, byModel: true });
      if (!result.ok) throw new Error(`${path}: ${result.error}. No file was changed`);
      changes[index] = result.merged ? change : { ...change, after: result.hash };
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

/** A kept partial file is no longer marked as unfinished once it, or the file that it stands for, is written again. */
export async function clearKeptMark({ host, store }: Scope, file: string): Promise<void> {
  try {
    const standIns = (await keptFiles(host)).flatMap((kept) => (kept.draft?.file === file ? kept.file : []));
    for (const each of new Set([file, ...standIns])) if (await unmarkKept(host, each)) host.editor?.keptFilesChanged();
  } catch (error) {
    warn({ store }, `Could not clear the mark on ${file}`, error);
  }
}
