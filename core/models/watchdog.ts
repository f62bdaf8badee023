import type { Wait } from '../session/types';
import { Failure } from './failure';
import type { IncomingReply } from './incomingReply';
import type { Timeouts } from './types';

const STALLED_MS = 10_000;
const CHECK_MS = 100;

/**
 * Watches a reply for real progress until the returned function is called. It polls a counter, so a delta costs
 * no timer and no look at the clock.
 */
export function watch(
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
