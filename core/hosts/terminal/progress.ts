import { plural } from '../../base/text';
import type { Session } from '../../session/types';
import { describeWait } from '../../session/wording';
import { subjectOf } from '../../tools/toolbox';
import { printStatus } from './terminal';

const REDRAW_MS = 200;

/** Keeps one line on the terminal that says what is going on. */
export function showProgress(session: () => Session): void {
  setInterval(() => printStatus(describe(session())), REDRAW_MS).unref();
}

/** Nothing while the model's words or a question are on the line. */
function describe({ running, reply, wait }: Session): string | undefined {
  if (!running || reply?.calls.some(({ approval }) => approval)) return undefined;
  const call =
    reply?.calls.find(({ status }) => status === 'calling') ?? (reply?.ending ? undefined : reply?.calls.at(-1));
  if (call?.status === 'calling') return `Running ${call.name} ${subjectOf(call.args)}`;
  if (call) return `${call.name} ${subjectOf(call.args)}: ${plural(call.args.length, 'character')} so far`;
  if (reply?.text) return undefined;
  if (wait)
    return 'since' in wait
      ? `${describeWait(wait)} (${Math.floor((Date.now() - wait.since) / 1_000)} s)`
      : 'Waiting to try again';
  return reply?.reasoningOpen ? `Thinking: ${plural(reply.reasoning.length, 'character')}` : undefined;
}
