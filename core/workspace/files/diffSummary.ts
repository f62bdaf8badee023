import { countLines, plural, withLineFeeds, withoutHalfPair } from '../../base/text';
import { hunksBetween } from '../../salvage/hunks';
import { hunksOf } from '../../session/revision';
import type { DiffLine, DiffSummary, Hunk } from '../../session/types';

const LINES_SHOWN = 40;
const LINE_LENGTH = 200;

const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'context' };

export async function summariseDiff(before: string, after: string): Promise<DiffSummary> {
  const hunks = await hunksOf(before, after);
  if (hunks.length === 0 && withLineFeeds(before) !== withLineFeeds(after)) return asRewrite(before, after);
  return summarise(hunks.flatMap((hunk) => [diffLine('gap', ''), ...hunk.lines.flatMap(parseLine)]).slice(1));
}

export async function summariseHunks(before: string, after: string): Promise<Hunk[]> {
  const hunks = await hunksOf(before, after);
  return hunks.map((hunk) => ({ before: hunk.before, diff: summarise(hunk.lines.flatMap(parseLine)) }));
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
  const lines = after.split('\n', Math.min(added, LINES_SHOWN)).map((text) => diffLine('added', text));
  return { added, removed: countLines(before), lines: firstOf(lines, added) };
}

function parseLine(line: string): DiffLine[] {
  const kind = KINDS[line.charAt(0)];
  return kind ? [diffLine(kind, line.slice(1))] : [];
}

function diffLine(kind: DiffLine['kind'], text: string): DiffLine {
  if (text.length <= LINE_LENGTH) return { kind, text };
  const shown = withoutHalfPair(text.slice(0, LINE_LENGTH));
  return { kind, text: `${shown}… [${plural(text.length - shown.length, 'more character')}]` };
}
