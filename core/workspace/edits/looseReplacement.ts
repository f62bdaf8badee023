// The text that takes the place of a loose match: the model's changes, in the file's indentation and characters.

import type { Span } from '../../session/types';
import { type IndentPair, type Reindent, reindentBy } from './indentation';
import { folded } from './lookAlikes';
import { indentOf } from './looseMatch';

const MAX_DISTANCE = 2_000;
/** How much of the file round a match shows how the file is indented. */
const SURROUNDINGS = 4_000;

/** A line break with the blanks round it, a word, or one other character. */
const TOKEN = /[ \t]*\n[ \t]*|\w+|[ \t]+(?![ \t\n])|./gsu;

interface Token {
  text: string;
  /** Equal for tokens that the model meant as the same. */
  key: string;
  /** For a line break before a line with text: that line's indent. */
  indent?: string;
}

/** Undefined if the two indentations follow no common rule, so that the new text could only be guessed. */
export async function looseReplacement(
  file: string,
  { from, to }: Span,
  sent: { old: string; new: string },
): Promise<string | undefined> {
  const real = file.slice(from, to);
  // With a line break in front, the first line's indent is a token like any other line's.
  const lead = from === 0 || file.charAt(from - 1) === '\n' ? '\n' : '';
  const [realTokens, oldTokens, newTokens] = [real, sent.old, sent.new].map((text) => tokensOf(lead + text)) as [
    Token[],
    Token[],
    Token[],
  ];
  if (realTokens.length !== oldTokens.length) return undefined;

  const pairs = oldTokens.flatMap(({ indent }, at): IndentPair[] =>
    indent === undefined ? [] : [{ sent: indent, real: realTokens[at]?.indent ?? '' }],
  );
  const near = file.slice(file.lastIndexOf('\n', from - SURROUNDINGS) + 1, to + SURROUNDINGS);
  const isFirstBare = lead !== '' && oldTokens[0]?.indent === '' && newTokens[0]?.indent === '';
  const reindent = ruleFor(pairs, isFirstBare, sent, near);
  if (!reindent) return undefined;
  const parts = await merged(realTokens, oldTokens, newTokens, reindent);
  if (isFirstBare) parts[0] = realTokens[0]?.text;
  return parts.includes(undefined) ? undefined : parts.join('').slice(lead.length);
}

/** Models often leave out the indent of the first line alone, as an exact match allows. */
function ruleFor(
  pairs: IndentPair[],
  isFirstBare: boolean,
  sent: { old: string; new: string },
  near: string,
): Reindent | undefined {
  const [first, ...later] = pairs;
  const byAll = reindentBy(pairs, `${sent.old}\n${sent.new}`, near);
  if (!isFirstBare || !first) return byAll;
  const [oldRest = '', newRest = ''] = [sent.old, sent.new].map((text) => text.replace(/^.*\n?/, ''));
  const byLater = reindentBy(later, `${oldRest}\n${newRest}`, near);
  if (later.length > 0) return later.every(({ sent, real }) => sent === real) ? byLater : (byAll ?? byLater);

  // One line shows no rule. The new lines then stand as sent if they reach its indent, and are no block that it opens.
  const indents = newRest.match(/^[ \t]*(?=\S)/gm) ?? [];
  const opensBlock = /^.*[:{([]\s*\n/.test(sent.new) && indents[0] === first.real;
  return indents.every((indent) => indent.startsWith(first.real)) && !opensBlock ? byLater : byAll;
}

/** What the edit leaves alone comes from the file, and only the rest from the model. */
async function merged(
  real: Token[],
  old: Token[],
  changed: Token[],
  reindent: Reindent,
): Promise<(string | undefined)[]> {
  const { diffArrays } = await import('diff');
  const keys = (tokens: Token[]): string[] => tokens.map(({ key }) => key);
  const runs = diffArrays(keys(old), keys(changed), { maxEditLength: MAX_DISTANCE });
  const parts: (string | undefined)[][] = [];
  let [inOld, inNew] = [0, 0];
  for (const { added, removed, count } of runs ?? [{ added: true, removed: false, count: changed.length }]) {
    if (added) parts.push(changed.slice(inNew, inNew + count).map((token) => reindented(token, reindent)));
    else if (!removed) parts.push(real.slice(inOld, inOld + count).map(({ text }) => text));
    if (!added) inOld += count;
    if (!removed) inNew += count;
  }
  return parts.flat();
}

function reindented({ text, indent }: Token, reindent: Reindent): string | undefined {
  if (indent === undefined) return text;
  const real = reindent(indent);
  return real === undefined ? undefined : text.slice(0, text.length - indent.length) + real;
}

/** Blanks at the very end belong to the file's next line, or are not in the match. */
function tokensOf(text: string): Token[] {
  const plain = folded(text);
  let end = plain.length;
  while (end > 0 && ' \t'.includes(plain.charAt(end - 1))) end--;
  return [...plain.slice(0, end).matchAll(TOKEN)].map(({ 0: key, index }) => {
    const own = text.slice(index, index + key.length);
    if (!key.includes('\n')) return { text: own, key };
    const hasText = index + key.length < end && plain.charAt(index + key.length) !== '\n';
    const indent = hasText ? indentOf(key.slice(key.indexOf('\n') + 1)) : undefined;
    return { text: own, key: `\n${indent ?? 'blank'}`, indent };
  });
}
