// How each vendor words the errors that we act on. Most have no code of their own, so the text is all there is.
import { firstCount } from '../json';

export const TOO_LARGE_CODES = [
  'context_length_exceeded',
  'exceed_context_size_error',
  'request_too_large',
  'model_max_prompt_tokens_exceeded',
];

/** An error inside a stream has no status, only a name. */
export const STATUS_OF_NAME = new Map([
  // Anthropic
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['rate_limit_error', 429],
  ['api_error', 500],
  ['timeout_error', 504],
  ['overloaded_error', 529],
  // OpenAI
  ['invalid_prompt', 400],
  ['rate_limit_exceeded', 429],
  ['server_error', 500],
  ['server_is_overloaded', 503],
  // Gemini's Interactions
  ['invalid_request', 400],
  ['parameter_unknown', 400],
  ['authentication', 401],
  ['permission_denied', 403],
  ['not_found', 404],
  ['quota_exceeded', 429],
  ['service_unavailable', 503],
]);

export const TOO_LARGE = anyOf(
  /context (?:length|size|window|limit)/,
  /(?:prompt|input) (?:is )?too long/,
  /maximum (?:number of tokens allowed|prompt length|model length)/,
  /too many input tokens/,
  /exceed(?:s|ed) (?:the limit of \d+|model token limit)/,
  /reduce the length of the messages/,
  /range of input length/,
  /prompt exceeds max length/,
  /more than max tokens allowed/,
  /maximum allowed input length/,
);
export const BAD_HISTORY =
  /failed to parse tool call arguments|roles must alternate|unexpected role .{1,20} after role/i;

/** Ollama, llama.cpp, vLLM, OpenRouter and Bedrock, and servers that do not know the field. */
export const NO_TOOLS = anyOf(
  /(?:not|n't) support (?:tools|tool (?:use|call)|function call)/,
  /(?:unsupported|unrecognized|unknown) [a-z ]{0,30}:? ['"`]?tools['"`]?(?![\w.[])/,
  /\b(?:tools|tool (?:use|calling)|function calling)['"`]? (?:is|are) not (?:supported|enabled)/,
  /tools param requires/,
  /requires --enable-auto-tool-choice/,
  /no endpoints found that support tool use/,
);

export const NO_TOOLS_WITH_REASONING = /function tools with reasoning_effort are not supported/i;
export const NO_IMAGES = anyOf(
  /image input is not supported/,
  /support (?:the )?images?\b/,
  /not a multimodal model/,
  /unknown variant .image_url/,
  /image_url is only supported/,
  /vision is not (?:enabled|supported)/,
);
export const NO_EFFORT = /effort|thinking_?(?:level|budget)|thinking\.type|support thinking|think value/i;

// Some vendors give these three a plain 400, which would pass for a refused history.
export const BAD_KEY = /^(?:API key (?:not valid|expired)|Incorrect API key)/i;
export const NO_CREDIT = /^Your credit balance is too low/i;
export const NO_MODEL = /^Model Not Exist|^Invalid model\b|is not a valid model ID|model identifier is invalid/i;

/** A 403 has many causes, and is the key's fault only if it says so. */
export const ABOUT_KEY = /\b(?:api[ _-]?key|key|token|credentials?|authenticat\w+)\b/i;

const NAMED_WINDOW = [
  /context (?:length|size|window)(?: is| of)?(?: only)? \(?(\d+)/i, // OpenAI, vLLM, LM Studio, llama.cpp
  /\bn_ctx: (\d+)/i, // LM Studio
  /tokens > (\d+) maximum/i, // Anthropic
  /context limit: \d+ \+ \d+ > (\d+)/i, // Anthropic, counting the output limit
  /number of tokens allowed \(?(\d+)/i, // Gemini
  /model with (\d+) maximum context length/i, // Mistral
  /prompt token count of \d+ exceeds the limit of (\d+)/i, // Copilot
  /model token limit: (\d+)/i, // Kimi
  /range of input length should be \[1, ?(\d+)/i, // DashScope
  /maximum allowed input length of (\d+)/i, // OpenRouter
  /maximum (?:prompt|model) length (?:is|of) (\d+)/i, // xAI, vLLM
];
const NAMED_OUTPUT = [
  /max_(?:completion_|output_)?tokens.{0,80}?(?:at most|less than or equal to|<=|\[1,) `?(\d+)/i, // OpenAI, DeepSeek
  /max_tokens: \d+ > (\d+)/i, // Anthropic
  /maximum tokens you requested exceeds the model limit of (\d+)/i, // Bedrock
];
/** Gemini names the first number that is too large. */
const OUTPUT_RANGE_END = /maxOutputTokens.{0,120}? to (\d+) \(exclusive\)/i;

export function windowNamedIn(said: string): number | undefined {
  return numberIn(said, NAMED_WINDOW);
}

export function outputNamedIn(said: string): number | undefined {
  const rangeEnd = numberIn(said, [OUTPUT_RANGE_END]);
  return rangeEnd ? rangeEnd - 1 : numberIn(said, NAMED_OUTPUT);
}

/** OpenRouter checks the credit against the output limit. */
export function affordableIn(said: string): number | undefined {
  return numberIn(said, [/can only afford (\d+)/i]);
}

/** OpenAI names the wait in its message, as "20ms", "1.5s" or "7h1m12s". */
export function waitNamedIn(said: string): number | undefined {
  const [, hours = 0, minutes = 0, amount, unit] =
    /try again in (?:(\d+)h)?(?:(\d+)m)?(\d+(?:\.\d+)?)(ms|s)\b/i.exec(said) ?? [];
  if (amount === undefined) return undefined;
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(amount) / (unit === 'ms' ? 1000 : 1);
}

/** OpenAI and Groq refuse one request that is larger than the account's tokens for a whole minute. */
export function minuteLimitIn(said: string): { name: 'window' | 'output'; tokens: number } | undefined {
  const [, ofOutput, tokens] =
    /request too large.{0,200}?(output )?tokens per min.{0,20}?limit (\d+)/i.exec(said) ?? [];
  return Number(tokens) > 0 ? { name: ofOutput ? 'output' : 'window', tokens: Number(tokens) } : undefined;
}

/** Matches any of the wordings, in upper or lower case. */
function anyOf(...wordings: RegExp[]): RegExp {
  return new RegExp(wordings.map(({ source }) => source).join('|'), 'i');
}

function numberIn(text: string, patterns: RegExp[]): number | undefined {
  return firstCount(...patterns.map((pattern) => Number(pattern.exec(text)?.[1])));
}
