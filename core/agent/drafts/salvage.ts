// Turning a call that did not get through into a draft.

import { resolve } from 'node:path';
import { describeSize, withoutHalfPair } from '../../base/text';
import { taggedAnchor } from '../../salvage/anchor';
import type { Draft } from '../../salvage/types';
import type { CallOutcome } from '../../session/slice';
import type { ToolCall } from '../../session/types';
import { arrivedOf, pieceOf, schemaOf } from '../../tools/toolbox';
import { unknownArguments } from '../../tools/unknownArguments';
import { locate, type Target } from '../../workspace/files/paths';
import type { Scope } from '../turn';
import { type WrongPiece, withReason } from './joinPiece';
import { draftUpdate, NO_DRAFT, placePiece } from './placePiece';
import { askAgain, describeSlip, seamRemarks } from './slips';

/** Ends a cut call. `cause` is the true cause, as a sentence. The result states facts and asks for nothing. */
export async function salvage(scope: Scope, call: ToolCall, cause: string): Promise<CallOutcome> {
  const piece = pieceOf(call);
  if (!piece?.path) {
    return notRun(cause, piece ? 'Its path never arrived: send path first, and less at once.' : 'Send less at once.');
  }
  const [unknown] = unknownSoFar(call);
  if (unknown) return notRun(cause, `It makes no draft, because ${call.name} has no argument "${unknown}".`);
  const target = await targetOf(scope, piece.path);
  const arrived = { ...piece, text: withoutHalfPair(piece.text), unfinished: true };
  const joined = await placePiece(scope, target, arrived);
  if (!joined) return notRun(cause, NO_DRAFT);

  const opening = `This call was cut off, and nothing was written. ${cause}`;
  if (joined.kind === 'wrong') {
    const reason = `${cause} ${describeSlip(joined.slip)}`;
    const text = [`${opening} ${describeSlip(joined.slip)}`, describeDraft(joined.draft)].join('\n');
    const draft = { ...withReason(joined.draft, reason), slip: joined.slip };
    return { status: 'incomplete', result: { text, summary: reason }, draft };
  }
  const text = [opening, ...seamRemarks(joined), describeDraft({ ...joined, path: target.path })].join('\n');
  const draft = await draftUpdate(scope.host, target, joined, cause);
  return { status: 'incomplete', result: { text, summary: cause }, draft };
}

/** A draft would forget an argument such as "append", and then overwrite the file. */
function unknownSoFar(call: ToolCall): string[] {
  const arrived = arrivedOf(call);
  return arrived ? unknownArguments(arrived.args, schemaOf(arrived.tool).safeParse(arrived.args).data) : [];
}

function describeDraft({ path, text, edit }: Pick<Draft, 'path' | 'text' | 'edit'>): string {
  const what = edit ? `the new text of an edit to ${path}` : path;
  return `What arrived is held as a draft of ${what} (${describeSize(text)}). The draft ends with:\n${taggedAnchor(text)}`;
}

function notRun(cause: string, advice: string): CallOutcome {
  const text = `This call was cut off and did not run. ${cause} ${advice}`;
  return { status: 'errored', result: { text, summary: `Cut off, and not run. ${cause}` } };
}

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
  // To reject the whole file is to speak, so the model's next write may be another file altogether.
  const turn = why === 'rejected' ? undefined : joined.turn;
  const draft = goesIn
    ? { ...(await draftUpdate(scope.host, target, joined, reason)), turn, whole: true }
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
  const draft = { ...(await draftUpdate(scope.host, target, joined, cause)), whole: true };
  return { status: 'canceled', result: { text, summary: `Not written. ${cause}` }, draft };
}

/** A path that leads nowhere must not cost the text. The check before a resume or Keep names the trouble. */
function targetOf({ host }: Scope, path: string): Promise<Target> {
  return locate(host, path).catch(() => ({
    path,
    file: resolve(host.roots[0] ?? '', path),
    ignored: false,
    secret: false,
  }));
}
