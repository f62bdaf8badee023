// Laying the start of a piece over the end of a draft. White space plays no part in it.

/** A text without its white space. Lengths and offsets in this file count such characters. */
export function squeeze(text: string): string {
  return text.replace(/\s+/g, '');
}

/** The lengths of all ends of `draft` that `piece` begins with, longest first. Linear (Knuth-Morris-Pratt). */
export function overlaps(draft: string, piece: string): number[] {
  const length = Math.min(draft.length, piece.length);
  const fallback = new Int32Array(length + 1);
  const extend = (matched: number, code: number): number => {
    let candidate = matched;
    while (candidate > 0 && piece.charCodeAt(candidate) !== code) candidate = fallback[candidate] ?? 0;
    return piece.charCodeAt(candidate) === code ? candidate + 1 : 0;
  };
  for (let at = 1; at < length; at++) fallback[at + 1] = extend(fallback[at] ?? 0, piece.charCodeAt(at));

  let matched = 0;
  for (let at = draft.length - length; at < draft.length; at++) matched = extend(matched, draft.charCodeAt(at));
  const found: number[] = [];
  for (; matched > 0; matched = fallback[matched] ?? 0) found.push(matched);
  return found;
}

export function occursOnce(text: string, part: string): boolean {
  const first = text.indexOf(part);
  return first >= 0 && !text.includes(part, first + 1);
}

/** The offset in `text` just after its first `count` characters that are not white space. */
export function offsetAfter(text: string, count: number): number {
  let left = count;
  for (const { 0: word, index } of text.matchAll(/\S+/g)) {
    if (left <= word.length) return left === 0 ? 0 : index + left;
    left -= word.length;
  }
  return text.length;
}

/** The offset in `text` of the first of its last `count` characters that are not white space. */
export function offsetOfLast(text: string, count: number): number {
  let at = text.length;
  for (let left = count; left > 0 && at > 0; ) if (/\S/.test(text.charAt(--at))) left--;
  return at;
}

/**
 * What follows a draft, given the text that came after a repeat of the draft's last visible character.
 * The white space that ends the draft stands, so only what goes beyond it is new.
 */
export function beyondDraft(draft: string, following: string): string {
  const had = draft.slice(draft.trimEnd().length);
  if (following.startsWith(had)) return following.slice(had.length);
  const text = following.trimStart();
  const [hadLines, lines] = [had.split('\n'), following.slice(0, following.length - text.length).split('\n')];
  if (lines.length > hadLines.length) return `\n${lines.slice(hadLines.length).join('\n')}${text}`;
  const [hadIndent = '', indent = ''] = [hadLines.at(-1), lines.at(-1)];
  return (indent.startsWith(hadIndent) ? indent.slice(hadIndent.length) : '') + text;
}
