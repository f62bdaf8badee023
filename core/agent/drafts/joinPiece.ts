// Which draft a piece belongs to, and what that draft would then hold.

import { squeeze } from '../../salvage/align';
import type { Piece } from '../../salvage/recover';
import { goesOnFrom, judgePiece, type SentPiece } from '../../salvage/seam';
import type { Draft, DraftUpdate, Slip } from '../../salvage/types';

/** A shorter draft could begin any file. */
const TELLING_LENGTH = 20;

export interface Arrival extends Piece, Pick<SentPiece, 'unfinished'> {
  /** The id of the latest user message. */
  turn: string;
  /** The rest of the file round an edit's new text, if that can be told. */
  around(edit: NonNullable<Draft['edit']>): Promise<SentPiece['around']>;
}

/** A piece that was taken: the first `keep` characters of `draft`, then `append`. */
export interface Joined extends Pick<Draft, 'text' | 'edit' | 'seams' | 'closed' | 'turn'> {
  kind: 'proved' | 'doubtful';
  /** The draft that it extends or takes the place of. */
  draft?: Draft;
  keep: number;
  append: string;
}

export interface WrongPiece {
  kind: 'wrong';
  draft: Draft;
  slip: Slip;
  quote?: string;
}

/** Places a piece among the drafts of its file. Undefined if it goes on from a draft, and there is none. */
export async function joinPiece(drafts: Draft[], piece: Arrival): Promise<Joined | WrongPiece | undefined> {
  const candidates = piece.startsAfresh ? drafts.filter(({ edit }) => edit?.oldText === piece.edit?.oldText) : drafts;
  const draft = draftFor(candidates, piece);
  if (!draft) return piece.startsAfresh ? firstPiece(drafts, piece) : undefined;

  // Once the user has spoken, a write may be meant to start something else.
  const isExpected = !piece.startsAfresh || draft.turn === piece.turn;
  const held = isExpected ? draft : { path: draft.path, text: draft.text, closed: draft.closed };
  const edit = piece.edit ?? draft.edit;
  const verdict = await judgePiece(held, { ...piece, around: edit && (await piece.around(edit)) });
  if (!isExpected && !(verdict.kind !== 'wrong' && verdict.keep > 0)) return newWrite(draft, piece);
  return verdict.kind === 'wrong' ? { ...verdict, draft } : joined(verdict, draft, { ...piece, edit });
}

/** A file can have several drafts. The piece goes to the one that it fits, else to the newest. */
function draftFor(drafts: Draft[], piece: Arrival): Draft | undefined {
  const fits = (draft: Draft): boolean => goesOnFrom(draft, { ...piece, around: undefined });
  return (drafts.length > 1 ? drafts.findLast(fits) : undefined) ?? drafts.at(-1);
}

function joined(join: Pick<Joined, 'kind' | 'keep' | 'append'>, draft: Draft | undefined, piece: Arrival): Joined {
  const { kind, keep, append } = join;
  const earlier = draft && keep > 0 ? draft.seams : [];
  const text = (draft?.text.slice(0, keep) ?? '') + append;
  const { edit, closed, turn } = piece;
  return { ...join, draft, text, edit, closed, turn, seams: kind === 'doubtful' ? [...earlier, keep] : earlier };
}

/** While an edit to the file is cut, a whole file may really be only the rest of that edit. */
function firstPiece(drafts: Draft[], piece: Arrival): Joined | WrongPiece {
  const cutEdits = piece.edit ? [] : drafts;
  const isItsText = (draft: Draft): boolean =>
    squeeze(draft.text).length >= TELLING_LENGTH && goesOnFrom(draft, { ...piece, around: undefined });
  const expected = cutEdits.findLast(({ turn }) => turn === piece.turn);
  const mistaken = cutEdits.findLast(isItsText) ?? (expected?.slip === 'wrongTool' ? undefined : expected);
  if (mistaken) return { kind: 'wrong', draft: mistaken, slip: 'wrongTool' };
  return joined({ kind: cutEdits.length > 0 ? 'doubtful' : 'proved', keep: 0, append: piece.text }, undefined, piece);
}

/** An unfinished write only takes the place of a shorter draft. Otherwise it becomes a draft beside it. */
function newWrite(draft: Draft, piece: Arrival): Joined | WrongPiece {
  if (piece.unfinished && draft.text.startsWith(piece.text)) return { kind: 'wrong', draft, slip: 'shorter' };
  const displaces = !piece.unfinished || piece.text.length > draft.text.length;
  return joined({ kind: 'proved', keep: 0, append: piece.text }, displaces ? draft : undefined, piece);
}

/** The same draft, waiting for another reason. */
export function withReason({ text, revision, ...draft }: Draft, reason: string): DraftUpdate {
  return { ...draft, reason, keep: text.length, append: '' };
}
