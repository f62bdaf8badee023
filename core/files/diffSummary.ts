import type { DiffLine, DiffSummary } from '../session/types';
import { countLines } from '../session/wording';
import { withLineFeeds } from './lineEndings';

const LINES_SHOWN = 40;
const LINE_LENGTH = 200;
/** Diffing takes time in the square of the distance. Beyond this, the change is shown as a rewrite. */
const MAX_DISTANCE = 1_500;

const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'context' };

export async function summariseDiff(before: string, after: string): Promise<DiffSummary> {
  if (before === '') return asRewrite(before, after);
  const { structuredPatch } = await import('diff');
  const options = { context: 2, maxEditLength: MAX_DISTANCE };
  const patch = structuredPatch('', '', withLineFeeds(before), withLineFeeds(after), '', '', options);
  if (!patch) return asRewrite(before, after);
  const lines = patch.hunks.flatMap((hunk) => [diffLine('gap', ''), ...hunk.lines.flatMap(parseLine)]).slice(1);
  const count = (kind: DiffLine['kind']): number => lines.filter((line) => line.kind === kind).length;
  return { added: count('added'), removed: count('removed'), lines: lines.slice(0, LINES_SHOWN) };
}

/** A unified diff for the model. */
export async function patchText(before: string, after: string, room: number): Promise<string> {
  const { structuredPatch } = await import('diff');
  const options = { context: 1, maxEditLength: MAX_DISTANCE };
  const patch = structuredPatch('', '', withLineFeeds(before), withLineFeeds(after), '', '', options);
  const text = patch?.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]).join('\n');
  return text !== undefined && text.length <= room ? text : '[Too much to show. Read the file again.]';
}

function asRewrite(before: string, after: string): DiffSummary {
  const added = countLines(after);
  const lines = after.split('\n', Math.min(added, LINES_SHOWN)).map((text) => diffLine('added', text));
  return { added, removed: countLines(before), lines };
}

function parseLine(line: string): DiffLine[] {
  const kind = KINDS[line.charAt(0)];
  return kind ? [diffLine(kind, line.slice(1))] : [];
}

function diffLine(kind: DiffLine['kind'], text: string): DiffLine {
  return { kind, text: text.slice(0, LINE_LENGTH) };
}
