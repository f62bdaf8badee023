// Keeping the text of a call that arrived whole and was not written.

import { taggedAnchor } from '../../salvage/anchor';
import type { CallOutcome } from '../../session/slice';
import type { ToolCall } from '../../session/types';
import { pieceOf } from '../../tools/toolbox';
import type { Scope } from '../turn';
import type { WrongPiece } from './joinPiece';
import { placePiece } from './placePiece';
import { describeDraft, targetOf, unknownSoFar } from './salvage';
import { askAgain, describeSlip } from './slips';
import { draftUpdate, withReason } from './update';

/** Ends a whole call whose piece is wrong. The draft's text stays as it was. */
export function refusePiece(piece: WrongPiece): CallOutcome {
  const summary = describeSlip(piece.slip);
  const draft = { ...withReason(piece.draft, summary), slip: piece.slip };
  return { status: 'errored', result: { text: askAgain(piece), summary }, draft };
}

const REASONS = {
  rejected: 'The finished file was rejected.',
  stopped: 'The finished file was stopped before it was written.',
};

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
