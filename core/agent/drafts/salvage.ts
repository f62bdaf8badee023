// Turning a cut call into a draft.

import { resolve } from 'node:path';
import { describeSize, withoutHalfPair } from '../../base/text';
import { taggedAnchor } from '../../salvage/anchor';
import { pathsIn } from '../../salvage/patch';
import type { Draft } from '../../salvage/types';
import type { CallOutcome } from '../../session/slice';
import type { ToolCall } from '../../session/types';
import { arrivedOf, pieceOf, toolSpec } from '../../tools/toolbox';
import { unknownArguments } from '../../tools/unknownArguments';
import { locate, type Target } from '../../workspace/files/locate';
import type { Scope } from '../turn';
import { NO_DRAFT, placePiece } from './placePiece';
import { describeSlip, seamRemarks } from './slips';
import { draftUpdate, withReason } from './update';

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
    const reason = `${cause} ${describeSlip(joined.slip)}`;
    const text = [`${opening} ${describeSlip(joined.slip)}`, describeDraft(joined.draft)].join('\n');
    const draft = { ...withReason(joined.draft, reason), slip: joined.slip };
    return { status: 'incomplete', result: { text, summary: reason }, draft };
  }
  const text = [opening, ...seamRemarks(joined), describeDraft({ ...joined, path: target.path })].join('\n');
  const draft = await draftUpdate(scope, target, joined, cause);
  return { status: 'incomplete', result: { text, summary: cause }, draft };
}

/** A draft would forget an argument such as "append", and then overwrite the file. */
export function unknownSoFar(call: ToolCall): string[] {
  const arrived = arrivedOf(call);
  return arrived ? unknownArguments(arrived.args, toolSpec(arrived.tool).parameters) : [];
}

export function describeDraft(draft: Pick<Draft, 'path' | 'text' | 'edit' | 'patch'>): string {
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
