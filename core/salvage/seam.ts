// The verdict on a piece that is meant to extend a draft: proved, doubtful or wrong.

import { squeeze } from './align';
import { type Evidence, evidenceAgainst } from './evidence';
import { fitsAnywhereInRun, guessedJoins, type Join, type Reading, replacingJoin, shownJoins } from './joins';
import { findPlaceholder, placeholderIn, trailingOff } from './losses';
import { beginsAlike, beginsInside, isMisaligned, onlyRepeats, shareKept } from './repeats';
import { isParserGap, type SyntaxFault, syntaxFaults } from './syntax';
import { type Slip, SUSPICIONS } from './types';
import { isMarkdown, isOnlyWrapping } from './wrapping';

/** A parser that stumbles on more lines of the draft than this does not know the file's dialect. */
const FAULTY_LINES_TOLERATED = 3;
const LINE_SHOWN = 200;
/** A restart with this share of the draft's lines has left nothing out that matters. */
const FAITHFUL_RESTART = 0.9;
/** A shorter draft is little to lose, but has too few lines to prove a restart. */
const SHORT_DRAFT = 200;

export type Verdict =
  | { kind: 'proved' | 'doubtful'; keep: number; append: string }
  /** `quote` is the text that shows the slip. */
  | { kind: 'wrong'; slip: Slip; quote?: string };

export type HeldText = { path: string; text: string; closed?: boolean; growing?: boolean; slip?: Slip };

export interface SentPiece extends Omit<Reading, 'isMarkdown'> {
  text: string;
  /** For the new text of an edit: the rest of the file. Null if that is not known. */
  around?: { before: string; after: string } | null;
}

const wrong = (slip: Slip, quote?: string): Verdict => ({ kind: 'wrong', slip, quote });

export async function judgePiece(draft: HeldText, sent: SentPiece): Promise<Verdict> {
  const piece = { ...sent, text: withEndingsOfDraft(draft.text, sent.text) };
  const reading = readingOf(draft, piece);
  const shown = shownJoins(draft.text, piece.text, reading);
  if (shown.length > 0) return choose(draft, piece, shown);

  const guesses = guessedJoins(draft.text, piece.text, reading);
  if (!piece.startsAfresh && fitsAnywhereInRun(draft.text, piece.text)) return choose(draft, piece, guesses);
  if (piece.text.trim() === '' && !piece.startsAfresh) return judgeNothingLeft(draft, piece, '');
  if (onlyRepeats(draft.text, piece.text, piece.unfinished) || (piece.unfinished && isOnlyWrapping(piece.text))) {
    return wrong(piece.startsAfresh ? 'shorter' : 'behind');
  }
  const replacing = replacingJoin(draft.text, piece.text, reading);
  if (beginsAlike(draft.text, replacing.append)) return judgeRestart(draft, replacing);
  if (isMisaligned(draft.text, piece.text)) return wrong('misaligned');
  if (!piece.startsAfresh || draft.growing) return choose(draft, piece, guesses);
  return judgeRestOrNewFile(draft, piece, guesses, replacing);
}

/** Whether the piece begins by repeating the end of the draft, and goes on from there. */
export function goesOnFrom(draft: HeldText, sent: SentPiece): boolean {
  const [join] = shownJoins(draft.text, withEndingsOfDraft(draft.text, sent.text), readingOf(draft, sent));
  return join !== undefined && join.keep > 0;
}

function readingOf({ path }: HeldText, { startsAfresh, unfinished }: SentPiece): Reading {
  return { startsAfresh, unfinished, isMarkdown: isMarkdown(path) };
}

function withEndingsOfDraft(draft: string, piece: string): string {
  const [hasCrLf, hasLf] = [draft.includes('\r\n'), /(?<!\r)\n/.test(draft)];
  if (hasCrLf === hasLf) return piece;
  // A cut can fall between the two characters of a line ending.
  return hasCrLf ? piece.replace(/\r?\n/g, '\r\n') : piece.replace(/\r(?=\n|$)/g, '');
}

/** Among the joins, the first that parses and that nothing speaks against wins. */
async function choose(draft: HeldText, piece: SentPiece, joins: Join[]): Promise<Verdict> {
  const [likeliest] = joins;
  if (!likeliest) return wrong('misaligned');
  const isTheDraft = likeliest.keep === 0 && squeeze(likeliest.append) === squeeze(draft.text);
  if (isTheDraft) return judgeNothingLeft(draft, piece, '');
  if (likeliest.append.trim() === '') return judgeNothingLeft(draft, piece, likeliest.append);
  // A placeholder may have begun before the cut, or may follow code on the broken line.
  const brokenLine = draft.text.slice(0, likeliest.keep).split('\n').at(-1);
  const placeholder = placeholderIn(`${brokenLine}${likeliest.append.split('\n', 1)}\n${likeliest.append}`, draft.text);
  if (placeholder) return wrong('placeholder', placeholder);

  const possible: { join: Join; evidence?: Evidence }[] = [];
  for (const join of joins) {
    const { state, line } = await syntaxOf(draft, piece, join);
    if (state === 'broken') continue;
    const ofParser: Evidence | undefined = state === 'brokenLater' ? { slip: 'laterSyntax', quote: line } : undefined;
    const evidence = evidenceInText(draft, piece, join) ?? ofParser;
    if (state === 'clean' && !evidence) return accepted(join);
    possible.push({ join, evidence });
  }
  const { join, evidence } = possible.find((each) => !each.evidence) ?? possible[0] ?? {};
  if (!join) return wrong('syntax', aroundSeam(draft.text + likeliest.append, likeliest.keep));
  if (!evidence) return accepted(join);
  // Asking the model again is cheaper than asking the user. But the evidence may be mistaken, so it is asked only once.
  const wasAskedAgain = SUSPICIONS.some((slip) => slip === draft.slip);
  return wasAskedAgain ? accepted({ ...join, proved: false }) : wrong(evidence.slip, evidence.quote);
}

function evidenceInText({ path, text }: HeldText, { unfinished }: SentPiece, join: Join): Evidence | undefined {
  if (join.unfit) return { slip: 'spacing' };
  return join.keep > 0 ? evidenceAgainst({ path, draft: text, append: join.append, unfinished }) : undefined;
}

function accepted({ keep, append, proved }: Join): Verdict {
  return { kind: proved ? 'proved' : 'doubtful', keep, append };
}

/** The model says that the draft is all there is. That is believable if it had closed the text itself. */
async function judgeNothingLeft(draft: HeldText, piece: SentPiece, spacing: string): Promise<Verdict> {
  const append = draft.text.endsWith('\n') ? '' : spacing;
  const join = { keep: draft.text.length, append, proved: Boolean(draft.closed || draft.growing) };
  if (piece.unfinished) return wrong('behind');
  if (join.proved) return accepted(join);
  if (draft.slip !== 'nothingLeft') return wrong('nothingLeft');
  return (await syntaxOf(draft, piece, join)).state === 'broken' ? wrong('nothingLeft') : accepted(join);
}

async function judgeRestart(draft: HeldText, join: Join): Promise<Verdict> {
  const placeholder = placeholderIn(join.append, draft.text) ?? (await findPlaceholder(draft.text, join.append));
  if (placeholder) return wrong('placeholder', placeholder);
  if (join.append.length <= draft.text.length) return wrong('shorter');
  const proved = isFaithfulRestart(draft.text, join.append) && !trailingOff(join.append, draft.text);
  return accepted({ ...join, proved });
}

function isFaithfulRestart(draft: string, text: string): boolean {
  // What stands before the draft's own start may be a remark or a new first line.
  const hasLeadIn = beginsInside(draft, text);
  const lacksStart = beginsInside(text, draft);
  if (draft.length < SHORT_DRAFT || hasLeadIn || lacksStart) return false;
  return shareKept(draft, text) >= FAITHFUL_RESTART;
}

/** A call that starts a file holds text that fits nowhere. It may be only the rest, or another version altogether. */
async function judgeRestOrNewFile(draft: HeldText, piece: SentPiece, guesses: Join[], whole: Join): Promise<Verdict> {
  const isLonger = whole.append.length > draft.text.length;
  if (isLonger && draft.text.length < SHORT_DRAFT) return judgeRestart(draft, whole);
  const standsAlone = piece.unfinished ? undefined : (await syntaxFaults(draft.path, whole.append))?.length === 0;
  const asRest = await choose(draft, piece, guesses);
  const restParses = asRest.kind !== 'wrong' && (await syntaxOf(draft, piece, asRest)).state === 'clean';
  if (restParses && standsAlone === false) return asRest;
  if (!isLonger) return wrong('shorter');
  const isMeant = (standsAlone && asRest.kind === 'wrong') || draft.slip === 'unclear';
  return isMeant ? judgeRestart(draft, whole) : wrong('unclear');
}

async function syntaxOf(draft: HeldText, piece: SentPiece, join: Omit<Join, 'proved'>): Promise<SeamSyntax> {
  // A file that was sent again from its start has no seam. That is also the way past a parser that is mistaken.
  const sentWhole = piece.startsAfresh && join.append.trim() !== '' && piece.text.startsWith(draft.text);
  if (join.keep === 0 || sentWhole) return { state: 'clean' };
  if (piece.around === null) return { state: 'unknown' };
  const { before = '', after = '' } = piece.around ?? {};
  const text = before + draft.text + join.append + (piece.unfinished ? '' : after);
  // What an edit leaves open, a later edit may close.
  return syntaxAtSeam(draft.path, text, before.length + join.keep, !piece.unfinished && !piece.around);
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

// What a parser says about the place where a piece meets its draft.

interface SeamSyntax {
  /** `unknown`: there is no parser, or it was lost in the draft already. `broken` is at the seam itself. */
  state: 'clean' | 'unknown' | 'broken' | 'brokenLater';
  /** The line that is broken later. */
  line?: string;
}

/** `isWhole`: the file ends where `text` does, so whatever was open at the seam must have been closed. */
async function syntaxAtSeam(path: string, text: string, seam: number, isWhole: boolean): Promise<SeamSyntax> {
  const end = isWhole ? text.trimEnd().length : text.lastIndexOf('\n');
  const faults = (await syntaxFaults(path, text))?.filter(({ at }) => isWhole || at < end);
  if (!faults) return { state: 'unknown' };
  const lineStart = text.lastIndexOf('\n', seam - 1) + 1;
  const from = startOfWord(text, seam);
  // Some parsers report a string that never ends at its opening quote.
  const opensString = (at: number): boolean => at >= lineStart && /["']/.test(text.charAt(at));
  const earlier = faults.filter(({ at }) => at < from && !opensString(at));
  const fault = faults[earlier.length];
  if (!fault) return { state: 'clean' };
  if (wasAlreadyLost(text, earlier, fault)) return { state: 'unknown' };
  // What the seam leaves open may only be noticed many lines on, or at the end of the file.
  const openedAtSeam = fault.constructAt >= lineStart && !text.slice(seam, fault.constructAt).includes('\n');
  const leftOpen = fault.statementAt < seam && (openedAtSeam || fault.at >= end);
  if (leftOpen || fault.at <= endOfNextLine(text, seam)) return { state: 'broken' };
  const at = Math.min(fault.at, end);
  const [line] = text.slice(text.lastIndexOf('\n', at - 1) + 1, at + LINE_SHOWN).split('\n');
  const mayBeCutString = !isWhole && /["'`]/.test(line ?? '');
  return earlier.length > 0 || mayBeCutString || isParserGap(path, text, line)
    ? { state: 'unknown' }
    : { state: 'brokenLater', line };
}

function wasAlreadyLost(text: string, earlier: SyntaxFault[], fault: SyntaxFault): boolean {
  const lines = new Set(earlier.map(({ at }) => text.lastIndexOf('\n', at)));
  return lines.size > FAULTY_LINES_TOLERATED || earlier.some(({ at }) => at >= fault.statementAt);
}

function startOfWord(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && /\w/.test(text.charAt(start - 1))) start--;
  return start;
}

/** A line that is left open is often only noticed on the next line that has text. */
function endOfNextLine(text: string, offset: number): number {
  const twoLines = /[^\n]*\s*[^\n]*/y;
  twoLines.lastIndex = offset;
  return offset + (twoLines.exec(text)?.[0].length ?? 0);
}
