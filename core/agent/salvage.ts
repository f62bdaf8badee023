// Turning a call that did not get through into a draft.
import { resolve } from 'node:path';
import { locate, type Target } from '../files/paths';
import type { Context } from '../host';
import { taggedAnchor } from '../salvage/anchor';
import { type Joined, joinPiece, whyMisplaced, withReason } from '../salvage/drafts';
import { type Piece, recoverPiece } from '../salvage/recover';
import { scan, withoutHalfPair } from '../salvage/scanner';
import type { CallOutcome } from '../session/slice';
import type { ToolCall } from '../session/types';
import { describeSize } from '../session/wording';
import { draftsOf, draftUpdate } from '../tools/draftUpdate';
import { seamRemarks } from '../tools/planPiece';

/** Ends a cut call. `cause` is the true cause, as a sentence. The result states facts and asks for nothing. */
export async function salvage(context: Context, call: ToolCall, cause: string): Promise<CallOutcome> {
  const piece = recoverPiece(call.name, scan(call.args));
  if (!piece?.path) {
    return notRun(cause, piece ? 'Its path never arrived: send path first, and less at once.' : 'Send less at once.');
  }
  const { target, joined } = await join(
    context,
    call,
    piece.path,
    { ...piece, text: withoutHalfPair(piece.text) },
    true,
  );
  const misplaced = whyMisplaced(draftsOf(context.store.session, target.file), call.name, piece, true);
  if (misplaced) return notRun(cause, misplaced);
  const what = joined.edit ? `the new text of an edit to ${target.path}` : target.path;
  const text = [
    `This call was cut off, and nothing was written. ${cause}`,
    ...seamRemarks(joined),
    `What arrived is held as a draft of ${what} (${describeSize(joined.text)}). The draft ends with:`,
    taggedAnchor(joined.text),
  ].join('\n');
  const draft = await draftUpdate(context.host, target, joined, cause);
  return { status: 'incomplete', result: { text, summary: cause }, draft };
}

function notRun(cause: string, advice: string): CallOutcome {
  const text = `This call was cut off and did not run. ${cause} ${advice}`;
  return { status: 'errored', result: { text, summary: `Cut off, and not run. ${cause}` } };
}

/** A whole piece of a draft was rejected or could not be written. The draft stays, with the reason. */
export async function holdPiece(context: Context, call: ToolCall, end: CallOutcome): Promise<CallOutcome> {
  const piece = context.store.session.drafts.length > 0 ? recoverPiece(call.name, scan(call.args)) : undefined;
  if (!piece?.path) return end;
  const { target, joined } = await join(context, call, piece.path, piece, false);
  if (!joined.draft || joined.verdict === 'behind') return end;

  const rejected = end.status === 'canceled';
  const reason = rejected ? 'The finished file was rejected.' : end.result.summary;
  // Only text that provably extends the draft goes in. Any other stays on its card.
  const extended = joined.verdict === 'verified' && joined.text.startsWith(joined.draft.text);
  const draft = extended ? await draftUpdate(context.host, target, joined, reason) : withReason(joined.draft, reason);
  const anchor = taggedAnchor(extended ? joined.text : joined.draft.text);
  const held = rejected
    ? 'The draft is still held.'
    : `The draft is still held, and continue_file can finish it. It ends with:\n${anchor}`;
  return { ...end, result: { ...end.result, text: `${end.result.text}\n${held}` }, draft };
}

async function join(
  { host, store }: Context,
  call: ToolCall,
  path: string,
  piece: Piece,
  cut: boolean,
): Promise<{ target: Target; joined: Joined }> {
  // A path that leads nowhere must not cost the text. The check before a resume or Keep names the trouble.
  const target = await locate(host, path).catch(() => ({
    path,
    file: resolve(host.roots[0] ?? '', path),
    ignored: false,
  }));
  return { target, joined: joinPiece(draftsOf(store.session, target.file), call.name, piece, cut) };
}
