import { countLines } from '../../base/text';
import { hunksBetween } from '../../salvage/hunks';
import type { DiffLine, DiffSummary } from '../../session/types';

const LINES_SHOWN = 40;
const LINE_LENGTH = 200;

const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'context' };

export async function summariseDiff(before: string, after: string): Promise<DiffSummary> {
  const hunks = before !== '' && (await hunksBetween(before, after, 2));
  if (!hunks) return asRewrite(before, after);
  const lines = hunks.flatMap((hunk) => [diffLine('gap', ''), ...hunk.lines.flatMap(parseLine)]).slice(1);
  const count = (kind: DiffLine['kind']): number => lines.filter((line) => line.kind === kind).length;
  return { added: count('added'), removed: count('removed'), lines: lines.slice(0, LINES_SHOWN) };
}

/** A unified diff for the model. */
export async function patchText(before: string, after: string, room: number): Promise<string> {
  const hunks = await hunksBetween(before, after, 1);
  const text = hunks?.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]).join('\n');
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
