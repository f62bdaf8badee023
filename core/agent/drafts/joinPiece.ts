// Which draft a piece belongs to, and what that draft would then hold.

import { squeeze } from '../../salvage/align';
import { taggedAnchor } from '../../salvage/anchor';
import { pathsIn } from '../../salvage/patch';
import { aroundSeam, goesOnFrom, judgePiece, type SentPiece } from '../../salvage/seam';
import type { Piece, Slip } from '../../salvage/types';
import { callsIn } from '../../session/selectors';
import type { Draft, Session } from '../../session/types';
import { applyEdits } from '../../workspace/edits/applyEdits';
import { currentContents } from '../../workspace/files/current';
import type { Target } from '../../workspace/files/locate';
import type { ConversationHost } from '../../workspace/host';
import type { Scope } from '../turn';

/** A shorter draft could begin any file. */
const TELLING_LENGTH = 20;
const ECHO_LENGTH = 40;
export const NO_DRAFT = 'There is no draft of this file to continue. Use write_file or edit_file.';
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
async function joinPiece(drafts: Draft[], piece: Arrival): Promise<Joined | WrongPiece | undefined> {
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
  if (!isExpected && !(verdict.kind !== 'wrong' && verdict.keep > 0)) return newWrite(drafts, draft, piece);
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

function firstPiece(drafts: Draft[], piece: Arrival, displaced?: Draft): Joined | WrongPiece {
  const cutEdits = cutEditsFor(drafts, piece);
  const expected = cutEdits.findLast(({ turn }) => turn === piece.turn);
  if (expected && expected.slip !== 'wrongTool') return { kind: 'wrong', draft: expected, slip: 'wrongTool' };
  const join = fromStart(piece);
  return joined(cutEdits.length > 0 ? { ...join, kind: 'doubtful' } : join, displaced, piece);
}

/** An unfinished write only takes the place of a shorter draft. Otherwise it becomes a draft beside it. */
function newWrite(drafts: Draft[], draft: Draft, piece: Arrival): Joined | WrongPiece {
  if (piece.unfinished && draft.text.startsWith(piece.text)) return { kind: 'wrong', draft, slip: 'shorter' };
  const displaces = !piece.unfinished || piece.text.length > draft.text.length;
  return firstPiece(drafts, piece, displaces ? draft : undefined);
}

export function draftsOf(session: Session, file: string): Draft[] {
  return session.drafts.filter((draft) => draft.file === file);
}

/** Undefined if the piece goes on from a draft, and there is none. */
export async function placePiece(
  { host, store }: Scope,
  { file }: Target,
  piece: Omit<Arrival, 'turn' | 'ended' | 'around'>,
): Promise<Joined | WrongPiece | undefined> {
  const { session } = store;
  const draft = draftsOf(session, file).at(-1);
  if (draft && isEcho(session, draft, piece.text)) return { kind: 'wrong', draft, slip: 'echo' };
  const around: Arrival['around'] = async (edit) => {
    const [before, after, ...more] = (await aroundEdit(host, file, edit)) ?? [];
    return before === undefined || after === undefined || more.length > 0 ? null : { before, after };
  };
  return joinPiece(draftsOf(session, file), {
    ...piece,
    turn: session.turn,
    ended: endedDraftsOf(session, file),
    around,
  });
}

/** A small model may send what it was told of the draft as its rest. In prose, no syntax error would show that. */
function isEcho({ history }: Session, draft: Draft, text: string): boolean {
  const start = text.trimStart().slice(0, ECHO_LENGTH);
  const told = callsIn(history);
  return (
    start.length === ECHO_LENGTH &&
    told.some(({ draftId, result }) => draftId === draft.id && result?.text.startsWith(start))
  );
}

function endedDraftsOf({ changes, discarded = [] }: Session, file: string): Draft[] {
  const written = changes.findLast(({ endedDraft }) => endedDraft?.file === file)?.endedDraft;
  return [written ?? [], discarded.filter((draft) => draft.file === file)].flat();
}

/** The parts of the file between which an edit's new text goes, with the edits before it applied. */
export async function aroundEdit(
  host: ConversationHost,
  file: string,
  edit: NonNullable<Draft['edit']>,
): Promise<string[] | null> {
  // No text file holds this character.
  const gap = '\0';
  try {
    const original = (await currentContents(host, file))?.text ?? '';
    const last = { old_text: edit.oldText, new_text: gap, replace_all: edit.replaceAll };
    return (await applyEdits(original, [...edit.whole, last])).text.split(gap);
  } catch {
    // The write reports why the edit does not apply. Until then the place of its text is simply not known.
    return null;
  }
}

// What the user and the model are told about a piece that was not taken, or was taken without proof.

export function describeSlip(slip: Slip): string {
  return `The piece was not used: it ${SLIPS[slip]}.`;
}

export function slipForUser(slip: Slip): string {
  return `What the model sent was not used: it ${SLIPS[slip]}.`;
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

export class PieceRefused extends Error {
  constructor(readonly piece: WrongPiece) {
    super(askAgain(piece));
  }
}
