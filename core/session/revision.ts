// What the user has made of a proposed write: their own edits, and the hunks that they left out.
import { hunksBetween } from '../salvage/hunks';
import type { Revision, Span } from './types';

const CONTEXT_LINES = 2;

/** Neighbouring changes with their context. The spans count lines, from 0. */
export interface PlacedHunk {
  before: Span;
  after: Span;
  /** As in a unified diff. */
  lines: string[];
}

/** Empty if the change cannot be taken apart: the file is new, or nearly all of it differs. */
export async function hunksOf(before: string, after: string): Promise<PlacedHunk[]> {
  const hunks = before === '' ? [] : await hunksBetween(before, after, CONTEXT_LINES);
  return (hunks ?? []).map(({ oldStart, oldLines, newStart, newLines, lines }) => ({
    before: { from: oldStart - 1, to: oldStart - 1 + oldLines },
    after: { from: newStart - 1, to: newStart - 1 + newLines },
    lines,
  }));
}

export function overlap(a: Span, b: Span): boolean {
  return a.from < b.to && b.from < a.to;
}

/** A hunk is known by its place in the old text, which no edit to the proposal can move. */
export function isLeftOut(hunk: { before: Span }, { leftOut = [] }: Revision): boolean {
  return leftOut.some((span) => overlap(span, hunk.before));
}

/** `after`, with the old lines back wherever a hunk is left out. */
export async function withoutLeftOut(before: string, after: string, revision: Revision): Promise<string> {
  if (!revision.leftOut?.length) return after;
  const hunks = await hunksOf(before, after);
  if (hunks.length === 0 && before !== after)
    throw new Error('the edited text differs too much to leave parts of it out');
  const [oldLines, lines] = [linesOf(before), linesOf(after)];
  for (const hunk of hunks.filter((each) => isLeftOut(each, revision)).reverse()) {
    lines.splice(hunk.after.from, hunk.after.to - hunk.after.from, ...oldLines.slice(hunk.before.from, hunk.before.to));
  }
  return lines.join('');
}

/** Each keeps its own ending. */
function linesOf(text: string): string[] {
  return text.split(/(?<=\n|\r(?!\n))/);
}
