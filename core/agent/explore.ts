// A subagent: the same loop on a session of its own, with tools that only read. Only its answer comes back.

import { newId } from '../base/ids';
import { clip } from '../base/text';
import { SessionStore } from '../journal/sessionStore';
import { findCall } from '../session/selectors';
import { actions, emptySession, type SessionAction } from '../session/slice';
import type { Session, ToolResult } from '../session/types';
import { subjectOf } from '../session/wording';
import { builtInTools } from '../tools/toolbox';
import { maxResultChars } from './context/budget';
import { explorerPrompt } from './context/systemPrompt';
import { runLoop } from './loop';
import type { Scope, Turn, TurnOutcome } from './turn';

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
  return resultOf(store.session, outcome, maxResultChars(parent.model));
}

function subagentTurn(parent: Turn, store: SessionStore): Turn {
  const { host } = parent;
  return {
    ...parent,
    store,
    // Nobody is there to press Continue, or to answer.
    host: {
      ...host,
      settings: async () => ({ ...(await host.settings()), maxSteps: MAX_STEPS, onCutOff: 'continue' }),
      ask: async () => ({ choice: 'reject', text: CANNOT_ASK }),
    },
    prompt: {
      ...parent.prompt,
      system: explorerPrompt(host.roots),
      tools: builtInTools.filter(({ traits }) => traits.explores && (host.editor || !traits.needsEditor)),
      instructions: [],
    },
    hooks: { ...parent.hooks, beforeRequest: async () => true, beforeEnd: async () => true },
    async current() {
      const now = await parent.current();
      return now && subagentTurn(now, store);
    },
  };
}

/** Its steps go on the card of the call, and its cost on the conversation's bill. */
function report({ store }: Scope, callId: string, action: SessionAction, session: Session): void {
  if (actions.replyEnded.match(action) || actions.spentAside.match(action)) {
    store.dispatch(actions.spentAside({ usage: action.payload.usage, cost: action.payload.cost }));
  }
  const call = actions.toolEnded.match(action) && findCall(session, action.payload.id);
  if (!call) return;
  const { name, args, description, status, result } = call;
  const outcome = { summary: result?.summary ?? '', failed: status !== 'done' };
  const step = { name, args: args.slice(0, ARGS_SHOWN), description, ...outcome };
  store.dispatch(actions.subagentStepped({ id: callId, step }));
}

function resultOf(session: Session, outcome: TurnOutcome, maxChars: number): ToolResult {
  const replies = session.history.filter((entry) => entry.kind === 'reply');
  // An answer that was cut goes on in the replies after it.
  const closing = replies.slice(replies.findLastIndex(({ calls }) => calls.length > 0) + 1);
  const said = closing.map(({ text }) => text).join('');
  const answer = clip(said.trim(), maxChars);
  if (outcome === 'finished') return { text: answer, summary: 'Answer' };
  const why = session.history.findLast((entry) => entry.kind === 'note')?.forUser ?? '';
  const found = replies.flatMap(({ text, calls }) => [
    text.trim(),
    ...calls.map((call) => `[${call.name} ${subjectOf(call)}: ${call.result?.summary}]`),
  ]);
  const soFar = clip(found.filter(Boolean).join('\n'), maxChars);
  throw new Error(`The subagent did not finish. ${why}${soFar && `\nWhat it had said so far:\n${soFar}`}`);
}
