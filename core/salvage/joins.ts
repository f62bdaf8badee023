// The ways in which a piece could belong to a draft, found from the two texts alone. The rules are in docs/cut-offs.md.

import { beyondDraft, occursOnce, offsetAfter, offsetOfLast, overlaps, squeeze } from './align';
import { anchorIsTelling, anchorOf, endsInRun } from './anchor';
import { FILE_START } from './repeats';
import { fitSpacing } from './spacing';
import { firstFence, withAndWithoutBreak, withoutClosingFence, withoutHalfClosing, withoutTags } from './wrapping';

// These lengths do not count white space.
/** An overlap of this length, which the draft holds only once, is no accident. */
const PROOF = 32;
/** A shorter overlap is only believable where it begins a line or a word. */
const HINT = 8;
const LONGEST_LEAD_IN = 200;

/** Only very repetitive text has more overlaps, and then the shortest are the likeliest. */
const OVERLAPS_TRIED = 200;

/** The first `keep` characters of the draft, then `append`. */
export interface Join {
  keep: number;
  append: string;
  proved: boolean;
  /** Its white space cannot be trusted. */
  unfit?: boolean;
}

export interface Reading {
  /** It came through a call that starts a file, such as `write_file`. */
  startsAfresh: boolean;
  /** More is to come: it was cut, or says so. */
  unfinished: boolean;
  isMarkdown: boolean;
}

/** A text beside its form without white space. */
interface Text {
  raw: string;
  bare: string;
}

const textOf = (raw: string): Text => ({ raw, bare: squeeze(raw) });

/** The joins that the piece's own start shows: it repeats the end of the draft, or starts the file again. */
export function shownJoins(draftText: string, piece: string, reading: Reading): Join[] {
  const draft = textOf(draftText);
  const spellings = withAndWithoutBreak(piece);
  const joins = spellings.flatMap((spelling) => unwrapAndAlign(draft, spelling, reading));
  const differ = joins.some(({ append }) => append !== joins[0]?.append);
  return joins.map((join) => ({ ...join, proved: join.proved && !differ }));
}

function unwrapAndAlign(draft: Text, wrapped: string, reading: Reading): Join[] {
  const piece = withoutTags(draft.raw, wrapped);
  const finish = (joins: Join[], fence: string | undefined): Join[] =>
    joins.map((join) => withoutClosing(draft.raw, join, { ...reading, fence, tagged: piece !== wrapped }));

  const asSent = align(draft, textOf(piece), reading);
  const opening = firstFence(piece);
  const leadIn = opening && squeeze(piece.slice(0, opening.from)).length;
  // A wrapping fence can happen to match one in the draft, so a fence at the very start is tried as wrapping first.
  const mayWrap =
    asSent.length > 0
      ? leadIn === 0 && !piece.startsWith(anchorOf(draft.raw))
      : (leadIn ?? Infinity) <= LONGEST_LEAD_IN;
  const inFence = opening && mayWrap ? alignAfterRemark(draft, textOf(piece.slice(opening.to)), reading) : [];
  if (inFence.length > 0) return finish(inFence, opening?.fence);
  return finish(asSent.length > 0 ? asSent : alignAfterRemark(draft, textOf(piece), reading), undefined);
}

function alignAfterRemark(draft: Text, piece: Text, reading: Reading): Join[] {
  const anchor = squeeze(anchorOf(draft.raw));
  const remark = piece.bare.slice(0, LONGEST_LEAD_IN + anchor.length).indexOf(anchor);
  // What stands before a whole copy of the draft may be a new first line of the file.
  const mayBeTheFiles = reading.startsAfresh && piece.bare.includes(draft.bare);
  const isRemark = remark > 0 && !mayBeTheFiles && anchor.length >= PROOF && !endsInRun(draft.raw);
  const direct = align(draft, piece, reading);
  if (direct.length > 0 || !isRemark) return direct;
  const joins = align(draft, textOf(piece.raw.slice(offsetAfter(piece.raw, remark))), reading);
  return joins.map((join) => ({ ...join, proved: join.proved && occursOnce(draft.bare, anchor) }));
}

function align(draft: Text, piece: Text, { startsAfresh }: Reading): Join[] {
  const anchor = anchorOf(draft.raw);
  const restarts = piece.bare.startsWith(draft.bare);
  if (startsAfresh && restarts) return [restart(draft.raw, piece.raw)];
  if (startsAfresh && draft.bare.startsWith(piece.bare)) return [];

  if (piece.raw.startsWith(anchor)) {
    return unlessRepeatedAgain(draft, after(draft.raw, piece.raw.slice(anchor.length), anchorIsTelling(draft.raw)));
  }
  if (fitsAnywhereInRun(draft.raw, piece.raw)) return [];
  if (restarts && anchor !== draft.raw) return [restart(draft.raw, piece.raw)];
  const found = overlaps(draft.bare, piece.bare);
  const [longest = 0] = found;
  const anchorLength = squeeze(anchor).length;
  const isAnchor = found.includes(anchorLength) && !endsInRun(draft.raw);
  if (!isAnchor && (longest < PROOF || !occursOnce(draft.bare, piece.bare.slice(0, longest)))) return [];
  const length = isAnchor ? anchorLength : longest;
  return unlessRepeatedAgain(draft, afterSample(draft.raw, piece.raw, length));
}

/** The piece repeats the last `length` visible characters of the draft, in white space that may be its own. */
function afterSample(draft: string, piece: string, length: number): Join {
  const end = offsetAfter(piece, length);
  const sample = { real: draft.slice(offsetOfLast(draft, length)).trimEnd(), sent: piece.slice(0, end).trimStart() };
  const { text, fit } = fitSpacing(draft, sample, piece.slice(end));
  // After a cut among blank lines or in an indent, only a faithful copy shows how much of that is already there.
  const cutSpacing = draft.slice(draft.trimEnd().length);
  const spacingIsCertain = cutSpacing.length < 2 || piece.trimStart().startsWith(sample.real + cutSpacing);
  return { ...after(draft, beyondDraft(draft, text), fit === 'proved' && spacingIsCertain), unfit: fit === 'unfit' };
}

/** Whether the piece begins inside the run of equal text that ends the draft, where no overlap proves anything. */
export function fitsAnywhereInRun(draft: string, piece: string): boolean {
  return endsInRun(draft) && overlaps(squeeze(draft), squeeze(piece)).filter((length) => length >= PROOF).length > 1;
}

function restart(draft: string, sent: string): Join {
  const piece = draft.slice(0, draft.length - draft.trimStart().length) + sent.trimStart();
  if (piece.startsWith(draft)) return after(draft, piece.slice(draft.length), true);
  // Where the anchor is the whole draft, other spacing may as well be a careless copy of it as a new start.
  if (anchorOf(draft) === draft) return { keep: 0, append: piece, proved: false };
  return afterSample(draft, piece, squeeze(draft).length);
}

function after(draft: string, append: string, proved = false): Join {
  return { keep: draft.length, append, proved };
}

function overlapping(draft: string, piece: string, length: number): Join {
  return after(draft, beyondDraft(draft, piece.slice(offsetAfter(piece, length))));
}

/** Some models quote the anchor and only then begin their piece, from the anchor or the broken line once more. */
function unlessRepeatedAgain(draft: Text, join: Join): Join[] {
  if (endsInRun(draft.raw)) return [join];
  const append = squeeze(join.append);
  const [again = 0] = overlaps(draft.bare, append);
  const isTelling = again >= PROOF || (again >= HINT && startsLine(draft.raw, again));
  const isRepeat = isTelling && occursOnce(draft.bare, append.slice(0, again));
  const start = draft.bare.slice(0, FILE_START);
  const startsOver = start.length === FILE_START && append.includes(start) && occursOnce(draft.bare, start);
  if (!isRepeat) return [{ ...join, proved: join.proved && !startsOver }];
  const joins = [{ ...join, proved: false }, overlapping(draft.raw, join.append, again)];
  return again >= squeeze(anchorOf(draft.raw)).length ? joins.reverse() : joins;
}

function withoutClosing(draft: string, join: Join, wrap: Reading & { fence?: string; tagged: boolean }): Join {
  const { fence, tagged, unfinished } = wrap;
  const whole = unfinished && (fence || tagged) ? withoutHalfClosing(draft, join.append) : join.append;
  const { append, sure } = withoutClosingFence({ ...wrap, draft: draft.slice(0, join.keep), append: whole });
  return { ...join, append, proved: join.proved && sure };
}

/** The ways to go on from the draft when nothing shows where the piece belongs, the likeliest first. */
export function guessedJoins(draft: string, wrapped: string, reading: Reading): Join[] {
  const { piece, fence } = likelyContent(draft, wrapped, reading);
  const found = overlaps(squeeze(draft), squeeze(piece));
  // Among equal lines, a model starts the broken one again, not all of those that it could have.
  const lengths = endsInRun(draft)
    ? inRun(draft, piece, found)
    : found.slice(-OVERLAPS_TRIED).filter((length) => isHint(draft, length));
  const overlapped = lengths.slice(0, 2).map((length) => overlapping(draft, piece, length));
  const straightOn = after(draft, draft.endsWith('\r') ? piece.replace(/^\r/, '') : piece);
  const indentAgain = after(draft, beyondDraft(draft, piece));
  // Closing brackets come line after line, so one that is repeated is more likely new.
  const goesOn = /\n\s*$/.test(draft.slice(-LONGEST_LEAD_IN)) && (lengths[0] ?? 0) < HINT;
  const joins = goesOn ? [straightOn, indentAgain, ...overlapped] : [...overlapped, straightOn];
  return joins.map((join) => withoutClosing(draft, join, { ...reading, fence, tagged: false }));
}

/** The piece as a file of its own. */
export function replacingJoin(draft: string, wrapped: string, reading: Reading): Join {
  const { piece, fence } = likelyContent(draft, wrapped, reading);
  return withoutClosing(draft, { keep: 0, append: piece, proved: false }, { ...reading, fence, tagged: false });
}

/** With nothing to prove it, a fence is only taken for wrapping in a file that has none of its own. */
function likelyContent(draft: string, wrapped: string, { isMarkdown }: Reading): { piece: string; fence?: string } {
  const piece = withoutTags(draft, wrapped);
  const opening = isMarkdown || firstFence(draft) ? undefined : firstFence(piece);
  const wraps = opening && piece.slice(0, opening.from).trim() === '';
  return wraps ? { piece: piece.slice(opening.to), fence: opening.fence } : { piece };
}

function inRun(draft: string, piece: string, found: number[]): number[] {
  const anchor = anchorOf(draft);
  if (anchorIsTelling(draft) && piece.trimStart().startsWith(anchor.trimEnd())) return [squeeze(anchor).length];
  const shortest = found.slice(-OVERLAPS_TRIED).findLast((length) => startsLine(draft, length));
  return shortest === undefined || draft.endsWith('\n') ? [] : [shortest];
}

function isHint(draft: string, length: number): boolean {
  const startsWord = length > 2 && /^\W\w/.test(draft.slice(offsetOfLast(draft, length) - 1));
  return length >= HINT || startsWord || startsLine(draft, length);
}

/** Whether the last `length` visible characters of the draft are the first of a line. */
function startsLine(draft: string, length: number): boolean {
  const start = offsetOfLast(draft, length);
  return draft.slice(draft.lastIndexOf('\n', start) + 1, start).trim() === '';
}
