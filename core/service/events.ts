// What a conversation reports. With --json these events are the command's output, so their shapes are a contract.

import type { SessionStore } from '../journal/sessionStore';
import { findCall } from '../session/selectors';
import { actions, type SessionAction, STOPPED } from '../session/slice';
import type { CallDescription, Ending, EndStatus, Note, Receipt, Sandboxing, Session, Usage } from '../session/types';
import { notAttached } from '../session/wording';

export type HoldfastEvent =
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
      description?: CallDescription;
      respelt?: boolean;
      sandbox?: Sandboxing;
    }
  | { type: 'notice'; level: Note['tone']; text: string }
  | { type: 'draft'; path: string; characters: number; reason: string }
  | ({ type: 'receipt' } & Receipt)
  | { type: 'end'; exitCode: number };

export function reportEvents(store: SessionStore, report: (event: HoldfastEvent) => void): void {
  report({ type: 'session', id: store.session.id });
  notice('warning', store.session.warning).forEach(report);
  store.subscribe((action) => eventsOf(action, store.session).forEach(report));
}

/** The events for an action, given the session after it. */
function eventsOf(action: SessionAction, session: Session): HoldfastEvent[] {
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
  if (actions.turnSummedUp.match(action) && action.payload.receipt)
    return [{ type: 'receipt', ...action.payload.receipt }];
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

function notice(level: Note['tone'], text: string | undefined): HoldfastEvent[] {
  return text ? [{ type: 'notice', level, text }] : [];
}

/** Said once, with a session's first reply. */
function assumedWindow({ history, reply }: Session): HoldfastEvent[] {
  const isFirst = !history.some(({ kind }) => kind === 'reply');
  const news = reply?.window?.source === 'assumed' && reply.ending?.kind !== 'failed' && isFirst;
  const text = `The server does not tell its context window, so ${reply?.window?.tokens} tokens are assumed. See --context-length.`;
  return notice('info', news ? text : undefined);
}

function callEvent(session: Session, id: string): HoldfastEvent[] {
  const call = findCall(session, id);
  if (!call?.result) return [];
  const { name, args, result, description, respelt, sandbox } = call;
  const outcome = { status: call.status as EndStatus, summary: result.summary, result: result.text };
  return [{ type: 'call', id, name, arguments: args, ...outcome, description, respelt, sandbox }];
}
