// Strings and heredocs of several lines. Their indentation is part of their value, so no edit may adjust it.
import type { Span } from '../../session/types';
import { indentOf } from './looseMatch';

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

export function multiLineLiterals(text: string): Literal[] {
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
