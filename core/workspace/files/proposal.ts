// Every write by Holdfast: announced in the journal, backed by a before-image, done by the host.
import { describeError } from '../../base/errors';
import type { Context, Host } from '../host';
import { refuseIfReadOnly } from '../../agent/policy';
import { actions } from '../../session/slice';
import type { Change, DiffSummary } from '../../session/types';
import { newId } from '../../base/ids';
import { unmarkKept } from '../../journal/keptFiles';
import { pruneBeforeImages, saveBeforeImage } from './beforeImages';
import { type Contents, hashOf, hashOnDisk, readContents } from './contents';
import { summariseDiff } from './diffSummary';
import { type Decoded, encode, encodingOf, formatNamed, strayBytesError } from './encoding';
import type { Target } from './paths';
import { addsNonAscii } from './strayBytes';
import { checkWritable, removeLeftovers } from './writer';

export interface Proposal {
  target: Target;
  before: Contents | undefined;
  content: Decoded;
  hash: string;
  diff: DiffSummary;
  newFolder?: string;
}

export type Origin = Pick<Change, 'callId' | 'draftId' | 'replacesDraft'>;

export async function currentContents(host: Host, file: string): Promise<Contents | undefined> {
  const [encoding, unsavedText] = await Promise.all([encodingOf(host, file), host.editor?.unsavedText(file)]);
  return readContents(file, encoding, unsavedText);
}

/** Null if there is no file. A saved file need not be text in today's encoding to have a hash. */
export async function currentHash(host: Host, file: string): Promise<string | null> {
  const unsavedText = (await host.editor?.unsavedText(file)) ?? null;
  return unsavedText === null ? hashOnDisk(file) : ((await currentContents(host, file))?.hash ?? null);
}

/** Works out a write without touching anything. Throws if it could not be done. */
export async function propose(
  host: Host,
  target: Target,
  before: Contents | undefined,
  text: string,
): Promise<Proposal> {
  const { newFolder } = await checkWritable(target.file);
  if (before?.format.strays && addsNonAscii(before.text, text)) {
    throw strayBytesError(before.format, 'new text beyond ASCII');
  }
  const content = { text, format: before?.format ?? formatNamed(await encodingOf(host, target.file)) };
  const hash = hashOf(await encode(text, content.format));
  return {
    target,
    before,
    content,
    hash,
    newFolder,
    diff: await summariseDiff(before?.text.toWellFormed() ?? '', text.toWellFormed()),
  };
}

/** Performs the write and gives the file's new hash, or throws and leaves the file as it was. */
export async function commit(
  context: Context,
  proposal: Proposal,
  origin: Origin,
  signal?: AbortSignal,
): Promise<string> {
  const { host, store } = context;
  const { target, before, content, newFolder, diff } = proposal;
  refuseIfReadOnly(await host.settings());
  if (before) await keepBeforeImage(context, before);
  signal?.throwIfAborted();

  const write = { id: newId(), file: target.file, newFolder };
  const expected = before?.hash ?? null;
  const sizes = { added: diff.added, removed: diff.removed };
  const change = { ...write, ...origin, ...sizes, turn: store.session.turn, path: target.path };
  store.dispatch(actions.writeStarted({ ...change, before: expected, after: proposal.hash }));
  store.flush();

  const result = await host.write({ ...write, expected, content, byModel: origin.callId !== undefined }).catch(
    // The host did not answer, so only the file can tell.
    async (error: unknown) => ({ hash: await settleWrite(context), error: describeError(error), ok: undefined }),
  );
  const landedAs = result.ok === false ? null : result.hash;
  store.dispatch(actions.writeEnded({ landedAs }));
  if (landedAs === null) throw new Error(result.ok ? 'nothing was written' : result.error);
  return landedAs;
}

/** Finds out by its hash whether an announced write landed, and clears away what it left. */
export async function settleWrite({ store }: Context): Promise<string | null> {
  const change = store.session.writing;
  if (!change) return null;
  let landedAs: string | null = null;
  try {
    if ((await hashOnDisk(change.file)) === change.after) landedAs = change.after;
    await removeLeftovers(change);
  } catch (error) {
    warn(store, `Could not check ${change.path} after an interrupted write`, error);
  }
  store.dispatch(actions.writeEnded({ landedAs }));
  return landedAs;
}

/** A kept partial file that has been written again is no longer marked as unfinished. */
export async function clearKeptMark({ host, store }: Context, file: string): Promise<void> {
  try {
    if (await unmarkKept(host, file)) host.editor?.keptFilesChanged();
  } catch (error) {
    warn(store, `Could not clear the mark on ${file}`, error);
  }
}

async function keepBeforeImage({ host, store }: Context, before: Contents): Promise<void> {
  try {
    await saveBeforeImage(host.home, before);
    await pruneBeforeImages(host.home);
  } catch (error) {
    warn(store, 'Undo may only work until Holdfast is closed, because the data folder cannot be written', error);
  }
}

function warn(store: Context['store'], what: string, error: unknown): void {
  store.dispatch(actions.warned({ warning: `${what}: ${describeError(error)}.` }));
}
