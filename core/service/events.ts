// What the command reports. With --json these events are its output, so their shapes are a contract.
import { findCall } from '../session/selectors';
import { actions, type SessionAction, STOPPED } from '../session/slice';
import type { Ending, EndStatus, Note, Sandboxing, Session, Usage } from '../session/types';
import { notAttached } from '../session/wording';

export type CliEvent =
  | { type: 'session'; id: string }
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'reply'; ending: Ending; usage?: Usage }
  | {
      type: 'call';
      id: string;
      name: string;
      arguments: string;
      status: EndStatus;
      summary: string;
      result: string;
      respelt?: boolean;
      sandbox?: Sandboxing;
    }
  | { type: 'notice'; level: Note['tone']; text: string }
  | { type: 'draft'; path: string; characters: number; reason: string }
  | { type: 'end'; exitCode: number };

/** The events for an action, given the session after it. */
export function eventsOf(action: SessionAction, session: Session): CliEvent[] {
  if (actions.replyGrew.match(action)) {
    return (['reasoning', 'text'] as const).flatMap((type) => {
      const text = action.payload[type];
      return text ? [{ type, text }] : [];
    });
  }
  if (actions.replyEnded.match(action)) {
    const { ending, usage } = action.payload;
    return [{ type: 'reply', ending, usage }, ...assumedWindow(session)];
  }
  if (actions.toolStarted.match(action)) return notice('warning', action.payload.warning);
  if (actions.toolEnded.match(action)) return callEvent(session, action.payload.id);
  if (actions.abortStream.match(action)) {
    const interrupted = session.reply?.calls.filter(({ result }) => result === STOPPED) ?? [];
    return interrupted.flatMap(({ id }) => callEvent(session, id));
  }
  if (actions.userSpoke.match(action)) return notAttached(action.payload).flatMap((text) => notice('warning', text));
  if (actions.noted.match(action)) return notice(action.payload.tone, action.payload.forUser);
  if (actions.redone.match(action) && action.payload.dropped) return notice('info', 'Took the rewind back.');
  if (actions.warned.match(action)) return notice('warning', action.payload.warning);
  if (actions.waitChanged.match(action) && action.payload.wait?.kind === 'retry') {
    const { until, reason } = action.payload.wait;
    return notice('info', `Trying again in ${Math.ceil((until - Date.now()) / 1_000)} s. ${reason}`);
  }
  return [];
}

export function notice(level: Note['tone'], text: string | undefined): CliEvent[] {
  return text ? [{ type: 'notice', level, text }] : [];
}

/** Said once, with a session's first reply. */
function assumedWindow({ history, reply }: Session): CliEvent[] {
  const isFirst = !history.some(({ kind }) => kind === 'reply');
  const news = reply?.window?.source === 'assumed' && reply.ending?.kind !== 'failed' && isFirst;
  const text = `The server does not tell its context window, so ${reply?.window?.tokens} tokens are assumed. See --context-length.`;
  return notice('info', news ? text : undefined);
}

function callEvent(session: Session, id: string): CliEvent[] {
  const call = findCall(session, id);
  if (!call?.result) return [];
  const { summary, text } = call.result;
  return [
    {
      type: 'call',
      id,
      name: call.name,
      arguments: call.args,
      status: call.status as EndStatus,
      summary,
      result: text,
      respelt: call.respelt,
      sandbox: call.sandbox,
    },
  ];
}
