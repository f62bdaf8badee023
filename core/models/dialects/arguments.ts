// The three ways in which dialects write arguments. Each is turned, as it streams, into the members of a JSON object.
import { fieldsOf, textOf } from '../json';
import type { ToolSpec } from '../types';
import { beginningsOf, matchAt, type Pattern, pattern } from './pattern';
import type { Dialect, Tags } from './table';

/** What the first `length` characters of some markup come to. The object's own braces are never in `json`. */
export interface Progress {
  length: number;
  json: string;
  /** After `ambiguous`, where a value ends would be a guess. */
  outcome?: 'ended' | 'ambiguous';
}

export interface ArgumentReader {
  /** Takes one step. With no length and no outcome, it needs more markup. */
  read(markup: string): Progress;
}

const WAIT: Progress = { length: 0, json: '' };
const AMBIGUOUS: Progress = { ...WAIT, outcome: 'ambiguous' };

export function argumentReader({ tags, quote }: Dialect, tool: ToolSpec | undefined): ArgumentReader {
  if (tags) return new TaggedArguments(tags, tool);
  return quote ? new QuotedArguments(quote) : new JsonArguments();
}

/** Finds where the object ends. It judges nothing, so a slip inside is left for respelling. */
class JsonArguments implements ArgumentReader {
  inString = false;

  private depth = 1;
  private escaped = false;

  read(markup: string): Progress {
    for (let at = 0; at < markup.length; at++) {
      const character = markup.charAt(at);
      if (this.escaped) this.escaped = false;
      else if (character === '"') this.inString = !this.inString;
      else if (this.inString) this.escaped = character === '\\';
      else if (character === '{') this.depth++;
      else if (character === '}' && --this.depth === 0) {
        return { length: at + 1, json: markup.slice(0, at), outcome: 'ended' };
      }
    }
    return { length: markup.length, json: markup };
  }
}

/** JSON but for its bare keys and unescaped strings. */
class QuotedArguments implements ArgumentReader {
  private readonly json = new JsonArguments();
  private readonly quoteOrKey: Pattern;
  private readonly quote: Delimiter;
  private inString = false;

  constructor(quote: string) {
    this.quoteOrKey = pattern([quote, 'KEY :']);
    this.quote = new Delimiter(pattern(quote));
  }

  read(markup: string): Progress {
    if (this.inString) {
      const { text, length, isClosed } = this.quote.readUpTo(markup);
      this.inString = !isClosed;
      return { length, json: escaped(text) + (isClosed ? '"' : '') };
    }
    const match = this.json.inString ? undefined : matchAt(this.quoteOrKey, markup);
    if (match === 'undecided') return WAIT;
    if (!match) return this.json.read(markup.charAt(0));
    this.inString = !match.name;
    return { length: match.end, json: this.inString ? '"' : `"${match.name}":` };
  }
}

class TaggedArguments implements ArgumentReader {
  private readonly before: Pattern;
  private readonly after: Delimiter;
  private readonly stray: Delimiter;
  private readonly keys = new Set<string>();
  /** Follows what is given out, so that no value can close the object. */
  private readonly json = new JsonArguments();
  /** The value that is being read. Any but a string is written as JSON already. */
  private value: { type: string; text: string } | undefined;

  constructor(
    { before, after, stray }: Tags,
    private readonly tool: ToolSpec | undefined,
  ) {
    this.before = pattern(...before);
    this.after = new Delimiter(pattern(...after));
    this.stray = new Delimiter(pattern(stray));
  }

  read(markup: string): Progress {
    const progress = this.value ? this.readValue(this.value, markup) : this.readKey(markup);
    return this.json.read(progress.json).outcome ? AMBIGUOUS : progress;
  }

  private readKey(markup: string): Progress {
    const blanks = markup.length - markup.trimStart().length;
    if (blanks > 0) return { length: blanks, json: '' };
    const match = matchAt(this.before, markup);
    if (match === 'undecided') return WAIT;
    if (!match) return { ...WAIT, outcome: 'ended' };
    const { name: key, word: isString, end } = match;
    // A repeated key is a file that quotes this markup, and must not change the path.
    if (this.keys.has(key)) return AMBIGUOUS;
    this.keys.add(key);
    const type = this.typeOf(key, isString);
    this.value = { type, text: '' };
    return { length: end, json: `${this.keys.size > 1 ? ',' : ''}"${key}":${type === 'string' ? '"' : ''}` };
  }

  private typeOf(key: string, isString: string): string {
    const declared = textOf(fieldsOf(fieldsOf(this.tool?.parameters.properties)[key]).type) || 'string';
    if (isString === 'true') return 'string';
    return isString === 'false' && declared === 'string' ? 'any' : declared;
  }

  private readValue(value: { type: string; text: string }, markup: string): Progress {
    const { text, length, isClosed } = this.after.readUpTo(markup);
    value.text += text;
    if (isClosed && this.stray.readUpTo(value.text).isClosed) return AMBIGUOUS;
    if (isClosed) this.value = undefined;
    if (value.type === 'string') return { length, json: escaped(text) + (isClosed ? '"' : '') };
    // Some models write `True`, as in Python.
    return { length, json: value.type === 'boolean' ? text.toLowerCase() : text };
  }
}

/** What ends a text that cannot escape it. */
class Delimiter {
  private readonly initials: string;

  constructor(private readonly choices: Pattern) {
    this.initials = beginningsOf(choices, 1).join('');
  }

  /** Leaves out an end that may turn out to be the delimiter. `length` counts the delimiter too. */
  readUpTo(markup: string): { text: string; length: number; isClosed: boolean } {
    for (let at = 0; at < markup.length; at++) {
      const match = this.initials.includes(markup.charAt(at)) ? matchAt(this.choices, markup, at) : undefined;
      if (match === 'undecided') return { text: markup.slice(0, at), length: at, isClosed: false };
      if (match) return { text: markup.slice(0, at), length: match.end, isClosed: true };
    }
    return { text: markup, length: markup.length, isClosed: false };
  }
}

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
