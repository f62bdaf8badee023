import type { Draft, DraftUpdate } from '../session/types';
import { taggedAnchor } from './anchor';
import type { Piece } from './recover';
import { findSeam, type Seam } from './seam';

/** A shorter draft could begin any file. */
const TELLING_LENGTH = 20;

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
  if (!draft) return firstPiece(piece, !piece.edit && drafts.length > 0);
  const otherwise = continuing ? 'append' : 'replace';
  const seam = findSeam(draft.text, piece.text, { cut, otherwise, mayBeWhole: draft.growing });
  const seams = seam.keep > 0 ? draft.seams : [];
  return {
    ...seam,
    draft,
    text: draft.text.slice(0, seam.keep) + seam.append,
    edit: piece.edit ?? draft.edit,
    seams: seam.verdict === 'unverified' ? [...seams, seam.keep] : seams,
  };
}

/** `doubtful`: a whole file is sent while an edit to it is cut, and may be only the rest of that edit. */
function firstPiece({ text, edit }: Piece, doubtful: boolean): Joined {
  return {
    keep: 0,
    append: text,
    text,
    edit,
    verdict: doubtful ? 'unverified' : 'verified',
    seams: doubtful ? [0] : [],
  };
}

/**
 * Why a piece must not be taken at all, if that is so. In each case it is a fragment, and taking it would end with
 * that fragment as the file.
 */
export function whyMisplaced(drafts: Draft[], toolName: string, piece: Piece, cut: boolean): string | undefined {
  if (toolName === 'continue_file' && drafts.length === 0) {
    return 'There is no draft of this file to continue. Use write_file or edit_file.';
  }
  const fits = ({ edit, text }: Draft): boolean =>
    edit !== undefined &&
    text.length >= TELLING_LENGTH &&
    findSeam(text, piece.text, { cut, otherwise: 'replace' }).verdict === 'verified';
  const draft = toolName === 'write_file' ? drafts.findLast(fits) : undefined;
  if (!draft) return undefined;
  const advice = 'Call continue_file, and begin its content by repeating the end of the draft:';
  return `This is the text of the cut edit, and write_file would replace the whole file with it.\n${advice}\n${taggedAnchor(draft.text)}`;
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
