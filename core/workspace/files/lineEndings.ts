const ENDING = /\r\n|\r|\n/g;
const LINE = /([^\r\n]*)(\r\n|\r|\n)/gy;

/** The model reads and matches text with plain line feeds, whatever the file has. */
export function withLineFeeds(text: string): string {
  return text.includes('\r') ? text.replace(ENDING, '\n') : text;
}

export function commonestEnding(text: string): string | undefined {
  const counts = new Map<string, number>();
  for (const [ending] of text.matchAll(ENDING)) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Gives `text` the line endings of `original`: a line that was there keeps its own, a new one gets `usual`. */
export function withEndingsOf(original: string, text: string, usual = commonestEnding(original)): string {
  if (usual === undefined) return text;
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
