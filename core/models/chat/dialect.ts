// The ways in which servers disagree about a request, and how each is learnt from a refusal.

export interface Dialect {
  limitField: 'max_tokens' | 'max_completion_tokens';
  asksForUsage: boolean;
  /** A user message may not follow a tool's result. */
  strictRoles: boolean;
  /** When earlier reasoning goes back. `asReceived`: only to the model that sent it, in the field that it used. */
  reasoning: 'asReceived' | 'always' | 'never';
  takesImages: boolean;
}

/** Ollama ignores `max_completion_tokens` without a word, so the older name goes first. */
export const USUAL_DIALECT: Dialect = {
  limitField: 'max_tokens',
  asksForUsage: true,
  strictRoles: false,
  reasoning: 'asReceived',
  takesImages: true,
};

const LESSONS: [complaint: RegExp, change: Partial<Dialect>][] = [
  [/use .?max_completion_tokens/i, { limitField: 'max_completion_tokens' }],
  [/(?:unrecognized|unknown|extra).{0,60}max_completion_tokens/i, { limitField: 'max_tokens' }],
  [/stream_options/, { asksForUsage: false }],
  [/roles must alternate|role .?user.? after role .?tool/i, { strictRoles: true }],
  [/missing .?reasoning_content|reasoning_content.{0,40}(?:passed back|is missing)/i, { reasoning: 'always' }],
  [/reasoning_(?:content|details)/, { reasoning: 'never' }],
  [
    /image input is not supported|support images?\b|not a multimodal model|unknown variant .image_url|image_url is only supported/i,
    { takesImages: false },
  ],
];

/** The dialect to try after a server's complaint. It is the same one if the complaint teaches nothing. */
export function dialectAfter(complaint: string, dialect: Dialect): Dialect {
  return { ...dialect, ...LESSONS.find(([pattern]) => pattern.test(complaint))?.[1] };
}
