/** A mention or a command in the message, and the stretch of text that a completion replaces. */
export interface Word {
  /** Up to the caret. */
  typed: string;
  start: number;
  end: number;
}

/** The word at the caret, if it starts with "@", or with "/" at the start of the message. */
export function wordAt(text: string, caret: number): Word | undefined {
  let start = caret;
  while (start > 0 && /\S/.test(text.charAt(start - 1))) start--;
  const typed = text.slice(start, caret);
  if (!typed.startsWith('@') && !(start === 0 && typed.startsWith('/'))) return undefined;
  return { typed, start, end: caret + text.slice(caret).search(/\s|$/) };
}

/** A space ends the word, except after a folder, where completion goes on. */
export function replaceWord(text: string, word: Word, insert: string): { text: string; caret: number } {
  const before = text.slice(0, word.start) + insert;
  const after = text.slice(word.end);
  if (insert.endsWith('/')) return { text: before + after, caret: before.length };
  return { text: `${before} ${after.replace(/^ /, '')}`, caret: before.length + 1 };
}
