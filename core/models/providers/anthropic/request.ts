import type {
  BetaBase64ImageSource,
  BetaImageBlockParam,
  BetaOutputConfig,
  BetaRedactedThinkingBlockParam,
  BetaTextBlockParam,
  BetaThinkingBlockParam,
  BetaThinkingConfigAdaptive,
  BetaThinkingConfigEnabled,
  BetaTool,
  BetaToolResultBlockParam,
  BetaToolUseBlockParam,
  MessageCreateParamsStreaming,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { Image } from '../../../session/types';
import { type Fields, fieldsOf, listOf } from '../../json';
import type { KnownModel } from '../../limits/catalogue/catalogue';
import type { AnsweredCall, AssistantMessage, Message, ModelRequest } from '../../types';
import { nearestEffort, thinkingBudget } from '../effort';

/** A fixed budget, since changing it empties the prompt cache. */
const USUAL_BUDGET = 4096;
const LEVELS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
const CACHE = { type: 'ephemeral' } as const;

type UserBlock = BetaTextBlockParam | BetaImageBlockParam | BetaToolResultBlockParam;
type ReplyBlock = BetaTextBlockParam | BetaToolUseBlockParam | Thought;
type WireMessage = { role: 'user'; content: UserBlock[] } | { role: 'assistant'; content: ReplyBlock[] };

export interface Dialect {
  /** Without this the server holds arguments back to validate them, and a cut call is lost. */
  eagerInput: boolean;
  /** The server found a thinking block whose system prompt, tools or earlier messages are no longer the same. */
  historyChanged: boolean;
}

export function requestBody(
  model: string,
  request: ModelRequest,
  mode: ThinkingMode,
  dialect: Dialect,
): MessageCreateParamsStreaming & { temperature?: number } {
  const { system, tools, maxOutputTokens } = request;
  const thinking = thinkingConfig(mode, request, (signed) => isThought(partsOf(signed)[0]));
  if (thinking && dialect.historyChanged) thinking.block_binding = { prefix_mismatch_behavior: 'drop_block' };
  // A model that no route describes may think unasked, and then wants its blocks back.
  const sendsThoughts = thinking !== undefined || (mode === undefined && !dialect.historyChanged);
  const messages = request.messages
    .map((message) => (sendsThoughts ? message : { ...message, signed: undefined }))
    .flatMap(tools.length > 0 ? wireMessages : plainMessages);
  return {
    model,
    max_tokens: maxOutputTokens,
    stream: true,
    thinking: thinking ?? (request.effort === 'none' ? { type: 'disabled' } : undefined),
    output_config: effortConfig(thinking, request),
    temperature: request.temperature,
    system: system.trim() ? [{ type: 'text', text: system, cache_control: CACHE }] : undefined,
    tools: tools.length > 0 ? wireTools(request, dialect) : undefined,
    messages: markForCache(joinUserMessages(messages)),
  };
}

function wireTools({ tools }: ModelRequest, { eagerInput }: Dialect): BetaTool[] {
  return tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: { ...parameters, type: 'object' },
    eager_input_streaming: eagerInput || undefined,
  }));
}

function wireMessages(message: Message): WireMessage[] {
  if (message.role === 'user') {
    return [{ role: 'user', content: [...(message.images ?? []).map(imageBlock), ...textBlocks(message.text)] }];
  }
  return [
    { role: 'assistant', content: replyBlocks(message) },
    { role: 'user', content: message.calls.map(resultBlock) },
  ];
}

/** Some servers refuse calls in a request that defines no tools, so there they go as text. */
function plainMessages(message: Message): WireMessage[] {
  if (message.role === 'user') return wireMessages(message);
  const calls = message.calls.map(({ name, args }) => `[Called ${name} with ${args}]`);
  return [
    { role: 'assistant', content: [message.text, ...calls].flatMap(textBlocks) },
    {
      role: 'user',
      content: message.calls.flatMap(({ name, result }) => textBlocks(`[Result of ${name}]\n${result}`)),
    },
  ];
}

/** Puts each thinking block back where it stood among the text and the calls. */
function replyBlocks({ text, calls, signed }: AssistantMessage): ReplyBlock[] {
  const blocks: ReplyBlock[] = [];
  const uses = calls.map(useBlock);
  let offset = 0;
  for (const part of partsOf(signed)) {
    if (isThought(part)) blocks.push(part);
    else if (part.type === 'tool_use') blocks.push(...uses.splice(0, 1));
    else {
      blocks.push(...textBlocks(text.slice(offset, offset + part.length)));
      offset += part.length;
    }
  }
  blocks.push(...textBlocks(text.slice(offset)), ...uses);
  // A reply that was cut after thinking may not end with it.
  return blocks.slice(0, blocks.findLastIndex((block) => !isThought(block)) + 1);
}

/** A block of nothing but white space is refused. */
function textBlocks(text: string): BetaTextBlockParam[] {
  return text.trim() ? [{ type: 'text', text: text.toWellFormed() }] : [];
}

function imageBlock({ mediaType, data }: Image): BetaImageBlockParam {
  return {
    type: 'image',
    source: { type: 'base64', media_type: mediaType as BetaBase64ImageSource['media_type'], data },
  };
}

function useBlock({ id, name, args }: AnsweredCall): BetaToolUseBlockParam {
  return { type: 'tool_use', id, name, input: JSON.parse(args) };
}

function resultBlock({ id, result, failed }: AnsweredCall): BetaToolResultBlockParam {
  return { type: 'tool_result', tool_use_id: id, content: result, is_error: failed || undefined };
}

/** Results open the user's next message. */
function joinUserMessages(messages: WireMessage[]): WireMessage[] {
  const joined: WireMessage[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === 'user' && message.role === 'user') last.content.push(...message.content);
    else joined.push(message);
  }
  return joined;
}

/** Marks the end of this request, and of the one before: the server looks only 20 blocks back for a cached prefix. */
function markForCache(messages: WireMessage[]): WireMessage[] {
  for (const { content } of messages.filter((message) => message.role === 'user').slice(-2)) {
    const last = content.at(-1);
    if (last) last.cache_control = CACHE;
  }
  return messages;
}

// When to ask for thinking, and what is kept of a reply so that its thinking can go back unchanged.

export const BINDING_BETA = 'thinking-binding-controls-2026-08-01';

type Thought = BetaThinkingBlockParam | BetaRedactedThinkingBlockParam;
type ThinkingConfig = BetaThinkingConfigAdaptive | BetaThinkingConfigEnabled;
type ThinkingMode = ThinkingConfig['type'] | undefined;

/** One block of a reply. Text and calls are in the history already, so only their places are kept. */
export type Part = Thought | { type: 'text'; length: number } | { type: 'tool_use' };

export function signedWith(parts: Part[]): unknown {
  return { anthropic: parts };
}

function partsOf(signed: unknown): Part[] {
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
