// How full the window is, and with what.

import { remembered } from '../../base/values';
import type { Message } from '../../models/types';
import { callsIn } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Meter, Session, Usage } from '../../session/types';
import { shownSpec } from '../../tools/toolbox';
import type { Scope, Turn } from '../turn';
import { estimateTokens, messageBytes } from './budget';
import { buildMessages } from './messages';

/** All of a meter that the conversation does not change. */
type Basis = Pick<Meter, 'model' | 'window' | 'instructions'> & { parts: Pick<Meter['parts'], 'prompt' | 'tools'> };

/** `usage` is the server's count for the reply that has just ended. */
export function measureTurn(
  { store, model, prompt: { system, tools, instructions, hash } }: Turn,
  usage?: Usage,
): void {
  const parts = { prompt: Buffer.byteLength(system), tools: Buffer.byteLength(JSON.stringify(tools.map(shownSpec))) };
  const { history, trim } = store.session;
  // Few results have any, and `flatMap` is slow over a long history.
  const cameLater = callsIn(history.slice(Math.max(trim.outputs, trim.summary?.upTo ?? 0)))
    .filter(({ result }) => result?.instructions)
    .flatMap(({ result }) => result?.instructions ?? []);
  const inForce = [...new Set([...instructions, ...cameLater])];
  const meter = estimate(
    store.session,
    { model: model.name, window: model.limits.window, instructions: inForce, parts },
    hash,
  );
  const counted = usage?.input ? { tokens: usage.input + usage.output, estimated: false } : {};
  store.dispatch(actions.meterRead({ ...meter, ...counted }));
}

/** After the conversation or its model has changed outside a turn. */
export function measureAgain({ store }: Scope, change?: Pick<Meter, 'model' | 'window'>): void {
  const { meter } = store.session;
  if (meter) store.dispatch(actions.meterRead(estimate(store.session, { ...meter, ...change })));
}

function estimate(session: Session, basis: Basis, promptHash?: () => string): Meter {
  const summary = Buffer.byteLength(session.trim.summary?.text ?? '');
  // The summary is sent as part of a message from the user.
  const parts = { ...basis.parts, summary, messages: -summary, replies: 0, results: 0 };
  for (const message of buildMessages(session, basis.model, promptHash)) {
    const results = resultBytes(message);
    parts.results += results;
    parts[message.role === 'user' ? 'messages' : 'replies'] += messageBytes(message) - results;
  }
  const bytes = Object.values(parts).reduce((sum, part) => sum + part);
  return { ...basis, parts, tokens: estimateTokens(session.history, basis.model, bytes), estimated: true };
}

const resultBytes = remembered((message: Message): number =>
  message.role === 'user' ? 0 : message.calls.reduce((sum, { result }) => sum + Buffer.byteLength(result), 0),
);
