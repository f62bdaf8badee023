// A three-way merge of lines. Encodings and line endings stay as they are.

/** Diffing takes time in the square of the distance. */
const MAX_DISTANCE = 3_000;

/** The lines of the base from `from` up to `to`, and what one side has in their place. */
export interface Replacement {
  from: number;
  to: number;
  lines: string[];
}

/** Undefined if one of them is not text, too. */
export async function merge(base: Buffer, ours: Buffer, theirs: Buffer): Promise<Buffer | undefined> {
  if ([base, ours, theirs].some((bytes) => bytes.includes(0))) return undefined;
  const merged = await mergeText(base.toString('latin1'), ours.toString('latin1'), theirs.toString('latin1'));
  return merged === undefined ? undefined : Buffer.from(merged, 'latin1');
}

/** The base with the changes of both sides. Undefined if they change the same lines. */
export async function mergeText(base: string, ours: string, theirs: string): Promise<string | undefined> {
  const [first, second] = await Promise.all([ours, theirs].map((side) => replacements(base, side)));
  if (!first || !second) return undefined;
  const own = first.filter((one) => !second.some((other) => isSame(one, other)));
  if (own.some((one) => second.some((other) => clash(one, other)))) return undefined;
  const lines = withReplacements(base, [...own, ...second]);
  return lines.slice(0, -1).some((line) => !line.endsWith('\n')) ? undefined : lines.join('');
}

/** The same, but where they change the same lines, `theirs` wins. */
export async function mergeRound(base: string, ours: string, theirs: string): Promise<string> {
  const [first, second] = await Promise.all([ours, theirs].map((side) => replacements(base, side)));
  if (!first || !second) return theirs;
  return withReplacements(base, [...first.filter((one) => !second.some((other) => clash(one, other))), ...second]).join(
    '',
  );
}

export function withReplacements(base: string, all: Replacement[]): string[] {
  const lines = linesOf(base);
  const parts: string[][] = [];
  let at = 0;
  for (const next of all.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    parts.push(lines.slice(at, next.from), next.lines);
    at = next.to;
  }
  return [...parts, lines.slice(at)].flat();
}

function clash(a: Replacement, b: Replacement): boolean {
  return (a.from === b.from && a.to === b.to) || (a.from < b.to && b.from < a.to);
}

function isSame(a: Replacement, b: Replacement): boolean {
  return a.from === b.from && a.to === b.to && a.lines.join('') === b.lines.join('');
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n)/);
}

/** Each run of changed lines, with no context. Undefined if nearly all of a long text differs. */
export async function replacements(base: string, side: string): Promise<Replacement[] | undefined> {
  const { diffArrays } = await import('diff');
  const runs = diffArrays(linesOf(base), linesOf(side), { maxEditLength: MAX_DISTANCE });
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
