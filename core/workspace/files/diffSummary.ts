import { countLines, plural, withLineFeeds, withoutHalfPair } from '../../base/text';
import { hunksBetween } from '../../salvage/hunks';
import { hunksOf, type PlacedHunk } from '../../session/revision';
import type { DiffLine, DiffSummary, Hunk } from '../../session/types';

const LINES_SHOWN = 40;
const LINE_LENGTH = 200;

const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'context' };

export async function summariseDiff(before: string, after: string): Promise<DiffSummary> {
  const hunks = await hunksOf(before, after);
  if (hunks.length === 0 && withLineFeeds(before) !== withLineFeeds(after)) return asRewrite(before, after);
  return summarise(hunks.flatMap((hunk) => [diffLine('gap', ''), ...linesOf(hunk)]).slice(1));
}

export async function summariseHunks(before: string, after: string): Promise<Hunk[]> {
  const hunks = await hunksOf(before, after);
  return hunks.map((hunk) => ({ before: hunk.before, diff: summarise(linesOf(hunk)) }));
}

/** The lines round one where a cut reply was joined, which counts from 0. */
export function summariseJoin(text: string, line: number): DiffSummary {
  const from = Math.max(0, line - 2);
  const lines = withLineFeeds(text)
    .split('\n', line + 3)
    .slice(from)
    .map((each, at) => diffLine('context', each, from + at + 1));
  return {
    added: 0,
    removed: 0,
    lines: lines.toSpliced(line - from + 1, 0, diffLine('gap', 'The reply was cut off in the line above')),
  };
}

/** A unified diff for the model. */
export async function patchText(before: string, after: string, maxChars: number): Promise<string> {
  const hunks = await hunksBetween(before, after, 1);
  const text = hunks?.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]).join('\n');
  return text !== undefined && text.length <= maxChars ? text : '[Too much to show. Read the file again.]';
}

function summarise(lines: DiffLine[]): DiffSummary {
  const count = (kind: DiffLine['kind']): number => lines.filter((line) => line.kind === kind).length;
  return { added: count('added'), removed: count('removed'), lines: firstOf(lines, lines.length) };
}

function firstOf(lines: DiffLine[], total: number): DiffLine[] {
  if (total <= LINES_SHOWN) return lines;
  return [...lines.slice(0, LINES_SHOWN), diffLine('gap', plural(total - LINES_SHOWN, 'more line'))];
}

function asRewrite(before: string, after: string): DiffSummary {
  const added = countLines(after);
  const lines = after.split('\n', Math.min(added, LINES_SHOWN)).map((text, at) => diffLine('added', text, at + 1));
  return { added, removed: countLines(before), lines: firstOf(lines, added) };
}

function linesOf({ before, after, lines }: PlacedHunk): DiffLine[] {
  let [old, now] = [before.from, after.from];
  return lines.flatMap((line) => {
    const kind = KINDS[line.charAt(0)];
    if (kind && kind !== 'added') old++;
    if (kind && kind !== 'removed') now++;
    return kind ? diffLine(kind, line.slice(1), kind === 'removed' ? old : now) : [];
  });
}

function diffLine(kind: DiffLine['kind'], text: string, line?: number): DiffLine {
  if (text.length <= LINE_LENGTH) return { kind, text, line };
  const shown = withoutHalfPair(text.slice(0, LINE_LENGTH));
  return { kind, text: `${shown}… [${plural(text.length - shown.length, 'more character')}]`, line };
}
