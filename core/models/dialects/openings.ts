// Tells which dialect's call begins at a place in a text.
import { remembered } from '../../base/values';
import { beginningsOf, type Match, matchAt, pattern, type Undecided } from './pattern';
import { DIALECTS, type Dialect } from './table';

export interface Opening extends Match {
  dialect: Dialect;
  start: number;
}

/** Every opening begins with one of these, which spares most prose the patterns and the making of them. */
export const FIRST_CHARACTERS = '<[{t';
const FENCE = pattern('```WORD', ['\n', '\r\n'], ' ');

const openingsOf = remembered((dialects: typeof DIALECTS) => {
  const all = Object.values(dialects).map((dialect) => ({ dialect, choices: pattern(...dialect.opening) }));
  // The first two characters of each opening, or the one before a gap.
  return { all, beginnings: new Set(all.flatMap(({ choices }) => beginningsOf(choices, 2))) };
});

/** The call that opens at `start`, inside a code fence or not. */
export function openingAt(text: string, start: number): Opening | Undecided | undefined {
  const fence = text.charAt(start) === '`' ? matchAt(FENCE, text, start) : undefined;
  if (fence === 'undecided') return fence;
  const at = fence?.end ?? start;
  const two = text.slice(at, at + 2);
  if (two && !FIRST_CHARACTERS.includes(two.charAt(0))) return undefined;
  const { all, beginnings } = openingsOf(DIALECTS);
  if (two.length === 2 && !beginnings.has(two) && !beginnings.has(two.charAt(0))) return undefined;
  for (const { dialect, choices } of all) {
    const match = matchAt(choices, text, at);
    if (match) return match === 'undecided' ? match : { ...match, dialect, start };
  }
  return undefined;
}

/** Every call that opens in `text`. One with a wrapper is found again without it. */
export function* openingsIn(text: string): Generator<Opening> {
  for (const { index } of text.matchAll(/[<[{]|to=/g)) {
    const opening = openingAt(text, index);
    if (typeof opening === 'object') yield opening;
  }
}
