// What is known in advance of each server that speaks Chat Completions, and what is learnt from a refusal.
import type { Fields } from '../../json';
import type { ModelRequest } from '../../types';

export interface Dialect {
  limitField: 'max_tokens' | 'max_completion_tokens';
  asksForUsage: boolean;
  /** A user message may not follow a tool's result. */
  strictRoles: boolean;
  /** When earlier reasoning goes back. `asReceived`: only to the model that sent it, in the field that it used. */
  reasoning: 'asReceived' | 'always' | 'never';
  /** Claude caches only what is marked. */
  marksCache: boolean;
  /** Gemini wants a signature on calls, even on those that it did not make. */
  wantsSignatures: boolean;
}

/** Ollama ignores `max_completion_tokens` without a word, so the older name goes first. */
const USUAL_DIALECT: Dialect = {
  limitField: 'max_tokens',
  asksForUsage: true,
  strictRoles: false,
  reasoning: 'asReceived',
  marksCache: false,
  wantsSignatures: false,
};

export const LESSONS: [complaint: RegExp, change: Partial<Dialect>][] = [
  [/use .?max_completion_tokens/i, { limitField: 'max_completion_tokens' }],
  [/(?:unrecognized|unknown|extra).{0,60}max_completion_tokens/i, { limitField: 'max_tokens' }],
  [/stream_options/, { asksForUsage: false }],
  [/roles must alternate|role .?user.? after role .?tool/i, { strictRoles: true }],
  [/missing .?reasoning_content|reasoning_content.{0,40}(?:passed back|is missing)/i, { reasoning: 'always' }],
  [
    /^(?!.*(?:missing|passed back)).*(?:reasoning_(?:content|details)|['.]reasoning'|assistant\W+reasoning\b)/is,
    { reasoning: 'never' },
  ],
  [/cache_control/, { marksCache: false }],
  [/missing a thought_signature/i, { wantsSignatures: true }],
];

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
  /** Its list gives the model's size. */
  listsSize?: boolean;
  /** Its list gives dollars for one token. */
  listsPrices?: boolean;
  takesPrefill?: boolean;
}

const USUAL: Preset = { dialect: USUAL_DIALECT, options: ({ effort }) => ({ reasoning_effort: effort }) };
const GENERIC: Preset = { ...USUAL, hasProps: true };

const PRESETS: Record<string, Preset> = {
  'llama.cpp': { ...GENERIC, listsSize: true, takesPrefill: true },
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
