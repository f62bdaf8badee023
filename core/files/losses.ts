// Signs that a rewrite loses code that the model meant to keep.

const SMALL_FILE = 500;
const LONGEST_PLACEHOLDER = 160;

const OPENS_COMMENT = /^(?:\{?\/[/*]|[#*;%[(…]|--|<!--|\.\.\.|"""|''')/;
const ELLIPSIS = /\.\.\.|…/;
const SUBJECT =
  /^(?:the |all |your )?(?:rest|remainder|remaining|existing|previous|original|other|same|keep|unchanged|everything else|no changes?|omitted|truncated)\b/;
const LEFT_OUT = /\b(?:unchanged|same|as before|as is|as above|omitted|here|for brevity|untouched)(?: below| above)?$/;
const BARE = /^(?:(?:the )?rest of (?:the |your )?(?:file|code|class|function|implementation)|existing code)$/;

/** A new line like "// ... rest unchanged", in a rewrite that drops lines. */
export function findPlaceholder(before: string, after: string): string | undefined {
  const [oldLines, newLines] = [trimmedLines(before), trimmedLines(after)];
  if ([...oldLines].every((line) => newLines.has(line))) return undefined;
  return [...newLines].find((line) => !oldLines.has(line) && isPlaceholder(line));
}

export function shrinksALot(before: string, after: string): boolean {
  return before.length > SMALL_FILE && after.length < before.length / 2;
}

function trimmedLines(text: string): Set<string> {
  return new Set(text.split('\n').flatMap((line) => line.trim() || []));
}

function isPlaceholder(line: string): boolean {
  // "...rest," and "...otherProps" are code.
  if (line.length > LONGEST_PLACEHOLDER || !OPENS_COMMENT.test(line) || /^[[(]?\.\.\.[\w$.]+(?:[,;)\]]|$)/.test(line)) {
    return false;
  }
  const words = (line.toLowerCase().match(/[a-z]+/g) ?? []).join(' ');
  const [trailsOff, hasSubject, leavesOut] = [ELLIPSIS.test(line), SUBJECT.test(words), LEFT_OUT.test(words)];
  return BARE.test(words) || [trailsOff, hasSubject, leavesOut].filter(Boolean).length >= 2;
}
