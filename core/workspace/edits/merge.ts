// A three-way merge of lines. It works on bytes, so encodings and line endings stay as they are.

/** Diffing takes time in the square of the distance. */
const MAX_DISTANCE = 3_000;

/** The lines of the base from `from` up to `to`, and what one side has in their place. */
interface Replacement {
  from: number;
  to: number;
  lines: string[];
}

/** The base with the changes of both sides. Undefined if they change the same lines, or one is not text. */
export async function merge(base: Buffer, ours: Buffer, theirs: Buffer): Promise<Buffer | undefined> {
  if ([base, ours, theirs].some((bytes) => bytes.includes(0))) return undefined;
  const baseLines = linesOf(base);
  const [first, second] = await Promise.all([ours, theirs].map((side) => replacements(baseLines, linesOf(side))));
  if (!first || !second) return undefined;

  const parts: string[][] = [];
  let last: Replacement | undefined;
  for (const next of [...first, ...second].sort((a, b) => a.from - b.from || a.to - b.to)) {
    const inSamePlace = last?.from === next.from && last.to === next.to;
    if (inSamePlace && last?.lines.join('') === next.lines.join('')) continue;
    if (inSamePlace || next.from < (last?.to ?? 0)) return undefined;
    parts.push(baseLines.slice(last?.to ?? 0, next.from), next.lines);
    last = next;
  }
  const lines = [...parts, baseLines.slice(last?.to ?? 0)].flat();
  const joinsTwoLines = lines.slice(0, -1).some((line) => !line.endsWith('\n'));
  return joinsTwoLines ? undefined : Buffer.from(lines.join(''), 'latin1');
}

function linesOf(bytes: Buffer): string[] {
  return bytes.length === 0 ? [] : bytes.toString('latin1').split(/(?<=\n)/);
}

async function replacements(base: string[], side: string[]): Promise<Replacement[] | undefined> {
  const { diffArrays } = await import('diff');
  const runs = diffArrays(base, side, { maxEditLength: MAX_DISTANCE });
  if (!runs) return undefined;
  const found: Replacement[] = [];
  let at = 0;
  for (const { added, removed, value } of runs) {
    const to = added ? at : at + value.length;
    if (added || removed) {
      const begun = found.at(-1)?.to === at ? found.pop() : undefined;
      found.push({ from: begun?.from ?? at, to, lines: [...(begun?.lines ?? []), ...(added ? value : [])] });
    }
    at = to;
  }
  return found;
}
