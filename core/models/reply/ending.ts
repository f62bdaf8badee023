// The one place that decides how a reply ended, for every protocol.
import { isObject } from '../../base/values';
import { scan } from '../../salvage/scanner';
import { parseArgs } from '../../session/parseArgs';
import type { Ending } from '../../session/types';
import { explain, type Failure, quote } from '../failure';
import { parseJson } from '../json';
import type { Limits } from '../types';
import type { IncomingCall, IncomingReply } from './incomingReply';

/** Tokens that never stream in any reply, such as reasoning tags. */
const UNSEEN_TOKENS = 16;

export interface Room {
  limits: Limits;
  /** The output limit that the request carried. */
  sent: number;
}

/** Judges a reply that has a finish reason. */
export function judgeFinish(reply: IncomingReply, room: Room, apiKey: string | undefined): Ending {
  const { finish, usage, calls } = reply;
  if (!finish) return { kind: 'interrupted', cause: 'eof' };
  if (finish.kind === 'refused') return { kind: 'refused', reason: quote(finish.label, apiKey) };
  if (finish.kind === 'error') return { kind: 'interrupted', cause: 'error', detail: finish.label };

  const { window: context, output } = room.limits;
  const reachedOutput = usage !== undefined && usage.output >= room.sent && !reply.isUnlimited;
  const reachedWindow = usage !== undefined && usage.input + usage.output >= context.tokens;
  // Only a window that the server reported is proof of a cut; the user's may be smaller than the real one.
  if (finish.kind === 'window' || (reachedWindow && context.source === 'server')) {
    return { kind: 'outOfRoom', cause: 'window' };
  }
  if (finish.kind === 'length' || reachedOutput) {
    // A request asks for less than the model's output limit only when no more fits in the window.
    const squeezed = reachedOutput && room.sent < output.tokens;
    const byWindow = squeezed || (reachedWindow && context.source === 'user');
    return { kind: 'outOfRoom', cause: byWindow ? 'window' : 'output' };
  }
  const openCall = finish.kind === 'calls' && (reply.lostCall || isUnfinished(calls.at(-1)));
  if (openCall) return { kind: 'outOfRoom', cause: 'unknown' };
  return { kind: 'normal' };
}

/** Judges a reply that broke off. */
export function judgeFailure(reply: IncomingReply, failure: Failure, apiKey: string | undefined): Ending {
  const { problem, facts } = failure;
  const retryAt =
    problem === 'rateLimit' && facts.retryAfterSeconds ? Date.now() + facts.retryAfterSeconds * 1_000 : undefined;
  if (reply.pieces === 0) return { kind: 'failed', problem, message: explain(failure, apiKey), retryAt };
  if (failure.problem === 'tooLarge') return { kind: 'outOfRoom', cause: 'window' };
  const { interruption, said } = failure.facts;
  if (interruption) return { kind: 'interrupted', cause: interruption };
  return { kind: 'interrupted', cause: 'error', detail: quote(said || failure.message, apiKey) };
}

/** Whether a cut fell inside a call that was never shown. Prose streams a token a piece, so a gap gives it away. */
export function withheldCall(reply: IncomingReply, ending: Ending): boolean {
  if (reply.lostCall && reply.finish?.kind === 'error') return true;
  if (!reply.holdsCallsBack || ending.kind !== 'outOfRoom') return false;
  return reply.lostCall ?? (reply.calls.length > 0 || (reply.usage?.output ?? 0) > reply.pieces + UNSEEN_TOKENS);
}

/** Unwraps arguments that were JSON-encoded once too often. Only a normal ending shows that they are all there. */
export function decodeCalls(reply: IncomingReply): void {
  for (const call of reply.calls) {
    const inner = /^\s*"/.test(call.args) ? parseJson(call.args) : undefined;
    if (typeof inner === 'string' && parseArgs(inner).ok) reply.replaceArgs(call, inner);
  }
}

/**
 * For a reply that was cut. A server may have closed the last call if it parses calls before it sends them, or if it
 * calls this reply finished. The end is then taken back, so that a draft does not pass for all that the model meant.
 */
export function reopenLastCall(reply: IncomingReply): void {
  const call = reply.calls.at(-1);
  const isSuspect = call && (call.pieces <= 1 || reply.holdsCallsBack || reply.finishedNormally);
  const parsed = isSuspect ? parseArgs(call.args) : undefined;
  if (call && parsed?.ok) reply.replaceArgs(call, leftOpen(parsed.args));
}

/** JSON that ends inside its last string, which may be half a file or half a path. */
export function leftOpen(args: unknown): string {
  const holdsText = ([, value]: [string, unknown]): number =>
    Number(typeof value === 'string' || value instanceof Object);
  const textLast = (_key: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort((a, b) => holdsText(a) - holdsText(b))) : value;
  return JSON.stringify(args, textLast).replace(/"[\]}]*$|\}$/, '');
}

/** The text is the beginning of some JSON, with no mistake so far. */
function isUnfinished(call: IncomingCall | undefined): boolean {
  if (!call?.args.trim() || parseArgs(call.args).ok) return false;
  return parseJson(call.args) === undefined && scan(call.args).unfinished;
}
