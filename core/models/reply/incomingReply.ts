import { GrowingText } from '../../base/text';
import { MAX_ARGS_LENGTH } from '../../session/parseArgs';
import type { Usage } from '../../session/types';
import type { ModelEvent } from '../types';

/** Text, reasoning and arguments together. */
const MAX_REPLY_LENGTH = 64 * 1024 * 1024;
/** No tool has a longer name, and each piece of a call is stored with its name. */
const MAX_NAME_LENGTH = 256;

/**
 * A finish reason in shared terms. `calls` is a normal finish that claims whole calls, and `length` does not say
 * which limit ran out.
 */
export type Finish = 'stop' | 'calls' | 'length' | 'window' | 'error' | 'refused';

export interface IncomingCall {
  readonly index: number;
  name: string;
  args: string;
  /** How many pieces of `args` came since it was last replaced. */
  pieces: number;
}

/** What has arrived of one reply. An adapter writes to it; it tells the loop, and keeps what the ending depends on. */
export class IncomingReply {
  readonly calls: IncomingCall[] = [];
  /** How many pieces of real output have come. Keep-alives and empty deltas do not count. */
  pieces = 0;
  finish?: { kind: Finish; label: string };
  usage?: Usage;
  /** In dollars, where the server says. */
  cost?: number;
  signed?: unknown;
  /** Something other than reasoning has come. */
  hasAnswered = false;
  /** The request could not carry the output limit, so reaching that proves no cut. */
  isUnlimited = false;
  /** The server sends nothing while the model writes a call. */
  silentInCalls = false;
  /** The server shows nothing of a call while it is being written, so a cut one may be lost. */
  holdsCallsBack = false;
  /** Whether the server dropped a call that it never showed, where the adapter can tell. */
  lostCall?: boolean;

  private length = 0;
  /** The arguments of each call. */
  private readonly texts: GrowingText[] = [];
  private isGathering = false;
  /** The end of a call's arguments, which the loop has not been told of yet. */
  private gathered: { call: IncomingCall; pieces: string[] } | undefined;

  constructor(private readonly emit: (event: ModelEvent) => void) {}

  get finishedNormally(): boolean {
    return this.finish?.kind === 'stop' || this.finish?.kind === 'calls';
  }

  addProse(type: 'text' | 'reasoning', text: string): void {
    if (!text) return;
    this.grow(text.length);
    this.passOn();
    this.progress(type === 'text');
    this.emit({ type, text });
  }

  /** Counts what an adapter keeps without showing it, such as signatures and encrypted reasoning. */
  countHidden(...texts: string[]): void {
    for (const { length } of texts) this.grow(length);
  }

  startCall(name: string): IncomingCall {
    if (this.calls.length === MAX_CALLS) throw new Oversized('calls');
    this.grow(name.length);
    const call = { index: this.calls.length, name, args: '', pieces: 0 };
    this.calls.push(call);
    this.announceName(call);
    return call;
  }

  nameCall(call: IncomingCall, name: string): void {
    if (name === call.name) return;
    this.grow(name.length - call.name.length);
    call.name = name;
    this.announceName(call);
  }

  addArgs(call: IncomingCall, args: string): void {
    if (!args) return;
    if (call.args.length + args.length > MAX_ARGS_LENGTH) throw new Oversized('args');
    this.grow(args.length);
    if (this.gathered?.call !== call) this.passOn();
    this.gathered ??= { call, pieces: [] };
    this.gathered.pieces.push(args);
    call.args += args;
    call.pieces++;
    this.progress(true);
    if (!this.isGathering) this.passOn();
  }

  /** For reading many events that came at once. The pieces of a call among them are passed on as one. */
  gathering(read: () => void): void {
    this.isGathering = true;
    try {
      read();
    } finally {
      this.isGathering = false;
      this.passOn();
    }
  }

  replaceArgs(call: IncomingCall, args: string): void {
    if (args.length > MAX_ARGS_LENGTH) throw new Oversized('args');
    this.grow(args.length - call.args.length);
    this.passOn();
    this.texts[call.index] = new GrowingText(args);
    call.args = args;
    call.pieces = 0;
    this.pieces++;
    this.emit({ type: 'decoded', index: call.index, args });
  }

  /** `known` is the protocol's allow-list. A later "stop" never hides an earlier "length". */
  finishWith(label: string, known: Record<string, Finish>): void {
    if (this.finish && !this.finishedNormally) return;
    this.finish = { label, kind: (Object.hasOwn(known, label) && known[label]) || 'refused' };
  }

  private grow(length: number): void {
    this.length += length;
    if (this.length > MAX_REPLY_LENGTH) throw new Oversized('reply');
  }

  private passOn(): void {
    if (!this.gathered) return;
    const { call, pieces } = this.gathered;
    const args = pieces.join('');
    this.gathered = undefined;
    const text = this.texts[call.index] ?? new GrowingText();
    this.texts[call.index] = text;
    call.args = text.add(args);
    this.announce(call, args);
  }

  private announceName(call: IncomingCall): void {
    this.passOn();
    this.progress(true);
    this.announce(call, '');
  }

  private announce({ index, name }: IncomingCall, args: string): void {
    this.emit({ type: 'call', index, name: name.slice(0, MAX_NAME_LENGTH), args });
  }

  private progress(isAnswer: boolean): void {
    // Some servers report a finish after each call. It does not vouch for what follows.
    if (this.finishedNormally) this.finish = undefined;
    this.pieces++;
    this.hasAnswered ||= isAnswer;
  }
}

// How large one reply may be, for every protocol. Past a limit the connection is closed and no call of the reply runs.

export const MAX_CALLS = 200;
/** One event, line or body. Arguments may come in one, where escaping them again can double their size. */
export const MAX_EVENT_LENGTH = 2 * MAX_ARGS_LENGTH + 65_536;

const REASONS = {
  calls: `it had more calls than the limit of ${MAX_CALLS}`,
  reply: 'it was larger than the limit of 64 MB',
  args: "one call's arguments were larger than the limit of 32 MB",
};

/** Thrown to stop reading a reply. Its message is the reason of the `refused` ending. */
export class Oversized extends Error {
  constructor(limit: keyof typeof REASONS) {
    super(REASONS[limit]);
  }
}
