import type { ModelRequest, Prefill } from '../../models/types';
import type { Session } from '../../session/types';
import { shownSpec } from '../../tools/toolbox';
import type { Turn } from '../turn';
import { estimateTokens, messageBytes } from './budget';
import { buildMessages } from './messages';

/** With less room than this the estimate may be what is wrong, so the server gets to decide. */
const LEAST_OUTPUT_TOKENS = 256;

export interface Prepared {
  request: ModelRequest;
  bytes: number;
  /** The part of `bytes` that nothing can shorten: the system prompt and the tools. */
  fixedBytes: number;
  tokens: number;
}

export function buildRequest(
  { store, model, prompt: { system, tools, hash } }: Turn,
  { history, trim }: Pick<Session, 'history' | 'trim'> = store.session,
  prefill?: Prefill,
): Prepared {
  const specs = tools.map(shownSpec);
  const messages = buildMessages({ history, trim }, model.name, hash);
  const fixedBytes = Buffer.byteLength(system + JSON.stringify(specs) + (prefill?.text ?? ''));
  const bytes = messages.reduce((sum, message) => sum + messageBytes(message), fixedBytes);
  const tokens = estimateTokens(history, model.name, bytes);
  const left = Math.max(model.limits.window.tokens - tokens, LEAST_OUTPUT_TOKENS);
  const maxOutputTokens = Math.min(model.limits.output.tokens, left);
  const readOnlyTools = tools.filter(({ traits }) => traits.kind === 'read').map(({ name }) => name);
  const request = {
    system,
    messages,
    tools: specs,
    readOnlyTools,
    maxOutputTokens,
    prefill,
    cacheKey: store.session.id,
  };
  return { request, bytes, fixedBytes, tokens };
}
