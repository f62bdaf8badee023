import type { StructuredPatchHunk } from 'diff';
import { countLines, withLineFeeds } from '../base/text';

/** Diffing takes time in the square of the distance, and a hundred bytes of memory for each line. */
const MAX_DISTANCE = 1_500;
const MAX_LINES = 200_000;

/** The lines in which two texts differ, whatever their line endings. Undefined if they are too far apart to diff. */
export async function hunksBetween(
  before: string,
  after: string,
  context: number,
): Promise<StructuredPatchHunk[] | undefined> {
  const [from, to] = [withLineFeeds(before), withLineFeeds(after)];
  if (from === to) return [];
  const { start, fromEnd } = sharedLines(from, to, context);
  const [old = '', changed = ''] = [from, to].map((text) => text.slice(start, text.length - fromEnd));
  if (countLines(old) + countLines(changed) > 2 * MAX_LINES) return undefined;

  const { structuredPatch } = await import('diff');
  const hunks = structuredPatch('', '', old, changed, '', '', { context, maxEditLength: MAX_DISTANCE })?.hunks;
  const skipped = countLines(from.slice(0, start));
  return hunks?.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + skipped }));
}

/** How many characters of whole lines two texts share at their start and their end, less `spare` lines at each. */
function sharedLines(a: string, b: string, spare: number): { start: number; fromEnd: number } {
  const shortest = Math.min(a.length, b.length);
  let [start, fromEnd] = [0, 0];
  while (start < shortest && a.charCodeAt(start) === b.charCodeAt(start)) start++;
  while (start + fromEnd < shortest && a.charCodeAt(a.length - 1 - fromEnd) === b.charCodeAt(b.length - 1 - fromEnd))
    fromEnd++;

  let end = a.length - fromEnd;
  start = lineStart(a, start);
  for (let line = 0; line < spare; line++) start = lineStart(a, start - 1);
  for (let line = 0; line <= spare; line++) end = a.indexOf('\n', end) + 1 || a.length;
  return { start, fromEnd: a.length - end };
}

function lineStart(text: string, at: number): number {
  return at <= 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}
