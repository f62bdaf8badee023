import type { StructuredPatchHunk } from 'diff';

/** Diffing takes time in the square of the distance. */
const MAX_DISTANCE = 1_500;

/** The lines in which two texts differ, whatever their line endings. Undefined if they are too far apart to diff. */
export async function hunksBetween(
  before: string,
  after: string,
  context: number,
): Promise<StructuredPatchHunk[] | undefined> {
  const { structuredPatch } = await import('diff');
  const [from = '', to = ''] = [before, after].map((text) => text.replace(/\r\n?/g, '\n'));
  return structuredPatch('', '', from, to, '', '', { context, maxEditLength: MAX_DISTANCE })?.hunks;
}
