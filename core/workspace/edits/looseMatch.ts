// Finding old_text when it differs from the file only in indentation, trailing blanks or look-alike characters.
import type { Span } from '../../session/types';

const NUMBERED = /^[ \t]*(\d+)(?:[:|│] ?|\t|→|$)/;
const PLACES_SOUGHT = 5;
/** A large file is searched a block at a time, since the search makes several copies of what it is given. */
const BLOCK_LENGTH = 1_000_000;
/** A loose match may begin or end beside one of these, and not inside `max-width`, `1.5` or `a/b`. */
const SEPARATOR = /^$|[\s()[\]{}<>"'`;,]/;
/** As in "1,000" and "don't". */
const separatorInWord = (): RegExp => /\d,\d|\p{L}'\p{L}/u;

/** Characters that a model cannot tell apart, or does not type as the file has them. */
const LOOK_ALIKES: [RegExp, string][] = [
  [/[‘’‚‛′]/g, "'"],
  [/[“”„‟″]/g, '"'],
  [/[\u2010-\u2015\u2212]/g, '-'],
  [/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, ' '],
];

/** Each character stands for one, so an offset into the result is one into the text. */
export function folded(text: string): string {
  return LOOK_ALIKES.reduce((plain, [alike, usual]) => plain.replace(alike, usual), text);
}

/** The first few places that fit. One that begins at the start of a line takes in that line's indent. */
export function loosePlaces(text: string, wanted: string): Span[] {
  const places: Span[] = [];
  const lineCount = wanted.split('\n').length;
  for (let start = 0; start < text.length && places.length < PLACES_SOUGHT; ) {
    const end = afterLines(text, start + BLOCK_LENGTH, 1);
    const found = placesInBlock(text.slice(start, afterLines(text, end, lineCount)), wanted);
    const placed = found.map(({ from, to }) => ({ from: start + from, to: start + to }));
    places.push(...placed.filter(({ from }) => from < end));
    start = end;
  }
  return places;
}

function afterLines(text: string, offset: number, count: number): number {
  let at = offset;
  for (let line = 0; line < count; line++) at = text.indexOf('\n', at) + 1 || text.length;
  return at;
}

function placesInBlock(text: string, wanted: string): Span[] {
  const [lines, wantedLines] = [folded(text).split('\n'), folded(wanted).split('\n')];
  const [bare, sought] = [lines.map(trimmed).join('\n'), wantedLines.map(trimmed).join('\n')];
  if (sought.trim() === '') return [];
  // Blanks that were left out must not let the match begin or end inside something longer.
  const needsLineStart = /^[ \t]+\S/.test(wanted);
  const needsLineEnd = /\S[ \t]+$/.test(wanted.slice(wanted.trimEnd().length - 1));
  const isEdge = (at: number, ofLine: boolean, outside: string): boolean =>
    ofLine ? outside === '' || outside === '\n' : !isInsideWord(bare, at);

  const places: Span[] = [];
  for (let at = bare.indexOf(sought); at >= 0 && places.length < PLACES_SOUGHT; at = bare.indexOf(sought, at + 1)) {
    const end = at + sought.length;
    if (!isEdge(at, needsLineStart, bare.charAt(at - 1)) || !isEdge(end, needsLineEnd, bare.charAt(end))) continue;
    places.push({ from: realOffset(lines, at), to: realOffset(lines, end) });
  }
  return places;
}

function isInsideWord(text: string, at: number): boolean {
  const besideSeparator = SEPARATOR.test(text.charAt(at - 1)) || SEPARATOR.test(text.charAt(at));
  return !besideSeparator || separatorInWord().test(text.slice(Math.max(0, at - 2), at + 2));
}

function trimmed(line: string): string {
  return line.slice(indentOf(line).length).trimEnd();
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

/** From an offset into the trimmed lines to one into the real ones. The start of a line is before its indent. */
function realOffset(lines: string[], offset: number): number {
  let [left, start] = [offset, 0];
  for (const line of lines) {
    const { length } = trimmed(line);
    if (left <= length) return left === 0 ? start : start + indentOf(line).length + left;
    left -= length + 1;
    start += line.length + 1;
  }
  return start;
}

// Models copy the line numbers that a reader showed them. A number is only taken for one if it is the right one.

export interface Replacement {
  old: string;
  new: string;
}

/** The edit without its line numbers, and the line at which it must then fit. Undefined if it has no such reading. */
export function withoutLineNumbers(sent: Replacement): (Replacement & { line: number }) | undefined {
  const [oldNumbers, newNumbers] = [numbersOf(sent.old), numbersOf(sent.new)];
  const [line = Number.NaN] = oldNumbers;
  if (!oldNumbers.every((number, index) => number === line + index)) return undefined;

  const old = stripped(sent.old);
  const last = line + Math.max(oldNumbers.length, newNumbers.length);
  const isNearby = (number: number): boolean => number >= line && number <= last;
  if (!newNumbers.some(isNearby)) return { old, new: sent.new, line };
  // New text that is only partly numbered, or numbered in another way, has no one reading.
  const isNumberedAlike = newNumbers.every(isNearby) && prefixOf(sent.new) === prefixOf(sent.old);
  return isNumberedAlike ? { old, new: stripped(sent.new), line } : undefined;
}

/** NaN for a line that has none. */
function numbersOf(text: string): number[] {
  const lines = text.replace(/\n$/, '').split('\n');
  return lines.map((line) => Number(NUMBERED.exec(line)?.[1]));
}

function prefixOf(text: string): string | undefined {
  return NUMBERED.exec(text.split('\n', 1).join(''))?.[0].trimEnd();
}

function stripped(text: string): string {
  return text.replace(/^.*$/gm, (line) => line.replace(NUMBERED, ''));
}
