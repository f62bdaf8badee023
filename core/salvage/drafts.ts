import type { Draft, DraftUpdate } from '../session/types';
import type { Piece } from './recover';
import { findSeam, type Seam } from './seam';

/** A piece together with the draft that it extends, if there is one. */
export interface Joined extends Seam {
  draft?: Draft;
  text: string;
  edit?: Draft['edit'];
  seams: number[];
}

/** Joins a call's piece to the draft it belongs to, among the drafts of one file. */
export function joinPiece(drafts: Draft[], toolName: string, piece: Piece, cut: boolean): Joined {
  const continuing = toolName === 'continue_file';
  const draft = continuing
    ? draftToContinue(drafts, piece, cut)
    : drafts.findLast(({ edit }) => edit?.oldText === piece.edit?.oldText);
  if (!draft)
    return { keep: 0, append: piece.text, verdict: 'verified', text: piece.text, edit: piece.edit, seams: [] };
  const seam = findSeam(draft.text, piece.text, { cut, otherwise: continuing ? 'append' : 'replace' });
  const seams = seam.keep > 0 ? draft.seams : [];
  return {
    ...seam,
    draft,
    text: draft.text.slice(0, seam.keep) + seam.append,
    edit: piece.edit ?? draft.edit,
    seams: seam.verdict === 'unverified' ? [...seams, seam.keep] : seams,
  };
}

/** A file can have several drafts, one for each cut edit. The piece goes to the one it fits, else to the newest. */
function draftToContinue(drafts: Draft[], piece: Piece, cut: boolean): Draft | undefined {
  if (drafts.length < 2) return drafts[0];
  const fitting = (verdict: Seam['verdict']): Draft | undefined =>
    drafts.findLast(({ text }) => findSeam(text, piece.text, { cut, otherwise: 'append' }).verdict === verdict);
  return fitting('verified') ?? fitting('behind') ?? drafts.at(-1);
}

/** The same draft, waiting for another reason. */
export function withReason({ text, revision, ...draft }: Draft, reason: string): DraftUpdate {
  return { ...draft, reason, keep: text.length, append: '' };
}

/** The lines round a seam, with the seam marked, for the model to check. */
export function aroundSeam(text: string, seam: number): string {
  const before = text
    .slice(Math.max(0, seam - 400), seam)
    .split('\n')
    .slice(-4);
  const after = text.slice(seam, seam + 400).split('\n', 4);
  return `${before.join('\n')}⟦seam⟧${after.join('\n')}`;
}
