// Counting and cutting text.

const BLOCK_LENGTH = 65_536;
/** A pattern for the endings that mark a word as a file's name, which `user.name` and `console.log` are not. */
export const FILE_ENDINGS =
  '[cm]?[jt]sx?|jsonc?|py|rs|go|java|kt|swift|rb|php|cs|[ch](?:pp)?|cc|s?css|html|vue|svelte|md|txt|ya?ml|toml|ini|xml|sql|sh';
const JOIN_EVERY = 64;

export function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++;
  return count;
}

export function countLines(text: string): number {
  return countOf('\n', text) + (text === '' || text.endsWith('\n') ? 0 : 1);
}

/** The model reads and matches text with plain line feeds, whatever the file has. */
export function withLineFeeds(text: string): string {
  if (!text.includes('\r')) return text;
  // A block at a time, since one replacement over millions of lines takes fifty times the text's memory.
  const blocks: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + BLOCK_LENGTH + (text[start + BLOCK_LENGTH] === '\n' ? 1 : 0);
    blocks.push(text.slice(start, end).split(/\r\n?/).join('\n'));
  }
  return blocks.join('');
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

export function fenced(text: string, language = ''): string {
  const fence = fenceFor(text);
  return `${fence}${language}\n${text.replace(/\n+$/, '')}\n${fence}`;
}

/** A fence that nothing in the text can close. */
export function fenceFor(text: string, least = 3): string {
  return '`'.repeat((text.match(/`{3,}/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), least));
}

/** Collects any amount of output in bounded memory, keeping its start and its end. */
export class HeadAndTail {
  private head = '';
  private tail = '';
  private length = 0;

  constructor(private readonly room: number) {}

  add(text: string): this {
    const half = Math.floor(this.room / 2);
    const forHead = half - this.head.length;
    this.head += text.slice(0, forHead);
    this.tail = (this.tail + text.slice(forHead)).slice(-half);
    this.length += text.length;
    return this;
  }

  toString(): string {
    if (this.length === this.head.length + this.tail.length) return this.head + this.tail;
    // Strict servers refuse half a surrogate pair.
    const [head, tail] = [withoutHalfPair(this.head), this.tail.replace(/^[\udc00-\udfff]/, '')];
    return `${head}\n[${plural(this.length - head.length - tail.length, 'character')} left out]\n${tail}`;
  }
}

/** At most `room` characters of a text, from its start and its end. */
export function clip(text: string, room: number): string {
  return text.length <= room ? text : new HeadAndTail(Math.max(2, room)).add(text).toString();
}

/**
 * A text that arrives in many small pieces. Appending to a string keeps every piece alive, at several times the size
 * of its text, so the pieces are joined now and then.
 */
export class GrowingText {
  private joined: string;
  private pieces: string[] = [];

  constructor(private text = '') {
    this.joined = text;
  }

  /** Gives all of the text. */
  add(piece: string): string {
    this.text += piece;
    if (this.pieces.push(piece) === JOIN_EVERY) {
      this.joined += this.pieces.join('');
      this.text = this.joined;
      this.pieces = [];
    }
    return this.text;
  }
}

/** The greatest length to which the texts can be cut so that together they fit. */
export function fairShare(texts: string[], maxChars: number): number {
  const lengths = texts.map(({ length }) => length).sort((a, b) => a - b);
  let left = maxChars;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return maxChars;
}
