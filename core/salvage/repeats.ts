// Recognising a piece that repeats a draft without lining up with its end.
import { occursOnce, overlaps, squeeze } from './align';
import { anchorOf } from './anchor';

// These lengths do not count white space.
const TELLING = 40;
export const FILE_START = 100;
const TELLING_LINE = 8;
const FIRST_LINES = 10;

/** Whether all of the piece is text that the draft has already. */
export function onlyRepeats(draft: string, piece: string, unfinished: boolean): boolean {
  const [had, sent] = [squeeze(draft), squeeze(piece)];
  const couldBeChance = sent.length < TELLING && !unfinished;
  return had.startsWith(sent) || had.endsWith(sent) || (!couldBeChance && had.includes(sent));
}

/** Whether the piece begins as the draft does, give or take some rewording. */
export function beginsAlike(draft: string, piece: string): boolean {
  const start = squeeze(draft).slice(0, FILE_START);
  if (start.length === FILE_START && squeeze(piece).startsWith(start)) return true;
  const lines = tellingLines(draft);
  const first = lines.slice(0, FIRST_LINES).filter((line) => lines.indexOf(line) === lines.lastIndexOf(line));
  const sent = tellingLines(piece).slice(0, FIRST_LINES * 2);
  return first.length > 1 && first.filter((line) => sent.includes(line)).length * 2 >= first.length;
}

/** Whether the start of one text is found further on in the other. */
export function beginsInside(text: string, other: string): boolean {
  return squeeze(other).indexOf(squeeze(text).slice(0, TELLING)) > 0;
}

/** The share of the draft's whole lines that the text has too, with the same white space. */
export function shareKept(draft: string, text: string): number {
  const had = draft.split('\n').filter(isTelling).slice(0, -1);
  const has = new Set(text.split('\n'));
  return had.length === 0 ? 0 : had.filter((line) => has.has(line)).length / had.length;
}

/** Whether the piece goes back into the draft and then departs from it, as with a slip inside the anchor. */
export function isMisaligned(draft: string, piece: string): boolean {
  const [had, sent] = [squeeze(draft), squeeze(piece)];
  if ((overlaps(had, sent)[0] ?? 0) >= TELLING) return false;
  const anchor = squeeze(anchorOf(draft));
  const head = sent.slice(0, anchor.length * 2);
  const partsOfAnchor = Array.from({ length: Math.floor(anchor.length / TELLING) }, (_, part) =>
    anchor.slice(anchor.length - (part + 1) * TELLING).slice(0, TELLING),
  );
  const repeated = [...partsOfAnchor.filter((part) => head.includes(part)), sent.slice(0, TELLING * 1.5)];
  return repeated.some((part) => part.length >= TELLING && occursOnce(had, part));
}

function tellingLines(text: string): string[] {
  return text.split('\n').filter(isTelling).map(squeeze);
}

function isTelling(line: string): boolean {
  return squeeze(line).length >= TELLING_LINE;
}

/** How much of the end of a text is one passage, written over and over. Zero if that is less than three times. */
export function loopLength(text: string): number {
  const end = text.slice(-FILE_START);
  const period = text.length - end.length - text.lastIndexOf(end, text.length - end.length - 1);
  let start = text.length - period;
  while (start > 0 && text[start - 1] === text[start - 1 + period]) start--;
  return text.length - start >= 3 * period ? text.length - start : 0;
}
