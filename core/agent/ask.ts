// One request to the model, from building it to the reply's ending.
import { describeError } from '../errors';
import type { ModelRequest, ReplyEnd } from '../models/types';
import { actions } from '../session/slice';
import { newId } from '../store/ids';
import { toolSpec } from '../tools/toolbox';
import { estimateTokens, messageBytes, promptBudget, trimToFit } from './budget';
import { DeltaBuffer } from './deltas';
import { buildMessages } from './messages';
import type { Turn } from './turn';

/** With less room than this the estimate may be what is wrong, so the server gets to decide. */
const LEAST_OUTPUT_TOKENS = 256;

export async function askModel(turn: Turn): Promise<ReplyEnd> {
  const { store, model } = turn;
  const { request, bytes } = fittedRequest(turn);
  store.dispatch(actions.replyStarted({ id: newId(), model: model.name }));
  const end = await stream(turn, request);
  store.dispatch(actions.replyEnded({ ending: end.ending, usage: end.usage, signed: end.signed, promptBytes: bytes }));
  return end;
}

async function stream({ store, model, signal }: Turn, request: ModelRequest): Promise<ReplyEnd> {
  const deltas = new DeltaBuffer(store);
  const flush = (): void => deltas.flush();
  signal.addEventListener('abort', flush);
  try {
    return await model.stream(request, (event) => deltas.take(event), signal);
  } catch (error) {
    return { ending: { kind: 'interrupted', cause: 'fault', detail: describeError(error) } };
  } finally {
    signal.removeEventListener('abort', flush);
    flush();
  }
}

function fittedRequest(turn: Turn): { request: ModelRequest; bytes: number } {
  const { store, model } = turn;
  let built = buildRequest(turn);
  if (built.tokens > promptBudget(model)) {
    const budgetInBytes = (built.bytes * promptBudget(model)) / built.tokens;
    store.dispatch(actions.contextTrimmed(trimToFit(store.session, built.bytes, budgetInBytes)));
    built = buildRequest(turn);
  }
  return built;
}

function buildRequest({ store, model, system, tools }: Turn): { request: ModelRequest; bytes: number; tokens: number } {
  const specs = tools.map(toolSpec);
  const messages = buildMessages(store.session, model.name);
  const bytes = messages.reduce(
    (sum, message) => sum + messageBytes(message),
    Buffer.byteLength(system + JSON.stringify(specs)),
  );
  const tokens = estimateTokens(store.session.history, model.name, bytes);
  const left = Math.max(model.limits.window.tokens - tokens, LEAST_OUTPUT_TOKENS);
  return {
    request: { system, messages, tools: specs, maxOutputTokens: Math.min(model.limits.output.tokens, left) },
    bytes,
    tokens,
  };
}
