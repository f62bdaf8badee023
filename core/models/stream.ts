// Gets one reply through any adapter: attempts, the waits between them, and the ending.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending } from '../session/types';
import type { Adapter } from './adapter';
import { decodeCalls, judgeFailure, judgeFinish, withheldCall } from './ending';
import { NO_TOOLS } from './errorWordings';
import { asFailure, Failure } from './failure';
import { IncomingReply } from './incomingReply';
import { withToolsInPrompt } from './markup/toolsInPrompt';
import { Oversized } from './replyLimits';
import type { Emit, Limits, ModelAccess, ModelRequest, ReplyEnd } from './types';
import { watch } from './watchdog';

const BACKOFF_SECONDS = [1, 2, 4, 8];
const MAX_RETRY_AFTER_SECONDS = 60;

export interface Link {
  adapter: Adapter;
  connection: ModelAccess;
  limits: Limits;
  /** What refusals have taught about any protocol. It is changed in place, like an adapter's own. */
  dialect: { takesTools: boolean };
}

/** Never rejects. A request is repeated only while nothing of its reply has arrived. */
export async function streamReply(link: Link, request: ModelRequest, emit: Emit, stop: AbortSignal): Promise<ReplyEnd> {
  const { limits, connection, dialect } = link;
  let reply = new IncomingReply(emit);
  let sent = request.maxOutputTokens;
  try {
    for (let retries = 0; ; retries++) {
      const worded = dialect.takesTools ? request : withToolsInPrompt(request);
      const failure = await attempt(link, { ...worded, maxOutputTokens: sent }, reply, emit, stop);
      if (!failure) break;
      if (reply.pieces === 0 && worded.tools.length > 0 && NO_TOOLS.test(failure.facts.said ?? '')) {
        dialect.takesTools = false;
        reply = new IncomingReply(emit);
        continue;
      }
      learn(limits, failure);
      const backoff = BACKOFF_SECONDS[retries];
      // Some servers refuse a prefill with a status that looks temporary, and the ordinary request follows anyway.
      if (reply.pieces > 0 || backoff === undefined || request.prefill) throw failure;
      const allowed = failure.facts.limits?.output ?? sent;
      if (allowed < sent) sent = allowed;
      else await waitToRetry(failure, backoff, emit, stop);
      reply = new IncomingReply(emit);
    }
    const ending = judgeFinish(reply, { limits, sent }, connection.apiKey);
    if (ending.kind === 'normal') decodeCalls(reply);
    return endOf(reply, ending);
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

function learn(limits: Limits, failure: Failure): void {
  for (const name of ['window', 'output'] as const) {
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
  return { ending, usage: reply.usage, signed: reply.signed, withheld: withheldCall(reply, ending) || undefined };
}

/** The cause, without the advice that follows it. */
function firstSentence(message: string): string {
  return message.replace(/\. .*/, '.');
}
