// Finding old_text when it differs from the file only in indentation, trailing blanks or look-alike characters.
import type { Span } from '../../session/types';
import { folded } from './lookAlikes';

const PLACES_SOUGHT = 5;
const NUMBERED = /^[ \t]*(\d+)(?:[:|│] ?|\t|→|$)/;

/** The first few places that fit. One that begins at the start of a line takes in that line's indent. */
export function loosePlaces(text: string, wanted: string): Span[] {
  const [lines, wantedLines] = [folded(text).split('\n'), folded(wanted).split('\n')];
  const [bare, sought] = [lines.map(trimmed).join('\n'), wantedLines.map(trimmed).join('\n')];
  if (sought.trim() === '') return [];
  // Blanks that were left out must not let the match begin or end inside something longer.
  const needsLineStart = /^[ \t]+\S/.test(wanted);
  const needsLineEnd = /\S[ \t]+$/.test(wanted.slice(wanted.trimEnd().length - 1));
  const isEdge = (at: number, ofLine: boolean, outside: string): boolean =>
    ofLine ? outside === '' || outside === '\n' : !/^\w\w$/.test(bare.slice(Math.max(0, at - 1), at + 1));

  const places: Span[] = [];
  for (let at = bare.indexOf(sought); at >= 0 && places.length < PLACES_SOUGHT; at = bare.indexOf(sought, at + 1)) {
    const end = at + sought.length;
    if (!isEdge(at, needsLineStart, bare.charAt(at - 1)) || !isEdge(end, needsLineEnd, bare.charAt(end))) continue;
    places.push({ from: realOffset(lines, at), to: realOffset(lines, end) });
  }
  return places;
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

/** The text without the line numbers that some readers show. Undefined unless every line has one. */
export function withoutLineNumbers(text: string, { inOrder }: { inOrder: boolean }): string | undefined {
  const ending = text.endsWith('\n') ? '\n' : '';
  const lines = text.slice(0, text.length - ending.length).split('\n');
  const numbers = lines.map((line) => Number(NUMBERED.exec(line)?.[1]));
  const fit = numbers.every((number, index) => (inOrder ? number === (numbers[0] ?? 0) + index : number >= 0));
  return fit ? lines.map((line) => line.replace(NUMBERED, '')).join('\n') + ending : undefined;
}

export function hasLineNumber(text: string): boolean {
  return text.split('\n').some((line) => NUMBERED.test(line));
}
