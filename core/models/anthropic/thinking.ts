// When to ask for thinking, and what is kept of a reply so that its thinking can go back unchanged.
import type {
  BetaOutputConfig,
  BetaRedactedThinkingBlockParam,
  BetaThinkingBlockParam,
  BetaThinkingConfigAdaptive,
  BetaThinkingConfigEnabled,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { KnownModel } from '../catalogue/catalogue';
import { nearestEffort, thinkingBudget } from '../effort';
import { type Fields, fieldsOf, listOf } from '../json';
import type { Message, ModelRequest } from '../types';

export const BINDING_BETA = 'thinking-binding-controls-2026-08-01';

/** A fixed budget, since changing it empties the prompt cache. */
const USUAL_BUDGET = 4096;
const LEVELS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;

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

/** For a server that does not describe its models. */
export function usualThinkingMode(known: KnownModel | undefined, { effort }: ModelRequest): ThinkingMode {
  if (!known) return effort && 'adaptive';
  if (known.efforts.length === 0) return undefined;
  return known.budget ? 'enabled' : 'adaptive';
}

/** `beganWithThought` reads a reply's `signed`, which differs between Anthropic's protocol and Bedrock's. */
export function thinkingConfig(
  mode: ThinkingMode,
  { effort, maxOutputTokens, messages }: ModelRequest,
  beganWithThought: (signed: unknown) => boolean,
): ThinkingConfig | undefined {
  if (!mode || effort === 'none') return undefined;
  // The newest models show no thinking unless asked, and that silence would look like a stalled server.
  if (mode === 'adaptive') return { type: 'adaptive', display: 'summarized' };
  // Thinking with a budget cannot be switched on in the middle of a run of calls.
  const first = firstReplyOfTurn(messages);
  if (first && !beganWithThought(first.signed)) return undefined;
  const wanted = effort ? thinkingBudget(effort) : USUAL_BUDGET;
  const budget = [wanted, Math.min(wanted, USUAL_BUDGET)].find((tokens) => 2 * tokens <= maxOutputTokens);
  return budget ? { type: 'enabled', budget_tokens: budget } : undefined;
}

export function effortConfig(
  thinking: ThinkingConfig | undefined,
  { effort }: ModelRequest,
): BetaOutputConfig | undefined {
  return effort && thinking?.type === 'adaptive' ? { effort: nearestEffort(effort, LEVELS) } : undefined;
}

function firstReplyOfTurn(messages: Message[]): { signed?: unknown } | undefined {
  const replies = messages.filter((message) => message.role === 'assistant');
  return replies[replies.findLastIndex(({ calls }) => calls.length === 0) + 1];
}
