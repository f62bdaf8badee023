// What is known in advance of each server that speaks Chat Completions.
import type { Fields } from '../json';
import type { ModelRequest } from '../types';
import { type Dialect, USUAL_DIALECT } from './dialect';

export interface Preset {
  dialect: Dialect;
  /** The fields in which it takes the reasoning effort and the cache key. */
  options(request: ModelRequest): Fields;
  /** The header that takes the bare key, where it is not sent as a bearer token. */
  keyHeader?: string;
  /** A list of the server's own, beside /v1, that says more than /v1/models. */
  ownList?: string;
  /** It may be llama.cpp, whose /props tells the window of one slot. */
  hasProps?: boolean;
  /** Its list gives dollars for one token. */
  listsPrices?: boolean;
  takesPrefill?: boolean;
}

const USUAL: Preset = { dialect: USUAL_DIALECT, options: ({ effort }) => ({ reasoning_effort: effort }) };
const GENERIC: Preset = { ...USUAL, hasProps: true };

const PRESETS: Record<string, Preset> = {
  'llama.cpp': { ...GENERIC, takesPrefill: true },
  lmstudio: { ...USUAL, ownList: '/api/v0/models' },
  vllm: USUAL,
  openrouter: {
    dialect: { ...USUAL_DIALECT, marksCache: true },
    options: ({ effort, cacheKey }) => ({ reasoning: effort && { effort }, session_id: cacheKey }),
    listsPrices: true,
  },
  deepseek: {
    dialect: { ...USUAL_DIALECT, reasoning: 'always' },
    options: ({ effort }) => (effort === 'none' ? { thinking: { type: 'disabled' } } : { reasoning_effort: effort }),
  },
  // Mistral refuses fields that it does not know, and reports usage unasked.
  mistral: { ...USUAL, dialect: { ...USUAL_DIALECT, asksForUsage: false, strictRoles: true } },
  azure: {
    ...USUAL,
    dialect: { ...USUAL_DIALECT, limitField: 'max_completion_tokens', reasoning: 'never' },
    keyHeader: 'api-key',
  },
};

export function presetFor(provider: string): Preset {
  return PRESETS[provider] ?? GENERIC;
}

export function keyHeaders({ keyHeader }: Preset, apiKey: string | undefined): Record<string, string> {
  if (!apiKey) return {};
  return keyHeader ? { [keyHeader]: apiKey } : { authorization: `Bearer ${apiKey}` };
}
