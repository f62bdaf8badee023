// A subagent: the same loop on a session of its own, with tools that only read. Only its answer comes back.
import { clip } from '../base/headAndTail';
import { newId } from '../base/ids';
import { SessionStore } from '../journal/sessionStore';
import { findCall } from '../session/selectors';
import { actions, emptySession, type SessionAction } from '../session/slice';
import type { Session, ToolResult } from '../session/types';
import { builtInTools } from '../tools/toolbox';
import { resultRoom } from './context/budget';
import { explorerPrompt } from './context/systemPrompt';
import { runLoop } from './loop';
import type { Turn, TurnOutcome } from './turn';

const MAX_STEPS = 40;
const ARGS_SHOWN = 400;
const CANNOT_ASK = 'It needs approval, which a subagent cannot ask for. Name the file in your answer instead.';

/** Its session is not stored: it changes nothing, so a crash loses only the call that it serves. */
export async function explore(parent: Turn, callId: string, question: string): Promise<ToolResult> {
  const store = new SessionStore(emptySession(newId()));
  store.subscribe((action) => report(parent, callId, action, store.session));
  store.dispatch(actions.userSpoke({ kind: 'user', id: newId(), text: question }));
  store.dispatch(actions.turnStarted());
  const outcome = await runLoop(subagentTurn(parent, store));
  parent.signal.throwIfAborted();
  return resultOf(store.session, outcome, resultRoom(parent.model));
}

function subagentTurn(parent: Turn, store: SessionStore): Turn {
  const { host } = parent;
  return {
    ...parent,
    store,
    // Nobody is there to press Continue.
    host: {
      ...host,
      settings: async () => ({ ...(await host.settings()), maxSteps: MAX_STEPS, onCutOff: 'continue' }),
    },
    system: explorerPrompt(host.roots),
    tools: builtInTools.filter(({ face }) => face.explores),
    instructions: [],
    decision: async () => ({ accepted: false, reason: CANNOT_ASK }),
  };
}

/** Its steps go on the card of the call, and its cost on the conversation's bill. */
function report({ store }: Turn, callId: string, action: SessionAction, session: Session): void {
  if (actions.replyEnded.match(action) || actions.spentAside.match(action)) {
    store.dispatch(actions.spentAside({ usage: action.payload.usage, cost: action.payload.cost }));
  }
  const call = actions.toolEnded.match(action) && findCall(session, action.payload.id);
  if (!call) return;
  const { name, args, status, result } = call;
  const step = { name, args: args.slice(0, ARGS_SHOWN), summary: result?.summary ?? '', failed: status !== 'done' };
  store.dispatch(actions.subagentStepped({ id: callId, step }));
}

function resultOf(session: Session, outcome: TurnOutcome, room: number): ToolResult {
  const replies = session.history.filter((entry) => entry.kind === 'reply');
  // An answer that was cut goes on in the replies after it.
  const closing = replies.slice(replies.findLastIndex(({ calls }) => calls.length > 0) + 1);
  const answer = clip(
    closing
      .map(({ text }) => text)
      .join('')
      .trim(),
    room,
  );
  if (outcome === 'finished') return { text: answer, summary: 'Answer' };
  const why = session.history.findLast((entry) => entry.kind === 'note')?.forUser ?? '';
  throw new Error(`The subagent did not finish. ${why}${answer && `\nWhat it had said so far:\n${answer}`}`);
}
