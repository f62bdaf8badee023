// The ways in which servers disagree about a request, and how each is learnt from a refusal.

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
export const USUAL_DIALECT: Dialect = {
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
