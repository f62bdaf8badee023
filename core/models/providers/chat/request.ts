import type { Image } from '../../../session/types';
import { type Fields, fieldsOf, listOf } from '../../json';
import type { AssistantMessage, Message, ModelRequest } from '../../types';
import { withServerIds } from '../adapter';
import { NO_SIGNATURE } from '../gemini/request';
import { marksOf } from './marks';
import type { Dialect } from './presets';

/** Stands between a tool's result and the user's next message, for servers that want a reply there. */
const BRIDGE = { role: 'assistant', content: 'I have the results.' };
const STAND_IN_SIGNATURE = { google: { thought_signature: NO_SIGNATURE } };

export function requestBody(model: string, request: ModelRequest, dialect: Dialect): Fields {
  const { system, tools, maxOutputTokens, prefill, temperature } = request;
  const history = withServerIds(request.messages, (signed) => marksOf(signed).calls?.map(({ id }) => id) ?? []);
  const messages = [
    ...(system ? [{ role: 'system', content: system }] : []),
    ...wireMessages(history, dialect),
    ...(prefill ? [{ role: 'assistant', content: prefill.text }] : []),
  ];
  return {
    model,
    messages: dialect.marksCache ? markedForCache(messages) : messages,
    temperature,
    stop: prefill && [prefill.stop],
    tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    [dialect.limitField]: maxOutputTokens,
    stream: true,
    stream_options: dialect.asksForUsage ? { include_usage: true } : undefined,
  };
}

/** Marks the system prompt, the end of this request and the end of the one before. */
function markedForCache(messages: Fields[]): Fields[] {
  const places = [0, messages.findLastIndex(({ role }) => role === 'assistant') - 1, messages.length - 1];
  return messages.map((message, index) => {
    if (!places.includes(index)) return message;
    const { content } = message;
    const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content);
    return { ...message, content: parts.with(-1, { ...fieldsOf(parts.at(-1)), cache_control: { type: 'ephemeral' } }) };
  });
}

function wireMessages(messages: Message[], dialect: Dialect): Fields[] {
  const wire: Fields[] = [];
  for (const message of messages) {
    if (message.role === 'assistant') {
      wire.push(...replyMessages(message, dialect));
      continue;
    }
    if (dialect.strictRoles && wire.at(-1)?.role === 'tool') wire.push(BRIDGE);
    wire.push({ role: 'user', content: userContent(message.text, message.images ?? []) });
  }
  return wire;
}

function userContent(text: string, images: Image[]): string | Fields[] {
  if (images.length === 0) return text;
  return [
    ...(text ? [{ type: 'text', text }] : []),
    ...images.map(({ mediaType, data }) => ({
      type: 'image_url',
      image_url: { url: `data:${mediaType};base64,${data}` },
    })),
  ];
}

function replyMessages(reply: AssistantMessage, dialect: Dialect): Fields[] {
  const { text, calls } = reply;
  const reasoning = reasoningFields(reply, dialect);
  if (calls.length === 0) return [{ role: 'assistant', content: text, ...reasoning }];
  const extraOf = (index: number): unknown =>
    marksOf(reply.signed).calls?.[index]?.extra ??
    (dialect.wantsSignatures && index === 0 ? STAND_IN_SIGNATURE : undefined);
  return [
    {
      role: 'assistant',
      content: text || null,
      ...reasoning,
      tool_calls: calls.map(({ id, name, args }, index) => ({
        id,
        type: 'function',
        function: { name, arguments: args },
        extra_content: extraOf(index),
      })),
    },
    ...calls.map(({ id, result }) => ({ role: 'tool', tool_call_id: id, content: result })),
  ];
}

function reasoningFields({ text, reasoning, calls, signed }: AssistantMessage, dialect: Dialect): Fields {
  if (dialect.reasoning === 'never') return {};
  // DeepSeek wants the field even in a reply that had no reasoning, or that another model gave.
  if (dialect.reasoning === 'always') return { reasoning_content: reasoning };
  const { reasoningContent, reasoningDetails, reasoningIn = reasoningContent && 'reasoning_content' } = marksOf(signed);
  if (reasoningDetails) return { reasoning_details: reasoningDetails };
  if (reasoningIn === 'chunks' && reasoning) {
    const thinking = { type: 'thinking', thinking: [{ type: 'text', text: reasoning }] };
    return { content: [thinking, ...(text ? [{ type: 'text', text }] : [])] };
  }
  // Servers that send such a field want it back beside the calls it led to. Others may reject it.
  return reasoningIn && reasoningIn !== 'chunks' && calls.length > 0 ? { [reasoningIn]: reasoning } : {};
}
