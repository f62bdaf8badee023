// Signs that a rewrite loses code that the model meant to keep.
import { hunksBetween } from './hunks';

const SMALL_FILE = 500;
const LONGEST_LINE = 200;
/** A vaguer remark is only taken for a placeholder where this many more lines go than come. */
const CLEAR_LOSS = 3;

/** A sentence with more words than this most likely has something to say. */
const BRIEF = 8;
const OPENS_COMMENT = /^(?:\{?\/[/*]|[#*;%[(…]|--|<!--|\.\.\.|"""|''')/;
const TRAILING_COMMENT = /\s(?:\/[/*]|#|<!--)(.*)/;
/** "...rest," and "...otherProps" are code. */
const SPREAD = /^[[(]?\.\.\.[\w$.]+(?:[,;)\]]|$)/;
const ELLIPSIS = /\.\.\.|…/;

const THE_REST = /\b(?:rest|remainder|remaining|existing|previous|original|other|more|everything else)\b/;
const CODE = /\b(?:file|code|class|functions?|methods?|implementation|content|imports|lines)\b/;
const LEFT_OUT = /\b(?:unchanged|omitted|truncated|untouched|for brevity)\b/;
const AS_IT_WAS = /\b(?:same|as (?:before|is|above|it was)|(?<!ed )here)\b/;
const AND_SO_ON =
  /\b(?:and so (?:on|forth)|similarly|likewise|(?:same|repeat\w*|continu\w+) (?:for|pattern|with|like))\b/i;
const TRAILS_OFF = /^\W*(?:\.\.\.|…)\s*[a-z(]|^(?:#|\/\/|\/\*|<!--|--)\W*(?:\.\.\.|…|etc\b)/i;
const BARE = /^(?:the )?(?:rest of (?:the |your )?\w+|existing code|rest (?:\w+ ){0,3}(?:unchanged|the same))$/;

/** A new line like "// ... rest unchanged", standing where code was dropped. */
export async function findPlaceholder(before: string, after: string): Promise<string | undefined> {
  const oldLines = new Set(filledLines(before.split('\n')));
  const isSuspect = (line: string): boolean => likeness(line) !== undefined && !oldLines.has(line);
  if (!filledLines(after.split('\n')).some(isSuspect)) return undefined;

  const everything = [...before.split('\n').map((line) => `-${line}`), ...after.split('\n').map((line) => `+${line}`)];
  for (const { lines } of (await hunksBetween(`${before}\n`, `${after}\n`, 2)) ?? [{ lines: everything }]) {
    const marked = (sign: string): string[] =>
      filledLines(lines.filter((line) => line[0] === sign).map((line) => line.slice(1)));
    const [gone, added] = [marked('-').filter((line) => !OPENS_COMMENT.test(line)), marked('+')];
    const clearLoss = gone.length - added.filter((line) => !isSuspect(line)).length >= CLEAR_LOSS;
    const found = added.find(
      (line) => isSuspect(line) && (clearLoss || (gone.length > 0 && likeness(line) === 'plain')),
    );
    if (found) return found;
  }
  return undefined;
}

/** A line of `added` that can only be a placeholder, and that `before` does not have. */
export function placeholderIn(added: string, before: string): string | undefined {
  return filledLines(added.split('\n')).find((line) => likeness(line) === 'plain' && !before.includes(line));
}

/** A remark of `added` that stands for text which was not written, if `before` has nothing like it. */
export function trailingOff(added: string, before: string, unfinished = false): string | undefined {
  const lines = filledLines(added.split('\n')).filter(({ length }) => length <= LONGEST_LINE);
  const last = unfinished ? undefined : lines.findLast((line) => /[\p{L}\p{N}.…]/u.test(line));
  const found = lines.find((line) => {
    const isRemark = OPENS_COMMENT.test(line) && !SPREAD.test(line);
    if (ELLIPSIS.test(line) && AND_SO_ON.test(line)) return isRemark || line === last;
    return line === last && isRemark && (AND_SO_ON.test(line) || TRAILS_OFF.test(line) || likeness(line));
  });
  return found && !before.includes(found) ? found : undefined;
}

export function shrinksALot(before: string, after: string): boolean {
  return before.length > SMALL_FILE && after.length < before.length / 2;
}

function filledLines(lines: string[]): string[] {
  return lines.flatMap((line) => line.trim() || []);
}

/** `plain`: it can hardly be anything but a placeholder. `vague`: an honest comment might say it too. */
function likeness(line: string): 'plain' | 'vague' | undefined {
  if (line.length > LONGEST_LINE || SPREAD.test(line)) return undefined;
  const standsAlone = OPENS_COMMENT.test(line);
  const comment = standsAlone ? line : TRAILING_COMMENT.exec(line)?.[1];
  const words = ((comment ?? line).toLowerCase().match(/[a-z]+/g) ?? []).join(' ');
  if (comment === undefined) return /^[a-z ]+\.?$/i.test(line) && BARE.test(words) ? 'vague' : undefined;

  const [trailsOff, theRest, code] = [ELLIPSIS.test(comment), THE_REST.test(words), CODE.test(words)];
  const leftOut = LEFT_OUT.test(words);
  const isBrief = words.split(' ').length <= BRIEF;
  const keptAsIs = leftOut || AS_IT_WAS.test(words);
  const plain =
    BARE.test(words) || (trailsOff && (leftOut || (theRest && code))) || (theRest && code && keptAsIs && isBrief);
  if (plain && standsAlone) return 'plain';
  return plain || leftOut || (theRest && (trailsOff || keptAsIs)) || (trailsOff && (keptAsIs || code))
    ? 'vague'
    : undefined;
}
