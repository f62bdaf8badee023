// Which draft a piece belongs to, and what that draft would then hold.

import { squeeze } from '../../salvage/align';
import { pathsIn } from '../../salvage/patch';
import { goesOnFrom, judgePiece, type SentPiece } from '../../salvage/seam';
import type { Draft, Piece, Slip } from '../../salvage/types';

/** A shorter draft could begin any file. */
const TELLING_LENGTH = 20;

export interface Arrival extends Piece, Pick<SentPiece, 'unfinished'> {
  /** The id of the latest user message. */
  turn: string;
  /** The file's recent drafts that were kept, discarded or written. */
  ended: Draft[];
  /** The rest of the file round an edit's new text, if that can be told. */
  around(edit: NonNullable<Draft['edit']>): Promise<SentPiece['around']>;
}

/** A piece that was taken: the first `keep` characters of `draft`, then `append`. */
export interface Joined extends Pick<Draft, 'text' | 'edit' | 'patch' | 'seams' | 'closed' | 'turn'> {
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
  const cutEdit = cutEditsFor(drafts, piece).findLast((edit) => tellinglyFits(edit, piece));
  if (cutEdit && !(draft && fits(draft, piece))) return { kind: 'wrong', draft: cutEdit, slip: 'wrongTool' };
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
  return (drafts.length > 1 ? drafts.findLast((draft) => fits(draft, piece)) : undefined) ?? drafts.at(-1);
}

function fits(draft: Draft, piece: Arrival): boolean {
  return goesOnFrom(draft, { ...piece, around: undefined });
}

function tellinglyFits(draft: Draft, piece: Arrival): boolean {
  return squeeze(draft.text).length >= TELLING_LENGTH && fits(draft, piece);
}

/** While an edit to the file is cut, a whole file may really be only the rest of that edit. */
function cutEditsFor(drafts: Draft[], piece: Arrival): Draft[] {
  return piece.startsAfresh && !piece.edit ? drafts.filter(({ edit }) => edit) : [];
}

/** A model that has not noticed the end of a draft may send only its rest, as if that were the file. */
function fromStart(piece: Arrival): Pick<Joined, 'kind' | 'keep' | 'append'> {
  const isOnlyItsRest = (draft: Draft): boolean =>
    tellinglyFits(draft, piece) && !squeeze(piece.text).startsWith(squeeze(draft.text));
  return { kind: piece.ended.some(isOnlyItsRest) ? 'doubtful' : 'proved', keep: 0, append: piece.text };
}

function joined(join: Pick<Joined, 'kind' | 'keep' | 'append'>, draft: Draft | undefined, piece: Arrival): Joined {
  const { kind, keep, append } = join;
  const earlier = draft && keep > 0 ? draft.seams : [];
  const text = (draft?.text.slice(0, keep) ?? '') + append;
  const { edit, closed, turn } = piece;
  // The earlier sections of a cut patch stay with its text, unless a new patch has brought others.
  const patch =
    piece.patch !== undefined && pathsIn(piece.patch).length > 0 ? piece.patch : keep > 0 ? draft?.patch : undefined;
  const unclear =
    piece.unclearAt === undefined ? [] : [Math.max(keep, text.length - piece.text.length + piece.unclearAt)];
  const seams = [...new Set([...earlier, ...(kind === 'doubtful' ? [keep] : []), ...unclear])];
  return { ...join, draft, text, edit, patch, closed, turn, seams };
}

function firstPiece(drafts: Draft[], piece: Arrival): Joined | WrongPiece {
  const cutEdits = cutEditsFor(drafts, piece);
  const expected = cutEdits.findLast(({ turn }) => turn === piece.turn);
  if (expected && expected.slip !== 'wrongTool') return { kind: 'wrong', draft: expected, slip: 'wrongTool' };
  const join = fromStart(piece);
  return joined(cutEdits.length > 0 ? { ...join, kind: 'doubtful' } : join, undefined, piece);
}

/** An unfinished write only takes the place of a shorter draft. Otherwise it becomes a draft beside it. */
function newWrite(draft: Draft, piece: Arrival): Joined | WrongPiece {
  if (piece.unfinished && draft.text.startsWith(piece.text)) return { kind: 'wrong', draft, slip: 'shorter' };
  const displaces = !piece.unfinished || piece.text.length > draft.text.length;
  return joined(fromStart(piece), displaces ? draft : undefined, piece);
}
