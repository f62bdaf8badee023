import type { ModelRequest } from '../models/types';
import { actions } from '../session/slice';
import type { Trim } from '../session/types';
import { toolSpec } from '../tools/toolbox';
import { estimateTokens, messageBytes, promptBudget, trimToFit } from './budget';
import { buildMessages } from './messages';
import type { Turn } from './turn';

/** With less room than this the estimate may be what is wrong, so the server gets to decide. */
const LEAST_OUTPUT_TOKENS = 256;

export interface Prepared {
  request: ModelRequest;
  bytes: number;
  tokens: number;
}

/** The next request, shortened if need be to fit the window and `maxBytes`. */
export async function fitRequest(turn: Turn, maxBytes = Number.POSITIVE_INFINITY): Promise<Prepared> {
  const { store, model } = turn;
  const whole = buildRequest(turn);
  const budget = Math.min(maxBytes, (whole.bytes * promptBudget(model)) / whole.tokens);
  if (whole.bytes <= budget) return whole;
  store.dispatch(actions.contextTrimmed(trimToFit(store.session, whole.bytes, budget)));
  return buildRequest(turn);
}

export function buildRequest({ store, model, system, tools }: Turn, trim: Trim = store.session.trim): Prepared {
  const { history } = store.session;
  const specs = tools.map(toolSpec);
  const messages = buildMessages({ history, trim }, model.name);
  const fixedBytes = Buffer.byteLength(system + JSON.stringify(specs));
  const bytes = messages.reduce((sum, message) => sum + messageBytes(message), fixedBytes);
  const tokens = estimateTokens(history, model.name, bytes);
  const left = Math.max(model.limits.window.tokens - tokens, LEAST_OUTPUT_TOKENS);
  const maxOutputTokens = Math.min(model.limits.output.tokens, left);
  return { request: { system, messages, tools: specs, maxOutputTokens }, bytes, tokens };
}
