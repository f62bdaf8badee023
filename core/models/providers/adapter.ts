// What one wire protocol must supply. Timeouts, retries, limits and the ending are shared, and not its concern.
import type { KnownModel } from '../limits/catalogue/catalogue';
import type { IncomingReply } from '../reply/incomingReply';
import type { AnsweredCall, Message, ModelAccess, ModelRequest, Prices } from '../types';
import type { Lesson } from './lessons';

export interface ReportedLimits {
  window?: number;
  output?: number;
  prices?: Prices;
  /** How many requests it answers at once. */
  slots?: number;
  /** How many parameters the model has. */
  size?: number;
  /** The server loads the model for its first request, and only then knows its window for certain. */
  notLoaded?: boolean;
}

export interface Adapter {
  /** The settings that refusals can teach, and that hold for every conversation. They are changed in place. */
  dialect?: Record<string, unknown>;
  /** The complaints that this protocol's servers make, and what to change after each. */
  lessons?: Lesson[];
  /** The names of the server's chat models. Rejects with a `Failure`. */
  listModels(signal: AbortSignal): Promise<string[]>;
  /** `reportedLimits` gives prices too, so it is worth asking even when the user gave the limits. */
  reportsPrices?: boolean;
  /** Likewise, it may give the model's size. */
  reportsSize?: boolean;
  /** `send` honours a request's `prefill`. Only for servers where that has been measured to help. */
  takesPrefill?: boolean;
  /** What the server says of the model's limits. It gives up quietly when `signal` aborts. */
  reportedLimits(signal: AbortSignal): Promise<ReportedLimits>;
  /**
   * Makes one attempt, and feeds `reply` as bytes arrive. Resolves when the stream ends, with or without a
   * finish reason. Rejects, with a `Failure` where the cause is known, and promptly when `signal` aborts.
   */
  send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void>;
}

export interface Provider {
  label: string;
  /** The vendor's usual variables for its key. A provider that has some needs a key, unless it can sign its requests, as Bedrock can. */
  keyVariables?: string[];
  /** Unless the user sets a limit, no more output is asked for, since here the asking itself has a price. */
  usualOutput?: number;
  /** The address when the user gives none. */
  defaultUrl?: string;
  /** Turns the path of a pasted address into the adapter's base path. Absent where no address is needed. */
  basePath?: (path: string) => string;
  load(): Promise<{ createAdapter(connection: ModelAccess, known?: KnownModel): Adapter }>;
}

// A server's own id for a call goes back to it, because signatures can be tied to that id.

/** Puts the servers' ids in place of Holdfast's. An id that is missing or was used before is not taken. */
export function withServerIds(messages: Message[], idsIn: (signed: unknown) => (string | undefined)[]): Message[] {
  const used = new Set<string>();
  const renamed = (call: AnsweredCall, id: string | undefined): AnsweredCall => {
    if (!id || used.has(id)) return call;
    used.add(id);
    return { ...call, id };
  };
  return messages.map((message) => {
    if (message.role === 'user') return message;
    const ids = idsIn(message.signed);
    return { ...message, calls: message.calls.map((call, index) => renamed(call, ids[index])) };
  });
}
