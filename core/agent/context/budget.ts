// Fitting a request into the context window, with a third left for the reply.

import { remembered } from '../../base/values';
import type { Message, Model } from '../../models/types';
import { SHORT_OUTPUT } from '../../session/filesSeen';
import { firstUnseen } from '../../session/selectors';
import type { Entry, Reply, Session, Trim } from '../../session/types';
import { type Cuts, cutsIn, toMessages } from './messages';

/** Code runs at a little over three bytes a token. Erring low only wastes some room. */
const BYTES_PER_TOKEN = 3;
const FRAMING_BYTES = 60;
/** An image costs about 1,600 tokens, whatever its file size. */
const IMAGE_BYTES = 1_600 * BYTES_PER_TOKEN;
/** Trimming goes this far under the budget, so that the next requests can append and the prompt cache holds. */
const SLACK = 0.85;
const MAX_RESULT_CHARACTERS = 60_000;

export const messageBytes = remembered((message: Message): number => {
  const size = (text: string): number => Buffer.byteLength(text) + FRAMING_BYTES;
  if (message.role === 'user') return size(message.text) + (message.images?.length ?? 0) * IMAGE_BYTES;
  return message.calls.reduce(
    (sum, { args, result }) => sum + size(args) + size(result),
    size(message.text) + size(message.reasoning),
  );
});

function entryBytes(entry: Entry, cuts: Cuts): number {
  return toMessages(entry, cuts).reduce((sum, message) => sum + messageBytes(message), 0);
}

/** What the entries from `firstUnseen` on take in a request, if each of their texts has `maxChars` at most. */
export function unseenBytes({ history, trim }: Pick<Session, 'history' | 'trim'>, maxChars?: number): number {
  const from = Math.max(firstUnseen(history), trim.summary?.upTo ?? 0);
  const cutsAt = cutsIn(history, trim);
  return history
    .slice(from)
    .map((entry) => (maxChars === undefined || entry.kind === 'note' ? entry : { ...entry, maxChars }))
    .reduce((sum, entry, index) => sum + entryBytes(entry, cutsAt(from + index)), 0);
}

/** The most room for each unseen text that keeps them all within `bytes`. Undefined if even short ones are too much. */
export function maxCharsToFit(session: Pick<Session, 'history' | 'trim'>, bytes: number): number | undefined {
  let [fits, tooMuch] = [SHORT_OUTPUT, bytes];
  if (unseenBytes(session, fits) > bytes) return undefined;
  while (tooMuch - fits > 1) {
    const middle = Math.floor((fits + tooMuch) / 2);
    if (unseenBytes(session, middle) <= bytes) fits = middle;
    else tooMuch = middle;
  }
  return fits;
}

/** Estimates tokens from bytes, corrected by what the server counted for the latest request. */
export function estimateTokens(history: Entry[], modelName: string, bytes: number): number {
  const measured = history.findLast(
    (entry): entry is Reply => entry.kind === 'reply' && entry.model === modelName && Boolean(entry.usage?.input),
  );
  const [knownBytes, knownTokens] = [measured?.promptBytes ?? 0, measured?.usage?.input ?? 1];
  const ratio = knownBytes / knownTokens;
  // Some servers leave cached tokens out of the count.
  if (ratio < 0.5 || ratio > 6) return Math.ceil(bytes / BYTES_PER_TOKEN);
  const perToken = Math.min(ratio, BYTES_PER_TOKEN);
  return Math.ceil(bytes >= knownBytes ? knownTokens + (bytes - knownBytes) / perToken : bytes / perToken);
}

/** Unless the user has chosen the window, a prompt also stays below the size at which its price goes up. */
export function promptBudget({ limits: { window }, prices }: Model): number {
  const dearFrom = window.source === 'user' ? undefined : prices?.long?.above;
  return Math.min(Math.floor((window.tokens * 2) / 3), dearFrom ?? window.tokens);
}

/** How many characters one tool result may have: about a quarter of the window. */
export function maxResultChars({ limits }: Model): number {
  return Math.min(MAX_RESULT_CHARACTERS, Math.floor((limits.window.tokens * BYTES_PER_TOKEN) / 4));
}

/** How many characters of instruction files go in at once. */
export function maxInstructionChars(model: Model): number {
  return Math.floor(maxResultChars(model) / 2);
}

/**
 * The trim that brings `bytes` of request down to `budget`, oldest entries first: reasoning and tool output, then
 * arguments. The results that the model has not seen yet are spared, so it may not be enough.
 */
export function trimToFit(
  { history, trim: current }: Pick<Session, 'history' | 'trim'>,
  bytes: number,
  budget: number,
): Trim {
  const trim = { ...current };
  let left = bytes;
  const cutsAt = cutsIn(history, trim);
  const size = (index: number): number => {
    const entry = history[index];
    return entry && index >= (trim.summary?.upTo ?? 0) ? entryBytes(entry, cutsAt(index)) : 0;
  };
  const advance = (cut: 'outputs' | 'args', end: number): void => {
    if (left <= budget) return;
    while (trim[cut] < end && left > budget * SLACK) {
      const before = size(trim[cut]);
      left += size(trim[cut]++) - before;
    }
  };
  advance('outputs', firstUnseen(history));
  advance('args', history.length);
  return left === bytes ? current : { ...trim, signed: history.length };
}
