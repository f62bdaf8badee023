// Whether a write brought a syntax error.
import { logFailure } from '../base/errors';
import { isParserGap, syntaxFaults } from './syntax';

/** Every write waits for this check, and a longer text would take more than a tenth of a second. */
const MAX_LENGTH = 100_000;
const SHOWN_LENGTH = 200;

export interface FaultyLine {
  /** From 1. */
  line: number;
  text: string;
}

/** The first line that does not parse and was not faulty before. */
export async function newSyntaxFault(path: string, before: string, after: string): Promise<FaultyLine | undefined> {
  if (after.trim() === '' || Math.max(before.length, after.length) > MAX_LENGTH) return undefined;
  if (isParserGap(path, after)) return undefined;
  const faulty = await faultyLines(path, after);
  if (faulty.length === 0 || faulty.some(({ text }) => isParserGap(path, '', text))) return undefined;
  const earlier = before === '' ? [] : await faultyLines(path, before);
  if (faulty.length <= earlier.length) return undefined;
  // Lines move, so an old fault is known by its text.
  const known = new Set(earlier.map(({ text }) => text));
  return faulty.find(({ text }) => !known.has(text));
}

async function faultyLines(path: string, text: string): Promise<FaultyLine[]> {
  const lines = text.split('\n');
  const end = text.trimEnd().length;
  const numbers = new Set<number>();
  let [line, lineEnd] = [0, 0];
  // The write has landed by now, and must not be reported as failed.
  const faults = await syntaxFaults(path, text).catch(logFailure(`check the syntax of ${path}`));
  for (const { at } of faults ?? []) {
    while (lineEnd <= Math.min(at, end)) lineEnd += (lines[line++]?.length ?? 0) + 1;
    numbers.add(line);
  }
  return [...numbers].map((line) => ({ line, text: (lines[line - 1] ?? '').trim().slice(0, SHOWN_LENGTH) }));
}
