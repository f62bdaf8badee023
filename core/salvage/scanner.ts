import { isHighSurrogate } from '../base/text';

export const MAX_NESTING = 64;

export type JsonPath = (string | number)[];

type Container = Record<string, unknown> | unknown[];
type Expecting = 'value' | 'valueOrClose' | 'keyOrClose' | 'colon' | 'commaOrClose' | 'nothing';

interface OpenString {
  isKey: boolean;
  text: string;
  highSurrogate: string;
  hasEscape?: boolean;
  stray?: Scanner['unclearEscape'];
}

const ESCAPES: Record<string, string> = { '"': '"', '\\': '\\', '/': '/', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const LITERAL = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;
const LITERAL_CHARACTER = /[\w.+-]/;
/** In other languages a backslash before one of these is an escape, so it may or may not be meant as text. */
const ESCAPED_ELSEWHERE = /^\\['`$_x\r\n]/;
const WHITESPACE = ' \t\n\r';
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids raw control characters in a string
const END_OF_PLAIN_TEXT = /["\\\x00-\x1f]/g;

/**
 * Reads JSON as it streams, each character once. It reports what is certain so far: the completed values,
 * and the decoded prefix of the string that is still open.
 * It reads past a raw line break or tab, a trailing comma and a stray backslash, and stops at any other mistake.
 */
export class Scanner {
  /** The completed values, inside containers that may still be open. */
  value: unknown;
  /** The first mistake, with its position. */
  error: string | undefined;
  /** A key that one object has twice. */
  repeatedKey: string | undefined;
  /**
   * A backslash that starts no escape shows that its string was not written as JSON. Then nobody can tell whether
   * the "\n" in "C:\new\data" is a line break. `at` is the stray backslash's place in the decoded string.
   */
  unclearEscape: { sequence: string; at: number } | undefined;

  private expecting: Expecting = 'value';
  private stack: { container: Container; key: string }[] = [];
  private position = 0;
  private literal = '';
  private string: OpenString | undefined;
  private escape = '';

  get complete(): boolean {
    return this.expecting === 'nothing' && this.error === undefined;
  }

  /** The text is the beginning of some JSON, with no mistake so far. */
  get unfinished(): boolean {
    return !this.complete && this.error === undefined;
  }

  /** Why the text has more than one reading, if it does. */
  get ambiguity(): string | undefined {
    if (this.repeatedKey !== undefined)
      return `the key ${JSON.stringify(this.repeatedKey.slice(0, 60))} is given twice`;
    const sequence = this.unclearEscape?.sequence;
    return (
      sequence && `${sequence} is no JSON escape, so the backslashes of its string are unclear. Write each as \\\\`
    );
  }

  /** The open string value, without half an escape or half a surrogate pair. */
  get open(): { path: JsonPath; text: string } | undefined {
    if (!this.string || this.string.isKey) return undefined;
    const innermost = this.stack.length - 1;
    // An open container already sits in its parent; the open string does not yet.
    const path = this.stack.map(({ container, key }, depth) =>
      Array.isArray(container) ? container.length - (depth === innermost ? 0 : 1) : key,
    );
    return { path, text: this.string.text };
  }

  push(chunk: string): void {
    let at = 0;
    while (at < chunk.length && this.error === undefined) {
      const read = this.string && !this.escape ? this.readPlainText(chunk, at) : 0;
      if (read === 0) this.readCharacter(chunk.charAt(at));
      at += read || 1;
      this.position += read || 1;
    }
  }

  private readPlainText(chunk: string, from: number): number {
    END_OF_PLAIN_TEXT.lastIndex = from;
    const end = END_OF_PLAIN_TEXT.test(chunk) ? END_OF_PLAIN_TEXT.lastIndex - 1 : chunk.length;
    if (end > from) this.appendText(chunk.slice(from, end));
    return end - from;
  }

  private readCharacter(character: string): void {
    if (this.escape) this.readEscape(character);
    else if (this.string) this.readStringControl(character);
    else if (this.literal && LITERAL_CHARACTER.test(character)) this.literal += character;
    else {
      if (this.literal) this.endLiteral();
      if (this.error === undefined && !WHITESPACE.includes(character)) this.readToken(character);
    }
  }

  private readToken(character: string): void {
    const { expecting } = this;
    const inArray = Array.isArray(this.stack.at(-1)?.container);
    if (expecting.endsWith('OrClose') && character === (inArray ? ']' : '}')) {
      this.stack.pop();
      this.expectNext();
    } else if (expecting.startsWith('value')) this.startValue(character);
    else if (expecting === 'keyOrClose' && character === '"') this.startString(true);
    else if (expecting === 'colon' && character === ':') this.expecting = 'value';
    else if (expecting === 'commaOrClose' && character === ',')
      this.expecting = inArray ? 'valueOrClose' : 'keyOrClose';
    else this.fail(`unexpected ${JSON.stringify(character)}`);
  }

  private startValue(character: string): void {
    if (character === '"') this.startString(false);
    else if (character === '{' || character === '[') this.startContainer(character === '[' ? [] : {});
    else if (/[-\dtfn]/.test(character)) this.literal = character;
    else this.fail(`unexpected ${JSON.stringify(character)}`);
  }

  private startContainer(container: Container): void {
    if (this.stack.length === MAX_NESTING) {
      this.fail(`nesting deeper than ${MAX_NESTING} levels`);
      return;
    }
    this.addValue(container);
    this.stack.push({ container, key: '' });
    this.expecting = Array.isArray(container) ? 'valueOrClose' : 'keyOrClose';
  }

  private startString(isKey: boolean): void {
    this.string = { isKey, text: '', highSurrogate: '' };
  }

  private readStringControl(character: string): void {
    if (character === '\\') this.escape = character;
    else if (character === '"') this.endString();
    else if (WHITESPACE.includes(character)) this.appendText(character);
    else this.fail(`an unescaped ${JSON.stringify(character)} in a string`);
  }

  private readEscape(character: string): void {
    const sequence = this.escape + character;
    const simple = sequence.length === 2 ? ESCAPES[character] : undefined;
    this.escape = '';
    if (simple) this.appendEscaped(simple);
    else if (!/^\\u[\da-fA-F]{0,4}$/.test(sequence)) this.keepBackslash(sequence);
    else if (sequence.length < 6) this.escape = sequence;
    else this.appendEscaped(String.fromCharCode(Number.parseInt(sequence.slice(2), 16)));
  }

  private appendEscaped(character: string): void {
    if (!this.string) return;
    this.string.hasEscape = true;
    this.unclearEscape ??= this.string.stray;
    this.appendText(character);
  }

  /** The backslash starts no escape, so it is text. The character that showed this is read again. */
  private keepBackslash(sequence: string): void {
    if (!this.string) return;
    const stray = { sequence, at: this.string.text.length };
    this.string.stray ??= stray;
    if (this.string.hasEscape || ESCAPED_ELSEWHERE.test(sequence)) this.unclearEscape ??= stray;
    const last = sequence.slice(-1);
    this.appendText(sequence.slice(0, -1));
    if (this.readPlainText(last, 0) === 0) this.readStringControl(last);
  }

  private appendText(text: string): void {
    if (!this.string) return;
    const certain = isHighSurrogate(text, text.length - 1) ? text.length - 1 : text.length;
    this.string.text += this.string.highSurrogate + text.slice(0, certain);
    this.string.highSurrogate = text.slice(certain);
  }

  private endString(): void {
    if (!this.string) return;
    const { isKey, text, highSurrogate } = this.string;
    const parent = this.stack.at(-1);
    this.string = undefined;
    if (isKey && parent) {
      parent.key = text + highSurrogate;
      if (Object.hasOwn(parent.container, parent.key)) this.repeatedKey ??= parent.key;
      this.expecting = 'colon';
    } else this.addValue(text + highSurrogate);
  }

  private endLiteral(): void {
    if (LITERAL.test(this.literal)) this.addValue(JSON.parse(this.literal));
    else this.fail(`unexpected ${JSON.stringify(this.literal.slice(0, 20))}`);
    this.literal = '';
  }

  private addValue(value: unknown): void {
    const parent = this.stack.at(-1);
    if (!parent) this.value = value;
    else if (Array.isArray(parent.container)) parent.container.push(value);
    // Plain assignment would treat the key "__proto__" as the prototype.
    else Object.defineProperty(parent.container, parent.key, { value, enumerable: true, configurable: true });
    this.expectNext();
  }

  private expectNext(): void {
    this.expecting = this.stack.length > 0 ? 'commaOrClose' : 'nothing';
  }

  private fail(mistake: string): void {
    this.error = `${mistake} at position ${this.position}`;
  }
}

export function scan(text: string): Scanner {
  const scanner = new Scanner();
  scanner.push(text);
  return scanner;
}
