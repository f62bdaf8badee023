// Finding syntax errors, with Lezer's parsers. Each is loaded on first use.
import type { Parser, SyntaxNode, SyntaxNodeRef } from '@lezer/common';

/** Parsing takes about a second for this many characters. A longer text is not checked. */
const MAX_LENGTH = 2_000_000;

const javascript = (dialect: string) => async (): Promise<Parser> =>
  (await import('@lezer/javascript')).parser.configure({ dialect });

const LANGUAGES: [RegExp, () => Promise<Parser>][] = [
  [/\.[cm]?jsx?$/i, javascript('jsx')],
  [/\.[cm]?ts$/i, javascript('ts')],
  [/\.tsx$/i, javascript('ts jsx')],
  [/\.py[iw]?$/i, async () => (await import('@lezer/python')).parser],
  [/\.json$/i, async () => (await import('@lezer/json')).parser],
  [/\.css$/i, async () => (await import('@lezer/css')).parser],
  [/\.html?$/i, async () => (await import('@lezer/html')).parser.configure({ dialect: 'selfClosing' })],
  [/\.go$/i, async () => (await import('@lezer/go')).parser],
  [/\.rs$/i, async () => (await import('@lezer/rust')).parser],
  [/\.java$/i, async () => (await import('@lezer/java')).parser],
  [/\.(?:[ch]|cc|hh|[ch]pp|[ch]xx)$/i, async () => (await import('@lezer/cpp')).parser],
];

export interface SyntaxFault {
  /** Where the parser could not go on. */
  at: number;
  /** Where the construct that it was reading begins. */
  constructAt: number;
  /** Where the top-level statement round that place begins. */
  statementAt: number;
}

/** The errors in order. Undefined if the text cannot be checked, which says nothing about it either way. */
export async function syntaxFaults(path: string, text: string): Promise<SyntaxFault[] | undefined> {
  const load = LANGUAGES.find(([extension]) => extension.test(path))?.[1];
  if (!load || text.length > MAX_LENGTH) return undefined;
  const faults: SyntaxFault[] = [];
  (await load()).parse(text).iterate({
    enter(place) {
      const at = faultIn(place, text);
      if (at !== undefined)
        faults.push({ at, constructAt: place.node.parent?.from ?? 0, statementAt: topLevel(place.node).from });
      return at === undefined;
    },
  });
  return faults;
}

function faultIn({ type, name, from, to }: SyntaxNodeRef, text: string): number | undefined {
  if (type.isError || name === 'MismatchedCloseTag') return from;
  // The parsers are made for editors, so they let a string end with its line.
  return name === 'String' && !/["'`]/.test(text.charAt(to - 1)) ? to : undefined;
}

function topLevel(node: SyntaxNode): SyntaxNode {
  let outer = node;
  while (outer.parent?.parent) outer = outer.parent;
  return outer;
}
