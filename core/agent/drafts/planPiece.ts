// What write_file and continue_file do with a whole piece: grow a draft, or finish the file.
import * as z from 'zod/mini';
import { attempting } from '../../base/errors';
import { countLines, describeSize, plural, withoutHalfPair } from '../../base/text';
import { taggedAnchor } from '../../salvage/anchor';
import { findPlaceholder, shrinksALot } from '../../salvage/losses';
import type { Draft } from '../../salvage/types';
import { planWrite } from '../../tools/planWrite';
import type { Plan, ToolContext } from '../../tools/tool';
import { locateAllowed, type Target } from '../../workspace/files/paths';
import type { Joined, WrongPiece } from './joinPiece';
import { draftsOf, draftUpdate, NO_DRAFT, placePiece } from './placePiece';
import { askAgain, seamRemarks } from './slips';

export const pieceSchema = z.object({
  path: z.string().check(z.minLength(1)),
  content: z.string(),
  more: z.optional(z.boolean()),
});

const LATER_EDITS =
  'The edits up to the cut one were applied together. Any later edits of that call never arrived; send them again.';

type PieceArgs = z.infer<typeof pieceSchema>;

export class PieceRefused extends Error {
  constructor(readonly piece: WrongPiece) {
    super(askAgain(piece));
  }
}

export async function planPiece(
  toolName: string,
  { path, content, more }: PieceArgs,
  context: ToolContext,
): Promise<Plan> {
  if (/[/\\]$/.test(path))
    throw new Error(`Cannot write ${path}: that names a folder. Folders are made with their first file.`);
  const target = await attempting(`write ${path}`, () => locateAllowed(context.host, path));
  const text = more ? withoutHalfPair(content) : content;
  const piece = { text, closed: true, unfinished: more === true, startsAfresh: toolName === 'write_file' };
  const joined = await placePiece(context, target, piece);
  if (!joined) throw new Error(NO_DRAFT);
  if (joined.kind === 'wrong') throw new PieceRefused(joined);
  if (more) return planGrowth(target, joined, context);

  return planFinish(target, joined, context);
}

async function planFinish(target: Target, joined: Joined, context: ToolContext): Promise<Plan> {
  const { edit, text, seams } = joined;
  // A whole new file also settles a cut edit to it.
  const draft = joined.draft ?? draftsOf(context.store.session, target.file).at(-1);
  const replaced = draft && !text.startsWith(draft.text) ? draft : undefined;
  const write = {
    target,
    change: edit ? [...edit.whole, { old_text: edit.oldText, new_text: text }] : text,
    draft: draft && { draftId: draft.id, replacesDraft: replaced !== undefined },
    seams,
    cautions: replaced ? await cautionsForReplacing(replaced, text) : [],
    remarks: [...seamRemarks(joined), ...(edit ? [LATER_EDITS] : [])],
  };
  return planWrite(write, context);
}

/** A draft is guarded like the file that it was to become. */
async function cautionsForReplacing(draft: Draft, text: string): Promise<string[]> {
  const placeholder = await findPlaceholder(draft.text, text);
  if (placeholder) throw new PieceRefused({ kind: 'wrong', draft, slip: 'placeholder', quote: placeholder });
  if (!shrinksALot(draft.text, text)) return [];
  return [`It replaces a draft of ${plural(countLines(draft.text), 'line')} with ${countLines(text)}.`];
}

async function planGrowth(target: Target, joined: Joined, context: ToolContext): Promise<Plan> {
  const draft = await draftUpdate(context.host, target, joined, 'The model has not sent the rest yet.');
  const text = [
    `The draft of ${target.path} now has ${describeSize(joined.text)}. Nothing is written until a piece comes without "more".`,
    ...seamRemarks(joined),
    `Send the next piece with continue_file, and begin its content by repeating this exactly:\n${taggedAnchor(joined.text)}`,
  ].join('\n');
  return { run: async () => ({ result: { text, summary: 'Added to the draft' }, draft: { ...draft, growing: true } }) };
}
