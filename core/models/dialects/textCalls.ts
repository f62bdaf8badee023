// Reads the calls that a model writes into its text, in any dialect, as the text streams. Each character is looked at
// a bounded number of times, and where the chunks fall changes nothing.
import { MAX_CALLS } from '../reply/incomingReply';
import type { Emit, ToolSpec } from '../types';
import { type ArgumentReader, argumentReader } from './arguments';
import { type Opening, openingAt } from './openings';
import { matchAt, type Pattern, pattern, type Undecided } from './pattern';

const FENCE_LENGTH = 3;
/** Markdown takes a line that is indented further for code. */
const MAX_INDENT = 3;
const FENCE = '```';

export interface Listener {
  /** Gets the prose as text, and the calls as calls. */
  emit: Emit;
  /** The calls so far were none. Their markup has just been emitted as text. */
  retract(): void;
}

interface OpenCall {
  name: string;
  /** Absent once the arguments have ended. */
  args?: ArgumentReader;
  closing?: Pattern;
}

/** Calls count only if the reply ends with them. So they are shown as they grow, and retracted if prose follows. */
export class TextCallReader {
  /** Each call so far as the model wrote it, from the tag with its name to the end of its arguments. */
  readonly written: string[] = [];

  /** Text whose meaning depends on what follows. It is never longer than a pattern's match. */
  private held = '';
  /** All that was read since the first call began. */
  private markup = '';
  private call: OpenCall | undefined;
  /** What may follow the calls so far. */
  private readonly trailers = new Map<string, Pattern>();
  private inFence = false;
  private gaveUp = false;
  private readonly place = new ProsePlace();

  constructor(
    private readonly toolCalled: (name: string) => ToolSpec | undefined,
    private readonly listener: Listener,
  ) {}

  push(text: string): void {
    this.held += text;
    let goesOn = true;
    while (goesOn && this.held) {
      if (this.gaveUp) this.say(this.held.length);
      else if (this.call?.args) goesOn = this.readArguments(this.call, this.call.args);
      else if (this.call?.closing) goesOn = this.readClosing(this.call, this.call.closing);
      else goesOn = this.written.length > 0 ? this.readAfterCall() : this.readProse();
    }
  }

  /** The last call's arguments have ended, but the markup round them has not. Such a call is never completed. */
  get isLeftOpen(): boolean {
    return this.call ? !this.call.args : this.held !== '';
  }

  /** At the end of the text, gives out what was held back in case it began a first call. */
  releaseProse(): void {
    if (this.written.length === 0) this.say(this.held.length);
  }

  /** Everything is text after all, and so is whatever follows. */
  giveUp(): void {
    if (this.gaveUp) return;
    const hadCalls = this.written.splice(0).length > 0;
    this.gaveUp = true;
    this.call = undefined;
    this.held = this.markup + this.held;
    this.markup = '';
    this.say(this.held.length);
    if (hadCalls) this.listener.retract();
  }

  // The readers return false when they have to wait for more text.

  private readProse(): boolean {
    const { held, place } = this;
    for (let at = 0; at < held.length; at++) {
      const character = held.charAt(at);
      const opening = place.mayOpenWith(character) ? this.callAt(held.slice(at), place.beginsLine) : undefined;
      if (opening) {
        this.say(at);
        return this.open(opening);
      }
      place.read(character);
    }
    this.say(held.length);
    return true;
  }

  /** A tag shows that a call is meant. Without one it must name a tool, and in a fence it must use the exact name. */
  private callAt(text: string, mayBeBare: boolean): Opening | Undecided | undefined {
    const opening = openingAt(text, 0);
    if (typeof opening !== 'object') return opening;
    const tool = this.toolCalled(opening.name);
    if (text.startsWith(FENCE)) return tool?.name === opening.name ? opening : undefined;
    return !opening.dialect.isBare || (mayBeBare && tool) ? opening : undefined;
  }

  private open(opening: Opening | Undecided): boolean {
    if (opening === 'undecided') return false;
    const { name, nameAt, end, dialect } = opening;
    this.inFence ||= this.held.startsWith(FENCE);
    for (const trailer of dialect.trailers) this.trailers.set(trailer, pattern(trailer));
    const markup = this.take(end);
    const tagAt = Math.max(0, ...[...'<[{'].map((mark) => markup.lastIndexOf(mark, nameAt)));
    this.written.push(markup.slice(tagAt));
    const closing = dialect.closing && pattern(...dialect.closing);
    this.call = { name, args: argumentReader(dialect, this.toolCalled(name)), closing };
    this.show(this.call, '{');
    return true;
  }

  private readArguments(call: OpenCall, args: ArgumentReader): boolean {
    const { length, json, outcome } = args.read(this.held);
    this.written[this.written.length - 1] += this.take(length);
    if (json) this.show(call, json);
    if (outcome === 'ambiguous') this.giveUp();
    else if (outcome && call.closing) call.args = undefined;
    else if (outcome) this.close(call);
    return length > 0 || outcome !== undefined;
  }

  private readClosing(call: OpenCall, closing: Pattern): boolean {
    this.skipBlanks();
    const match = matchAt(closing, this.held);
    if (match === 'undecided') return false;
    if (match) {
      this.take(match.end);
      this.close(call);
    } else this.giveUp();
    return true;
  }

  /** Until now the arguments could not parse. */
  private close(call: OpenCall): void {
    this.show(call, '}');
    this.call = undefined;
  }

  private readAfterCall(): boolean {
    this.skipBlanks();
    const trailer = matchAt([...this.trailers.values(), ...(this.inFence ? [pattern(FENCE)] : [])].flat(), this.held);
    if (trailer === 'undecided' || !this.held) return false;
    if (trailer) {
      if (this.take(trailer.end) === FENCE) this.inFence = false;
      return true;
    }
    const mayOpen = this.written.length < MAX_CALLS && (this.place.isBlank || !this.held.startsWith('`'));
    const opening = mayOpen ? this.callAt(this.held, true) : undefined;
    if (opening) return this.open(opening);
    this.giveUp();
    return true;
  }

  private skipBlanks(): void {
    this.take(this.held.length - this.held.trimStart().length);
  }

  /** Moves the start of what is held to the calls' markup. */
  private take(length: number): string {
    const taken = this.held.slice(0, length);
    this.held = this.held.slice(length);
    this.markup += taken;
    return taken;
  }

  private say(length: number): void {
    const text = this.held.slice(0, length);
    this.held = this.held.slice(length);
    if (text) this.listener.emit({ type: 'text', text });
  }

  private show({ name }: OpenCall, args: string): void {
    this.listener.emit({ type: 'call', index: this.written.length - 1, name, args });
  }
}

/** Follows Markdown prose a character at a time, to tell where a call may begin: not in code and not in a quotation. */
class ProsePlace {
  /** There has been nothing but white space. */
  isBlank = true;

  private indent = 0;
  /** The line's first visible character. */
  private first = '';
  /** The backticks or tildes that are being counted. */
  private run: { mark: string; length: number; beginsLine: boolean } | undefined;
  /** The run that opened the code which the text is now in. */
  private code: { mark: string; length: number; onThisLine: boolean } | undefined;

  /** The next character is the first visible one of its line. */
  get beginsLine(): boolean {
    return this.first === '';
  }

  /** Whether a call may begin with `character`, which comes next. */
  mayOpenWith(character: string): boolean {
    if (this.isBlank) return true;
    if (character !== '<' && character !== '[' && character !== '{') return false;
    this.endRun();
    if (this.code || this.first === '>') return false;
    return this.beginsLine ? this.indent <= MAX_INDENT : character !== '{';
  }

  read(character: string): void {
    if (this.run?.mark === character) this.run.length++;
    else {
      this.endRun();
      if (character === '`' || character === '~') this.run = { mark: character, length: 1, beginsLine: !this.first };
    }
    if (character === '\n') this.endLine();
    else if (this.first) return;
    else if (character.trim()) {
      this.first = character;
      this.isBlank = false;
    } else this.indent += character === '\t' ? MAX_INDENT + 1 : 1;
  }

  private endRun(): void {
    const { run, code } = this;
    if (!run) return;
    this.run = undefined;
    const { mark, length, beginsLine } = run;
    if (!code && (mark === '`' || length >= FENCE_LENGTH)) this.code = { mark, length, onThisLine: true };
    else if (code?.mark === mark && length >= code.length && (beginsLine || code.onThisLine)) this.code = undefined;
  }

  private endLine(): void {
    this.indent = 0;
    this.first = '';
    this.code = this.code && this.code.length >= FENCE_LENGTH ? { ...this.code, onThisLine: false } : undefined;
  }
}
