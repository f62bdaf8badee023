import { fieldsOf, textOf } from '../json';
import type { ToolSpec } from '../types';
import { MAX_OPENING_LENGTH } from './openings';

/** One line break on each side of a value belongs to the markup. The lookahead waits to see whether it is there. */
const OPENING = /^\s{0,128}<parameter=([\w.-]{1,64})>(?:\n|(?=[^\n]))/;
const OPENING_START = '<parameter=';
const CLOSING = '\n</parameter>';
const CLOSED = /\n?<\/parameter>/;

/** Turns `<parameter=key>value</parameter>` markup, as it streams, into the members of a JSON object. */
export class XmlArguments {
  /** No more parameters will come. */
  ended = false;

  /** Markup whose meaning depends on what follows. */
  private held = '';
  /** The schema's type for the value that is being read. Any but a string is written as JSON already. */
  private type: string | undefined;
  private readonly keys = new Set<string>();

  constructor(private readonly tool: ToolSpec | undefined) {}

  /** What came after the parameters, once they have ended. */
  get rest(): string {
    return this.held;
  }

  /** The JSON text that `markup` adds. */
  toJson(markup: string): string {
    if (this.ended) return '';
    this.held += markup;
    let json = '';
    let before: string;
    do {
      before = this.held;
      json += this.type ? this.readValue() : this.readOpening();
    } while (this.held !== before);
    return json;
  }

  private readOpening(): string {
    const [opening = '', key] = OPENING.exec(this.held) ?? [];
    // A repeated key is a file that quotes this markup, and must not change the path.
    if (key === undefined || this.keys.has(key)) {
      this.ended = key !== undefined || !mayBecomeOpening(this.held);
      return '';
    }
    this.held = this.held.slice(opening.length);
    this.keys.add(key);
    const { type } = fieldsOf(fieldsOf(this.tool?.parameters.properties)[key]);
    this.type = textOf(type) || 'string';
    return `${this.keys.size > 1 ? ',' : ''}"${key}":${this.type === 'string' ? '"' : ''}`;
  }

  private readValue(): string {
    const closing = CLOSED.exec(this.held);
    const text = this.held.slice(0, closing?.index ?? certainLength(this.held));
    this.held = this.held.slice(text.length + (closing?.[0].length ?? 0));
    const { type } = this;
    if (closing) this.type = undefined;
    if (type === 'string') return JSON.stringify(text).slice(1, closing ? undefined : -1);
    // Some models write `True`, as in Python.
    return type === 'boolean' ? text.toLowerCase() : text;
  }
}

/** If not, a value has swallowed the next parameter or quotes this markup, and where it ends is a guess. */
export function closesEachParameter(markup: string): boolean {
  return markup.split(OPENING_START).length === markup.split(CLOSING.trim()).length;
}

function mayBecomeOpening(text: string): boolean {
  return text.length <= MAX_OPENING_LENGTH && OPENING_START.startsWith(text.trimStart().slice(0, OPENING_START.length));
}

/** Leaves out an end that may turn out to be the closing tag. */
function certainLength(text: string): number {
  for (let at = Math.max(0, text.length - CLOSING.length); at < text.length; at++) {
    const end = text.slice(at);
    if (CLOSING.startsWith(end) || CLOSING.startsWith(`\n${end}`)) return at;
  }
  return text.length;
}
