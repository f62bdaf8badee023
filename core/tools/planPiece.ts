// What write_file and continue_file do with a whole piece: grow a draft, or finish the file.
import * as z from 'zod/mini';
import { attempting } from '../errors';
import { locateAllowed, type Target } from '../files/paths';
import { taggedAnchor } from '../salvage/anchor';
import { aroundSeam, type Joined, joinPiece, whyMisplaced } from '../salvage/drafts';
import { withoutHalfPair } from '../salvage/scanner';
import { describeSize } from '../session/wording';
import { draftsOf, draftUpdate } from './draftUpdate';
import { planWrite } from './planWrite';
import type { Plan, ToolContext } from './tool';

export const pieceSchema = z.object({
  path: z.string().check(z.minLength(1)),
  content: z.string(),
  more: z.optional(z.boolean()),
});

const LATER_EDITS =
  'The edits up to the cut one were applied together. Any later edits of that call never arrived; send them again.';

type PieceArgs = z.infer<typeof pieceSchema>;

export async function planPiece(
  toolName: string,
  { path, content, more }: PieceArgs,
  context: ToolContext,
): Promise<Plan> {
  if (/[/\\]$/.test(path))
    throw new Error(`Cannot write ${path}: that names a folder. Folders are made with their first file.`);
  const target = await attempting(`write ${path}`, () => locateAllowed(context.host, path));
  const drafts = draftsOf(context.store.session, target.file);
  const piece = { text: more ? withoutHalfPair(content) : content };
  const misplaced = whyMisplaced(drafts, toolName, piece, false);
  if (misplaced) throw new Error(misplaced);
  const joined = joinPiece(drafts, toolName, piece, false);
  if (joined.verdict === 'behind') {
    throw new Error(
      `This only repeats text that the draft of ${target.path} already has, and ends before it does. Nothing was written.\n` +
        `Call continue_file, and begin its content by repeating the end of the draft:\n${taggedAnchor(joined.text)}`,
    );
  }
  if (more) return planGrowth(target, joined, context);

  // A whole new file also settles a cut edit to it.
  const draft = joined.draft ?? drafts.at(-1);
  const { edit, text, seams } = joined;
  const remarks = seamRemarks(joined);
  if (edit) remarks.push(LATER_EDITS);
  return planWrite(
    {
      target,
      change: edit ? [...edit.whole, { old_text: edit.oldText, new_text: text }] : text,
      draft: draft && { draftId: draft.id, replacesDraft: !text.startsWith(draft.text) },
      seams,
      remarks,
    },
    context,
  );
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

export function seamRemarks({ verdict, keep, text }: Joined): string[] {
  if (verdict !== 'unverified') return [];
  if (keep === 0) return [`This did not fit the earlier draft, so it replaced it. It begins:\n${aroundSeam(text, 0)}`];
  return [
    `This did not begin by repeating the end of the draft, so the seam is unverified. It reads:\n${aroundSeam(text, keep)}`,
  ];
}
