import type {
  BetaBase64ImageSource,
  BetaImageBlockParam,
  BetaTextBlockParam,
  BetaTool,
  BetaToolResultBlockParam,
  BetaToolUseBlockParam,
  MessageCreateParamsStreaming,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { Image } from '../../session/types';
import type { AnsweredCall, AssistantMessage, Message, ModelRequest } from '../types';
import { effortConfig, isThought, partsOf, type ThinkingMode, type Thought, thinkingConfig } from './thinking';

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
