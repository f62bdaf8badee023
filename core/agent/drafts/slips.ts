// What the user and the model are told about a piece that was not taken, or was taken without proof.

import { taggedAnchor } from '../../salvage/anchor';
import { aroundSeam } from '../../salvage/seam';
import type { Slip } from '../../salvage/types';
import type { Joined, WrongPiece } from './joinPiece';

/** Each completes "The piece was not used: it…". */
const SLIPS: Record<Slip, string> = {
  nothingLeft: 'adds nothing, but the draft was cut off in the middle of its text',
  behind: 'only repeats text that the draft already has',
  misaligned: 'repeats part of the draft, but not exactly and up to its end',
  placeholder: 'has a placeholder where code belongs',
  shorter: 'would replace the draft with less than the draft has',
  unclear: 'neither goes on from the draft nor starts the same file again',
  syntax: 'makes a syntax error where it meets the draft',
  wrongTool: 'would replace the whole file, while the draft is only the new text of an edit',
  spacing: 'does not keep the indentation and spacing of the draft',
  foreign: 'has a code fence, a tag or a remark that seems to be no part of the file',
  trailsOff: 'trails off instead of writing everything out',
  uneven: 'doubles or breaks the text where it meets the draft',
  laterSyntax: 'makes a syntax error further on',
  echo: 'is a message that was sent to the model, and not text of the file',
};

export function describeSlip(slip: Slip): string {
  return `The piece was not used: it ${SLIPS[slip]}.`;
}

/** Tells the model what was wrong, and asks again. */
export function askAgain({ slip, quote, draft }: WrongPiece): string {
  return [
    `${describeSlip(slip)} Nothing was written, and the draft of ${draft.path} is as it was.`,
    ...(quote ? [quote] : []),
    'Call continue_file. Begin its content by repeating this text exactly, without the tags, then write all the rest:',
    taggedAnchor(draft.text),
  ].join('\n');
}

/** The lines round a seam that nothing proves, for the model to check. */
export function seamRemarks({ kind, keep, text }: Joined): string[] {
  if (kind === 'proved') return [];
  if (keep === 0)
    return [`This is taken as the whole text, without the earlier draft. It begins:\n${aroundSeam(text, 0)}`];
  return [`Nothing proves that this joins the draft in the right place. Check the seam:\n${aroundSeam(text, keep)}`];
}
