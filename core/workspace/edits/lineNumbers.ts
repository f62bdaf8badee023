// Models copy the line numbers that a reader showed them. A number is only taken for one if it is the right one.

const NUMBERED = /^[ \t]*(\d+)(?:[:|│] ?|\t|→|$)/;

export interface Replacement {
  old: string;
  new: string;
}

/** The edit without its line numbers, and the line at which it must then fit. Undefined if it has no such reading. */
export function withoutLineNumbers(sent: Replacement): (Replacement & { line: number }) | undefined {
  const [oldNumbers, newNumbers] = [numbersOf(sent.old), numbersOf(sent.new)];
  const [line = Number.NaN] = oldNumbers;
  if (!oldNumbers.every((number, index) => number === line + index)) return undefined;

  const old = stripped(sent.old);
  const last = line + Math.max(oldNumbers.length, newNumbers.length);
  const isNearby = (number: number): boolean => number >= line && number <= last;
  if (!newNumbers.some(isNearby)) return { old, new: sent.new, line };
  // New text that is only partly numbered, or numbered in another way, has no one reading.
  const isNumberedAlike = newNumbers.every(isNearby) && prefixOf(sent.new) === prefixOf(sent.old);
  return isNumberedAlike ? { old, new: stripped(sent.new), line } : undefined;
}

/** NaN for a line that has none. */
function numbersOf(text: string): number[] {
  const lines = text.replace(/\n$/, '').split('\n');
  return lines.map((line) => Number(NUMBERED.exec(line)?.[1]));
}

function prefixOf(text: string): string | undefined {
  return NUMBERED.exec(text.split('\n', 1).join(''))?.[0].trimEnd();
}

function stripped(text: string): string {
  return text.replace(/^.*$/gm, (line) => line.replace(NUMBERED, ''));
}
