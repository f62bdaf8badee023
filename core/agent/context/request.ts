import type { ModelRequest, Prefill } from '../../models/types';
import { actions } from '../../session/slice';
import type { Session } from '../../session/types';
import { toolSpec } from '../../tools/toolbox';
import type { Turn } from '../turn';
import { estimateTokens, latestReply, messageBytes, promptBudget, trimToFit } from './budget';
import { compact } from './compaction';
import { buildMessages } from './messages';

/** With less room than this the estimate may be what is wrong, so the server gets to decide. */
const LEAST_OUTPUT_TOKENS = 256;
/** Still this full after trimming, the next request would only have to be trimmed again. */
const NEARLY_FULL = 0.9;
const FEW_ENTRIES = 3;

export interface Prepared {
  request: ModelRequest;
  bytes: number;
  tokens: number;
}

/** The next request, shortened if need be to fit the window and `maxBytes`. */
export async function fitRequest(turn: Turn, maxBytes = Number.POSITIVE_INFINITY): Promise<Prepared> {
  const { store, model } = turn;
  let prepared = buildRequest(turn);
  const budget = Math.min(maxBytes, (prepared.bytes * promptBudget(model)) / prepared.tokens);
  if (prepared.bytes <= budget) return prepared;

  store.dispatch(actions.contextTrimmed(trimToFit(store.session, prepared.bytes, budget)));
  prepared = buildRequest(turn);
  const upTo = latestReply(store.session.history);
  const worthCompacting =
    prepared.bytes > budget * NEARLY_FULL && upTo - (store.session.trim.summary?.upTo ?? 0) >= FEW_ENTRIES;
  if (worthCompacting && (await compact(turn, upTo))) prepared = buildRequest(turn);
  if (prepared.bytes <= budget) return prepared;

  // Last of all, even what the model has not seen yet is shortened.
  const { history, trim } = store.session;
  store.dispatch(actions.contextTrimmed({ ...trim, outputs: history.length, signed: history.length }));
  return buildRequest(turn);
}

export function buildRequest(
  { store, model, system, tools, setting }: Turn,
  { history, trim }: Pick<Session, 'history' | 'trim'> = store.session,
  prefill?: Prefill,
): Prepared {
  const specs = tools.map(toolSpec);
  const messages = buildMessages({ history, trim }, model.name, setting);
  const fixedBytes = Buffer.byteLength(system + JSON.stringify(specs) + (prefill?.text ?? ''));
  const bytes = messages.reduce((sum, message) => sum + messageBytes(message), fixedBytes);
  const tokens = estimateTokens(history, model.name, bytes);
  const left = Math.max(model.limits.window.tokens - tokens, LEAST_OUTPUT_TOKENS);
  const maxOutputTokens = Math.min(model.limits.output.tokens, left);
  const readOnlyTools = tools.filter(({ face }) => face.kind === 'read').map(({ name }) => name);
  const request = {
    system,
    messages,
    tools: specs,
    readOnlyTools,
    maxOutputTokens,
    prefill,
    cacheKey: store.session.id,
  };
  return { request, bytes, tokens };
}
