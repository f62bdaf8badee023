// Turning a cut call into a draft.

import { resolve } from 'node:path';
import { describeError } from '../../base/errors';
import { newId } from '../../base/ids';
import { describeSize, withoutHalfPair } from '../../base/text';
import { taggedAnchor } from '../../salvage/anchor';
import { pathsIn } from '../../salvage/patch';
import { knowledgeOf } from '../../session/filesSeen';
import { actions, type CallOutcome } from '../../session/slice';
import type { Draft, DraftUpdate, Reply, ToolCall } from '../../session/types';
import { unknownArguments } from '../../tools/checkArgs';
import { arrivedOf, pieceOf, toolSpec } from '../../tools/toolbox';
import { currentContents } from '../../workspace/files/current';
import { locate, type Target } from '../../workspace/files/locate';
import type { Scope } from '../turn';
import type { Joined, WrongPiece } from './joinPiece';
import { askAgain, describeSlip, NO_DRAFT, placePiece, seamRemarks, slipForUser } from './joinPiece';

const REASONS = {
  rejected: 'The finished file was rejected.',
  stopped: 'The finished file was stopped before it was written.',
};

/** Ends a cut call. `cause` is the true cause, as a sentence. If it makes a draft, its result asks for nothing. */
export async function salvage(scope: Scope, call: ToolCall, cause: string): Promise<CallOutcome> {
  const piece = pieceOf(call);
  if (!piece?.path) {
    return notRun(
      cause,
      piece ? 'Its path did not arrive whole: send path first, and less at once.' : 'Send less at once.',
    );
  }
  const [unknown] = unknownSoFar(call);
  if (unknown) return notRun(cause, `It makes no draft, because ${call.name} has no argument "${unknown}".`);
  const target = await targetOf(scope, piece.path);
  const arrived = { ...piece, text: withoutHalfPair(piece.text), unfinished: true };
  const joined = await placePiece(scope, target, arrived);
  if (!joined) return notRun(cause, NO_DRAFT);

  const opening = `This call was cut off, and nothing was written. ${cause}`;
  if (joined.kind === 'wrong') {
    const reason = `${cause} ${slipForUser(joined.slip)}`;
    const text = [`${opening} ${describeSlip(joined.slip)}`, describeDraft(joined.draft)].join('\n');
    const draft = { ...withReason(joined.draft, reason), slip: joined.slip };
    return { status: 'incomplete', result: { text, summary: reason }, draft };
  }
  const text = [opening, ...seamRemarks(joined), describeDraft({ ...joined, path: target.path })].join('\n');
  const draft = await draftUpdate(scope, target, joined, cause);
  return { status: 'incomplete', result: { text, summary: cause }, draft };
}

/** A draft would forget an argument such as "append", and then overwrite the file. */
function unknownSoFar(call: ToolCall): string[] {
  const arrived = arrivedOf(call);
  return arrived ? unknownArguments(arrived.args, toolSpec(arrived.tool).parameters) : [];
}

function describeDraft(draft: Pick<Draft, 'path' | 'text' | 'edit' | 'patch'>): string {
  const { text, patch = '', edit } = draft;
  const earlier =
    pathsIn(patch).length > (edit ? 1 : 0) ? ' The sections before it are held too, and apply with it.' : '';
  const held = `What arrived is held as a draft of ${subjectOfDraft(draft)} (${describeSize(text)}).${earlier}`;
  return `${held} The draft ends with:\n${taggedAnchor(text)}`;
}

export function subjectOfDraft({ path, edit, patch }: Pick<Draft, 'path' | 'edit' | 'patch'>): string {
  if (patch === undefined) return edit ? `the new text of an edit to ${path}` : path;
  return edit ? `the hunks for ${path} (in the format of a patch)` : `${path} (as plain text, without "+")`;
}

function notRun(cause: string, advice: string): CallOutcome {
  const text = `This call was cut off and did not run. ${cause} ${advice}`;
  return { status: 'errored', result: { text, summary: `Cut off, and not run. ${cause}` } };
}

/** A path that leads nowhere must not cost the text. The check before a resume or Keep names the trouble. */
export function targetOf({ host }: Scope, path: string): Promise<Target> {
  return locate(host, path).catch(() => ({
    path,
    file: resolve(host.roots[0] ?? '', path),
    ignored: false,
    secret: false,
  }));
}

// Keeping the text of a call that arrived whole and was not written.

/** Ends a whole call whose piece is wrong. The draft's text stays as it was. */
export function refusePiece(piece: WrongPiece): CallOutcome {
  const summary = slipForUser(piece.slip);
  const draft = { ...withReason(piece.draft, summary), slip: piece.slip };
  return { status: 'errored', result: { text: askAgain(piece), summary }, draft };
}

/** The last piece of a draft arrived, but the write did not happen. The draft stays, with the reason. */
export async function holdPiece(
  scope: Scope,
  call: ToolCall,
  end: CallOutcome,
  why: 'rejected' | 'stopped' | 'failed',
): Promise<CallOutcome> {
  const piece = scope.store.session.drafts.length > 0 ? pieceOf(call) : undefined;
  if (!piece?.path || piece.more) return end;
  const target = await targetOf(scope, piece.path);
  const joined = await placePiece(scope, target, { ...piece, unfinished: false });
  if (!joined?.draft || joined.kind === 'wrong') return end;

  const reason = why === 'failed' ? end.result.summary : REASONS[why];
  // A doubtful piece that the user rejected, or one that would replace the draft, only stays on its card.
  const goesIn = joined.text.startsWith(joined.draft.text) && (joined.kind === 'proved' || why !== 'rejected');
  // A rejection counts like a new message: the next write to this path is a new file, and not a piece.
  const turn = why === 'rejected' ? undefined : joined.turn;
  const draft = goesIn
    ? { ...(await draftUpdate(scope, target, joined, reason)), turn, whole: true }
    : { ...withReason(joined.draft, reason), slip: undefined };
  const anchor = taggedAnchor(goesIn ? joined.text : joined.draft.text);
  const held =
    why === 'failed'
      ? `The draft is still held, and continue_file can finish it. It ends with:\n${anchor}`
      : 'The draft is still held.';
  return { ...end, result: { ...end.result, text: `${end.result.text}\n${held}` }, draft };
}

/** What had arrived of a draft's rest when the user pressed Stop goes into the draft, if its join is proved. */
export async function keepStoppedPiece(scope: Scope, { ending, calls }: Reply): Promise<boolean> {
  const call = calls.at(-1);
  const piece = call && ending?.kind === 'stopped' && unknownSoFar(call).length === 0 ? pieceOf(call) : undefined;
  if (!piece?.path) return false;
  const target = await targetOf(scope, piece.path);
  const joined = await placePiece(scope, target, { ...piece, text: withoutHalfPair(piece.text), unfinished: true });
  if (
    joined?.kind !== 'proved' ||
    !joined.draft ||
    joined.text === joined.draft.text ||
    !joined.text.startsWith(joined.draft.text)
  )
    return false;
  const reason = 'The resume was stopped. What had arrived is in the draft.';
  scope.store.dispatch(actions.draftUpdated(await draftUpdate(scope, target, joined, reason)));
  return true;
}

/** A write that had arrived whole when the process died. Undefined if its text can make no whole draft. */
export async function holdWholeCall(scope: Scope, call: ToolCall, cause: string): Promise<CallOutcome | undefined> {
  const piece = pieceOf(call);
  if (!piece?.path || piece.more || unknownSoFar(call).length > 0) return undefined;
  const target = await targetOf(scope, piece.path);
  const joined = await placePiece(scope, target, { ...piece, unfinished: false });
  if (!joined || joined.kind === 'wrong' || joined.text.length < (joined.draft?.text.length ?? 0)) return undefined;
  const text = `This call arrived whole, but nothing was written. ${cause}\n${describeDraft({ ...joined, path: target.path })}`;
  const draft = { ...(await draftUpdate(scope, target, joined, cause)), whole: true };
  return { status: 'canceled', result: { text, summary: `Not written. ${cause}` }, draft };
}

// A draft's next state.

export async function draftUpdate(scope: Scope, target: Target, joined: Joined, reason: string): Promise<DraftUpdate> {
  const { draft, keep, append, edit, patch, seams, closed, turn } = joined;
  const update = {
    id: draft?.id ?? newId(),
    path: target.path,
    file: target.file,
    keep,
    append,
    edit,
    patch,
    seams,
    closed,
    keptAs: draft?.keptAs,
    turn,
  };
  try {
    return { ...update, reason, targetHash: await versionBuiltOn(scope, target, joined) };
  } catch (error) {
    // The text is worth keeping even where it cannot go.
    const trouble = `${target.path} cannot be written: ${describeError(error)}.`;
    return {
      ...update,
      targetHash: null,
      reason: reason.includes(describeError(error)) ? reason : `${reason} ${trouble}`,
    };
  }
}

/** A rewrite rests on the version that the model had read, whatever has been saved since. An edit fits any. */
async function versionBuiltOn({ host, store }: Scope, { file }: Target, { draft, keep, edit }: Joined) {
  const current = (await currentContents(host, file))?.hash ?? null;
  if (edit) return current;
  return draft && keep > 0 ? draft.targetHash : (knowledgeOf(store.session, file)?.hash ?? current);
}

/** The same draft, waiting for another reason. */
export function withReason({ text, revision, ...draft }: Draft, reason: string): DraftUpdate {
  return { ...draft, reason, keep: text.length, append: '' };
}
