import { countOf } from '../../base/text';

const ENDING = /\r\n|\r|\n/g;
const LINE = /([^\r\n]*)(\r\n|\r|\n)/gy;

export function commonestEnding(text: string): string | undefined {
  const count = (ending: string): number => countOf(ending, text);
  const both = count('\r\n');
  const counts = { '\r\n': both, '\n': count('\n') - both, '\r': count('\r') - both };
  const most = Math.max(...Object.values(counts));
  // Of two that are as common, the one that comes first.
  for (const [ending] of text.matchAll(ENDING)) if (counts[ending as keyof typeof counts] === most) return ending;
  return undefined;
}

/** Gives `text` the line endings of `original`: a line that was there keeps its own, a new one gets `usual`. */
export function withEndingsOf(original: string, text: string, usual = commonestEnding(original)): string {
  if (usual === undefined) return text;
  if (usual === '\n' && !original.includes('\r')) return text.replace(/\r\n/g, '\n');
  const endingsByLine = new Map<string, string[]>();
  for (const [, line = '', ending = ''] of [...original.matchAll(LINE)].reverse()) {
    const endings = endingsByLine.get(line) ?? [];
    endings.push(ending);
    endingsByLine.set(line, endings);
  }
  const lines = text.split(/\r?\n/);
  const last = lines.pop();
  return lines.map((line) => line + (endingsByLine.get(line)?.pop() ?? usual)).join('') + last;
}

/** Where an offset into `withLineFeeds(text)` lies in `text`. */
export function originalOffset(text: string, offset: number): number {
  let shifted = offset;
  for (let at = text.indexOf('\r\n'); at >= 0 && at < shifted; at = text.indexOf('\r\n', at + 2)) shifted++;
  return shifted;
}
