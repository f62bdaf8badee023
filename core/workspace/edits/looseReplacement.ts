// The text that takes the place of a loose match: the model's changes, in the file's indentation and characters.
import { type IndentPair, type Reindent, reindentBy } from '../../salvage/indentation';
import type { Span } from '../../session/types';
import type { Replacement } from './looseMatch';
import { folded, indentOf } from './looseMatch';

const MAX_DISTANCE = 2_000;
/** How much of the file round a match shows how the file is indented. */
const SURROUNDINGS = 4_000;

/** A line break with the blanks round it, a word, or one other character. */
const TOKEN = /[ \t]*\n[ \t]*|\w+|[ \t]+(?![ \t\n])|./gsu;

const OPENS_BLOCK = /(?:[:{([|>]|\b(?:then|do|else))$/;

interface Token {
  text: string;
  /** Equal for tokens that the model meant as the same. */
  key: string;
  /** Where it begins in its text. */
  at: number;
  /** For a line break before a line with text: that line's indent. */
  indent?: string;
}

/** Undefined if the two indentations follow no common rule, so that the new text could only be guessed. */
export async function looseReplacement(
  file: string,
  { from, to }: Span,
  sent: Replacement,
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
  const [skipped, firstIndent] = isFirstBare ? [1, realTokens[0]?.text] : [0, ''];
  const rest = (tokens: Token[]): Token[] => tokens.slice(skipped);
  const respell = respeller(lead + sent.new, reindent, multiLineLiterals(sent.old).length > 0);
  const parts = [firstIndent, ...(await merged(rest(realTokens), rest(oldTokens), rest(newTokens), respell))];
  return parts.includes(undefined) ? undefined : parts.join('').slice(lead.length);
}

/** Models often leave out the indent of the first line alone, as an exact match allows. */
function ruleFor(pairs: IndentPair[], isFirstBare: boolean, sent: Replacement, near: string): Reindent | undefined {
  const [first, ...later] = pairs;
  const byAll = reindentBy(pairs, `${sent.old}\n${sent.new}`, near);
  if (!isFirstBare || !first || first.real === '') return byAll;

  const [[oldFirst, ...oldRest], [newFirst = '', ...newRest]] = [sent.old.split('\n'), sent.new.split('\n')];
  const byLater = reindentBy(later, [...oldRest, ...newRest].join('\n'), near);
  if (later.length === 0) return ruleForOneLine(first.real, newFirst, newRest, { asSent: byLater, shifted: byAll });
  const isAsInFile = later.every(({ sent, real }) => sent === real);
  if (byAll && !isAsInFile) return byAll;
  // The first line's real indent follows no rule, so it only holds for a line that takes that one's place.
  const movesUp = oldRest.some((line) => line.trim() === newFirst.trim());
  const takesItsPlace = newFirst === oldFirst || (!movesUp && (isAsInFile || newRest.length === oldRest.length));
  return takesItsPlace ? byLater : undefined;
}

/** One old line shows no rule. The second new line tells whether the lines count from it or from the margin. */
function ruleForOneLine(
  real: string,
  first: string,
  rest: string[],
  rules: Record<'asSent' | 'shifted', Reindent | undefined>,
): Reindent | undefined {
  const second = rest.find((line) => line.trim() !== '');
  if (second === undefined) return rules.asSent;
  const indent = indentOf(second);
  if (OPENS_BLOCK.test(first.trimEnd())) {
    if (indent === '') return undefined;
    return indent.startsWith(real) && indent !== real ? rules.asSent : rules.shifted;
  }
  if (indent === real) return rules.asSent;
  // After a blank line, or as a closing bracket, a line may really be meant for the margin.
  return indent === '' && second === rest[0] && !/^[)\]}]/.test(second) ? rules.shifted : undefined;
}

/** What the edit leaves alone comes from the file, and only the rest from the model. */
async function merged(
  real: Token[],
  old: Token[],
  changed: Token[],
  respell: (token: Token) => string | undefined,
): Promise<(string | undefined)[]> {
  const { diffArrays } = await import('diff');
  const keys = (tokens: Token[]): string[] => tokens.map(({ key }) => key);
  const runs = diffArrays(keys(old), keys(changed), { maxEditLength: MAX_DISTANCE });
  const parts: (string | undefined)[][] = [];
  let [inOld, inNew] = [0, 0];
  for (const { added, removed, count } of runs ?? [{ added: true, removed: false, count: changed.length }]) {
    if (added) parts.push(changed.slice(inNew, inNew + count).map(respell));
    else if (!removed) parts.push(real.slice(inOld, inOld + count).map(({ text }) => text));
    if (!added) inOld += count;
    if (!removed) inNew += count;
  }
  return parts.flat();
}

/**
 * Gives a token of the new text the file's indentation. Undefined where that would change the value of a string.
 * If the old text has a part of one, its quotes may be paired wrongly, and nothing is known to be verbatim.
 */
function respeller(sent: string, reindent: Reindent, oldHasLiteral: boolean): (token: Token) => string | undefined {
  const literals = multiLineLiterals(sent);
  return ({ text, indent, at }) => {
    if (indent === undefined) return text;
    const real = reindent(indent);
    const literal = literals.find(({ from, to }) => from < at && at < to);
    if (literal) return real === indent || (literal.isVerbatim && !oldHasLiteral) ? text : undefined;
    return real === undefined ? undefined : text.slice(0, text.length - indent.length) + real;
  };
}

/** Blanks at the very end belong to the file's next line, or are not in the match. */
function tokensOf(text: string): Token[] {
  const plain = folded(text);
  let end = plain.length;
  while (end > 0 && ' \t'.includes(plain.charAt(end - 1))) end--;
  return [...plain.slice(0, end).matchAll(TOKEN)].map(({ 0: key, index }) => {
    const own = text.slice(index, index + key.length);
    if (!key.includes('\n')) return { text: own, key, at: index };
    const hasText = index + key.length < end && plain.charAt(index + key.length) !== '\n';
    const indent = hasText ? indentOf(key.slice(key.indexOf('\n') + 1)) : undefined;
    return { text: own, key: `\n${indent ?? 'blank'}`, at: index, indent };
  });
}

// Strings and heredocs of several lines. Their indentation is part of their value, so no edit may adjust it.

/** It knows no language, so it errs towards finding too many. One that is never closed runs to the end. */
const LITERAL = new RegExp(
  [
    String.raw`(?<heredoc><<(?<loose>[-~<])?[ \t]*\\?['"]?(?<mark>[A-Z_][A-Z_\d]*|(?<!\s)[a-z_]+)\b.*\n[^]*?^[ \t]*\k<mark>\b)`,
    String.raw`<<[-~]?['"]?[A-Z]{3,}\b[^]*`,
    String.raw`(?<quotes>"""|'''|\x60)(?:\\[^]|[^])*?(?:\k<quotes>|(?![^]))`,
    'r#+"[^]*?"#',
    // A quote in a comment opens nothing, and neither does an apostrophe.
    String.raw`(?:^|\s)(?://|# ).*`,
    String.raw`(?<![\w&<])'(?:\\.|[^'\n])*'`,
    String.raw`(?<quote>"|(?<=[\s=])')(?:\\[^]|[^])*?(?:\k<quote>|(?![^]))`,
  ].join('|'),
  'gm',
);

export interface Literal extends Span {
  /** The model did not indent it with the code, so it has its value as it stands. */
  isVerbatim: boolean;
}

function multiLineLiterals(text: string): Literal[] {
  return [...text.matchAll(LITERAL)].flatMap(({ 0: literal, index, groups }) => {
    const [, ...inner] = literal.trimStart().split('\n');
    if (inner.length === 0) return [];
    const opening = indentOf(text.slice(text.lastIndexOf('\n', index) + 1));
    const isLeftOfCode = (line: string): boolean => line.trim() !== '' && indentOf(line).length < opening.length;
    const endsAtMargin = groups?.heredoc !== undefined && !groups.loose && indentOf(inner.at(-1) ?? '') === '';
    const isClosed = groups?.quotes !== undefined && literal.endsWith(groups.quotes);
    const isVerbatim = endsAtMargin || (isClosed && inner.some(isLeftOfCode));
    return [{ from: index, to: index + literal.length, isVerbatim }];
  });
}
