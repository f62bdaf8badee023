// When to ask for thinking, and what is kept of a reply so that its thinking can go back unchanged.
import type {
  BetaRedactedThinkingBlockParam,
  BetaThinkingBlockParam,
  BetaThinkingConfigAdaptive,
  BetaThinkingConfigEnabled,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { type Fields, fieldsOf, listOf } from '../json';
import type { Message, ModelRequest } from '../types';

export const BINDING_BETA = 'thinking-binding-controls-2026-08-01';

/** A fixed budget, since changing it empties the prompt cache. */
const BUDGET_TOKENS = 4096;

export type Thought = BetaThinkingBlockParam | BetaRedactedThinkingBlockParam;
export type ThinkingConfig = BetaThinkingConfigAdaptive | BetaThinkingConfigEnabled;
export type ThinkingMode = ThinkingConfig['type'] | undefined;

/** One block of a reply. Text and calls are in the history already, so only their places are kept. */
export type Part = Thought | { type: 'text'; length: number } | { type: 'tool_use' };

export function signedWith(parts: Part[]): unknown {
  return { anthropic: parts };
}

export function partsOf(signed: unknown): Part[] {
  return listOf(fieldsOf(signed).anthropic) as Part[];
}

export function isThought(block: { type: string } | undefined): block is Thought {
  return block?.type === 'thinking' || block?.type === 'redacted_thinking';
}

/** Reads the model route's answer. */
export function thinkingModeOf(description: Fields): ThinkingMode {
  const types = fieldsOf(fieldsOf(fieldsOf(description.capabilities).thinking).types);
  return (['adaptive', 'enabled'] as const).find((type) => fieldsOf(types[type]).supported === true);
}

export function thinkingConfig(mode: ThinkingMode, request: ModelRequest): ThinkingConfig | undefined {
  // The newest models show no thinking unless asked, and that silence would look like a stalled server.
  if (mode === 'adaptive') return { type: 'adaptive', display: 'summarized' };
  const fits = request.maxOutputTokens >= 2 * BUDGET_TOKENS && !turnBeganWithoutThought(request.messages);
  return mode === 'enabled' && fits ? { type: 'enabled', budget_tokens: BUDGET_TOKENS } : undefined;
}

/** Thinking with a budget cannot be switched on in the middle of a run of calls. */
function turnBeganWithoutThought(messages: Message[]): boolean {
  const replies = messages.filter((message) => message.role === 'assistant');
  const first = replies[replies.findLastIndex(({ calls }) => calls.length === 0) + 1];
  return first !== undefined && !isThought(partsOf(first.signed)[0]);
}
