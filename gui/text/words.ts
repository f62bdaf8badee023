/** A mention or a command in the message, and the stretch of text that a completion replaces. */
export interface Word {
  /** Up to the caret. */
  typed: string;
  start: number;
  end: number;
}

/** Spaces between quotes belong to a mention, whether or not the quotes are closed yet. */
const WORD_AT_END = /(?:(?<=^|\s)@(?:"[^"\n]*"?)?|^\/)\S*$/;
const QUOTE_IS_OPEN = /^@"[^"]*$/;
/** Runs on to the closing quote. A quote before a letter opens something else. */
const REST_OF_QUOTED = /^(?:[^"\n]*"(?!\w))?\S*/;
const REST_OF_WORD = /^\S*/;
const FOLDER = /\/"?$/;

/** The word at the caret, if it starts with "@", or with "/" at the start of the message. */
export function wordAt(text: string, caret: number): Word | undefined {
  const found = WORD_AT_END.exec(text.slice(0, caret));
  if (!found) return undefined;
  const [typed] = found;
  const rest = QUOTE_IS_OPEN.test(typed) ? REST_OF_QUOTED : REST_OF_WORD;
  return { typed, start: found.index, end: caret + (rest.exec(text.slice(caret))?.[0].length ?? 0) };
}

/** A space ends the word, except after a folder, where completion goes on. */
export function replaceWord(text: string, word: Word, insert: string): { text: string; caret: number } {
  const before = text.slice(0, word.start) + insert;
  const after = text.slice(word.end);
  if (FOLDER.test(insert)) return { text: before + after, caret: before.length };
  return { text: `${before} ${after.replace(/^ /, '')}`, caret: before.length + 1 };
}
