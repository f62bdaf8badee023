// Counting and cutting text.

export function countLines(text: string): number {
  let lines = text === '' || text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** "1 line", "1,200 lines". Written out because the first `toLocaleString` costs 15 ms of start-up. */
export function plural(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first items of a list, and then how many more there are. */
export function firstFew(items: string[], count = 10): string[] {
  return items.length <= count ? items : [...items.slice(0, count), `and ${items.length - count} more`];
}

export function describeSize(text: string): string {
  return `${plural(countLines(text), 'line')}, ${plural(text.length, 'character')}`;
}

export function isHighSurrogate(text: string, index: number): boolean {
  return (text.charCodeAt(index) & 0xfc00) === 0xd800;
}

/** A server that closes a cut string itself can close it in the middle of a surrogate pair. */
export function withoutHalfPair(text: string): string {
  return isHighSurrogate(text, text.length - 1) ? text.slice(0, -1) : text;
}

/** A pattern for the endings that mark a word as a file's name, which `user.name` and `console.log` are not. */
export const FILE_ENDINGS =
  '[cm]?[jt]sx?|jsonc?|py|rs|go|java|kt|swift|rb|php|cs|[ch](?:pp)?|cc|s?css|html|vue|svelte|md|txt|ya?ml|toml|ini|xml|sql|sh';
