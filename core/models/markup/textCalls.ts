// Reads the calls that a model writes into its text, as the text streams. Each character is looked at a bounded number
// of times, and where the chunks fall changes nothing.
import { MAX_CALLS } from '../replyLimits';
import type { Emit, ToolSpec } from '../types';
import { JsonArguments } from './jsonArguments';
import { type Head, openingOf } from './openings';
import { ProsePlace } from './prosePlace';
import { closesEachParameter, XmlArguments } from './xmlArguments';

const FENCE = '```';
const CLOSING_TAGS = ['</tool_call>', '</tools>', '</function_call>'];

export interface Listener {
  /** Gets the prose as text, and the calls as calls. */
  emit: Emit;
  /** The calls so far were none. Their markup has just been emitted as text. */
  retract(): void;
}

interface OpenCall {
  name: string;
  args: JsonArguments | XmlArguments;
  /** What the model has to write after the arguments for the call to be whole. */
  closing: string;
}

/** Calls count only if the reply ends with them. So they are shown as they grow, and retracted if prose follows. */
export class TextCallReader {
  /** Each call so far as the model wrote it, from its name to the end of its arguments. */
  readonly written: string[] = [];

  /** Text whose meaning depends on what follows. It is never longer than an opening. */
  private held = '';
  /** All that was read since the first call began. */
  private markup = '';
  private call: OpenCall | undefined;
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
      else if (this.call?.args.ended) goesOn = this.readClosing(this.call);
      else if (this.call) this.readArguments(this.call);
      else goesOn = this.written.length > 0 ? this.readAfterCall() : this.readProse();
    }
  }

  /** The last call's arguments look whole, but the markup round them is not. Such a call is never completed. */
  get isLeftOpen(): boolean {
    return this.call ? this.call.args.ended : this.held !== '';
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
      const head = place.mayOpenWith(character) ? this.callAt(held.slice(at)) : undefined;
      if (head) {
        this.say(at);
        return this.open(head);
      }
      place.read(character);
    }
    this.say(held.length);
    return true;
  }

  /** A tag shows that a call is meant. Bare JSON must name a tool, and in a fence it must do so by the exact name. */
  private callAt(text: string): Head | 'undecided' | undefined {
    const head = openingOf(text);
    if (typeof head !== 'object' || text.startsWith('<')) return head;
    const tool = this.toolCalled(head.name);
    return (text.startsWith(FENCE) ? tool?.name === head.name : tool) ? head : undefined;
  }

  private open(head: Head | 'undecided'): boolean {
    if (head === 'undecided') return false;
    const { name, isXml, start, end } = head;
    this.inFence ||= this.held.startsWith(FENCE);
    this.written.push(this.take(end).slice(start));
    this.call = isXml
      ? { name, args: new XmlArguments(this.toolCalled(name)), closing: '</function>' }
      : { name, args: new JsonArguments(), closing: '}' };
    this.show(this.call, isXml ? '{' : '');
    return true;
  }

  private readArguments(call: OpenCall): void {
    const markup = this.take(this.held.length);
    this.written[this.written.length - 1] += markup;
    this.show(call, call.args.toJson(markup));
    if (!call.args.ended) return;
    this.held = call.args.rest;
    this.markup = withoutEnd(this.markup, this.held.length);
    const written = withoutEnd(this.written.pop() ?? '', this.held.length);
    this.written.push(written);
    if (call.args instanceof XmlArguments && !closesEachParameter(written)) this.giveUp();
  }

  private readClosing(call: OpenCall): boolean {
    this.skipBlanks();
    if (this.held.startsWith(call.closing)) {
      this.take(call.closing.length);
      if (call.args instanceof XmlArguments) this.show(call, '}');
      this.call = undefined;
    } else if (call.closing.startsWith(this.held)) return false;
    else this.giveUp();
    return true;
  }

  private readAfterCall(): boolean {
    this.skipBlanks();
    const closings = this.inFence ? [...CLOSING_TAGS, FENCE] : CLOSING_TAGS;
    const closing = closings.find((text) => this.held.startsWith(text));
    if (closing) {
      this.take(closing.length);
      if (closing === FENCE) this.inFence = false;
      return true;
    }
    if (closings.some((text) => text.startsWith(this.held))) return false;
    const mayOpen = this.written.length < MAX_CALLS && (this.place.isBlank || !this.held.startsWith('`'));
    const head = mayOpen ? this.callAt(this.held) : undefined;
    if (head) return this.open(head);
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

function withoutEnd(text: string, length: number): string {
  return text.slice(0, text.length - length);
}
