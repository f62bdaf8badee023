// Gets one reply through any adapter: attempts, the waits between them, and the ending.

import { setTimeout as sleep } from 'node:timers/promises';
import { isCutEnding } from '../../session/selectors';
import type { Ending, Wait } from '../../session/types';
import { asFailure, Failure, firstSentence } from '../failure';
import type { KnownModel } from '../limits/catalogue/catalogue';
import { type Abilities, abilityLessons, withinAbilities } from '../providers/abilities';
import type { Adapter } from '../providers/adapter';
import { LIMIT_NAMES, learnFrom } from '../providers/lessons';
import type { Emit, Limits, ModelAccess, ModelRequest, ReplyEnd, Timeouts } from '../types';
import { decodeCalls, judgeFailure, judgeFinish, reopenLastCall, withheldCall } from './ending';
import { IncomingReply, Oversized } from './incomingReply';

const STALLED_MS = 10_000;
const CHECK_MS = 100;
/** All of them together outlast a limit that is counted by the minute. */
const BACKOFF_SECONDS = [1, 2, 4, 8, 16, 30];
const USUAL_RETRIES = 4;
const LOW_CREDIT = "The account's credit is low, so the output limit was lowered to what it covers.";
const MAX_RETRY_AFTER_SECONDS = 60;

export interface Link {
  adapter: Adapter;
  connection: ModelAccess;
  limits: Limits;
  abilities: Abilities;
  known?: KnownModel;
}

/** Never rejects. A request is repeated only while nothing of its answer has arrived. */
export async function streamReply(link: Link, request: ModelRequest, emit: Emit, stop: AbortSignal): Promise<ReplyEnd> {
  const { adapter, limits, connection, abilities, known } = link;
  const untried = new Set([...(adapter.lessons ?? []), ...abilityLessons(abilities, request, connection.config)]);
  let reply = new IncomingReply(emit);
  let sent = request.maxOutputTokens;
  let givenUp: string[] | undefined;
  try {
    for (let retries = 0; ; reply = new IncomingReply(emit)) {
      const fitted = withinAbilities({ ...request, maxOutputTokens: sent }, abilities, connection.config, known);
      const failure = await attempt(link, fitted, reply, emit, stop);
      if (!failure) break;
      const { said = '', retries: allowedRetries = USUAL_RETRIES } = failure.facts;
      if (reply.pieces === 0 && learnFrom(said, untried)) continue;
      learnLimits(limits, failure);
      const backoff = retries < allowedRetries ? BACKOFF_SECONDS[retries++] : undefined;
      // Some servers refuse a prefill with a status that looks temporary, and the ordinary request follows anyway.
      if (!mayRepeat(reply, failure) || backoff === undefined || request.prefill) throw failure;
      const allowed = failure.facts.limits?.output ?? sent;
      if (allowed < sent) sent = allowed;
      else await waitToRetry(failure, backoff, emit, stop);
      if (failure.problem === 'key') givenUp = [LOW_CREDIT];
      if (reply.pieces > 0) emit({ type: 'reasoning', text: '\n\n' });
    }
    const ending = judgeFinish(reply, { limits, sent }, connection.apiKey);
    if (ending.kind === 'normal') decodeCalls(reply);
    return { ...endOf(reply, ending), givenUp };
  } catch (error) {
    if (stop.aborted) return endOf(reply, { kind: 'stopped' });
    if (error instanceof Oversized) return { ending: { kind: 'refused', reason: error.message }, usage: reply.usage };
    return endOf(reply, judgeFailure(reply, asFailure(error), connection.apiKey));
  }
}

/** Returns why the reply did not reach a finish reason, if it did not. */
async function attempt(
  { adapter, connection }: Link,
  request: ModelRequest,
  reply: IncomingReply,
  emit: Emit,
  stop: AbortSignal,
): Promise<Failure | undefined> {
  stop.throwIfAborted();
  const silence = new AbortController();
  const unwatch = watch(
    reply,
    connection.timeouts,
    (wait) => emit({ type: 'wait', wait }),
    (reason) => silence.abort(reason),
  );
  try {
    await adapter.send(request, reply, AbortSignal.any([stop, silence.signal]));
    stop.throwIfAborted();
    return reply.finish ? undefined : endedEarly();
  } catch (error) {
    if (stop.aborted || error instanceof Oversized) throw error;
    const failure = asFailure(silence.signal.aborted ? silence.signal.reason : error);
    // A connection lost after the finish reason has cost only the usage.
    return reply.finish && failure.facts.interruption ? undefined : failure;
  } finally {
    unwatch();
  }
}

/** A server that says that it is busy has cost nothing by it, as long as the model was only reasoning. */
function mayRepeat(reply: IncomingReply, { facts }: Failure): boolean {
  return reply.pieces === 0 || (!reply.hasAnswered && facts.temporary === true && !facts.interruption);
}

/** Throws the failure if waiting would not help. */
async function waitToRetry(failure: Failure, backoff: number, emit: Emit, stop: AbortSignal): Promise<void> {
  const { temporary, retryAfterSeconds: seconds = backoff } = failure.facts;
  if (!temporary) throw failure;
  if (seconds > MAX_RETRY_AFTER_SECONDS) {
    const message = `${failure.message} It asks for a wait of ${Math.ceil(seconds / 60)} minutes.`;
    throw new Failure(failure.problem, message, failure.facts);
  }
  emit({
    type: 'wait',
    wait: { kind: 'retry', until: Date.now() + seconds * 1000, reason: firstSentence(failure.message) },
  });
  await sleep(seconds * 1000, undefined, { signal: stop });
}

function learnLimits(limits: Limits, failure: Failure): void {
  for (const name of LIMIT_NAMES) {
    const tokens = failure.facts.limits?.[name];
    if (!tokens || (limits[name].source === 'user' && limits[name].tokens <= tokens)) continue;
    limits[name] = { tokens, source: 'server' };
  }
}

function endedEarly(): Failure {
  const message = 'The server ended its response without a reply. Check the base URL and the server log.';
  return new Failure('server', message, { interruption: 'eof' });
}

function endOf(reply: IncomingReply, ending: Ending): ReplyEnd {
  const { usage, cost, signed } = reply;
  const withheld = withheldCall(reply, ending) || undefined;
  if (isCutEnding(ending)) reopenLastCall(reply);
  return { ending, usage, cost, signed, withheld };
}

/**
 * Watches a reply for real progress until the returned function is called. It polls a counter, so a delta costs
 * no timer and no look at the clock.
 */
function watch(
  reply: IncomingReply,
  { firstTokenSeconds, idleSeconds }: Timeouts,
  onWait: (wait: Wait) => void,
  giveUp: (reason: unknown) => void,
): () => void {
  let seen = reply.pieces;
  let since = Date.now();
  let stalled = false;

  const check = (): void => {
    if (reply.pieces !== seen) {
      seen = reply.pieces;
      since = Date.now();
      stalled = false;
    }
    const silence = Date.now() - since;
    const pause = reply.silentInCalls ? Math.max(firstTokenSeconds, idleSeconds) : idleSeconds;
    const limit = seen === 0 ? firstTokenSeconds : pause;
    // After a finish reason only the usage is due, which is not worth a long wait.
    if (silence >= limit * 1000 || (reply.finish && seen > 0 && silence >= STALLED_MS)) giveUp(timedOut(limit));
    else if (seen > 0 && !stalled && silence >= STALLED_MS) {
      stalled = true;
      onWait({ kind: 'stalled', since });
    }
  };

  onWait({ kind: 'firstToken', since });
  const timer = setInterval(() => {
    try {
      check();
    } catch (error) {
      giveUp(error);
    }
  }, CHECK_MS);
  return () => clearInterval(timer);
}

function timedOut(seconds: number): Failure {
  const message = `The model sent nothing for ${seconds} s. Check the server, or raise the first-token timeout.`;
  return new Failure('timeout', message, { interruption: 'idle' });
}
