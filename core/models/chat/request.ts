import type { Image } from '../../session/types';
import { type Fields, fieldsOf } from '../json';
import type { Message, ModelRequest } from '../types';
import type { Dialect } from './dialect';

type Reply = Extract<Message, { role: 'assistant' }>;

/** Stands between a tool's result and the user's next message, for servers that want a reply there. */
const BRIDGE = { role: 'assistant', content: 'I have the results.' };
const IMAGES_LEFT_OUT = '[The user attached an image, which this model cannot see. Tell them so.]';

export function requestBody(model: string, request: ModelRequest, dialect: Dialect): Fields {
  const { system, messages, tools, maxOutputTokens, prefill } = request;
  return {
    model,
    messages: [
      ...(system ? [{ role: 'system', content: system }] : []),
      ...wireMessages(messages, dialect),
      ...(prefill ? [{ role: 'assistant', content: prefill.text }] : []),
    ],
    stop: prefill && [prefill.stop],
    tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    [dialect.limitField]: maxOutputTokens,
    stream: true,
    stream_options: dialect.asksForUsage ? { include_usage: true } : undefined,
  };
}

function wireMessages(messages: Message[], dialect: Dialect): Fields[] {
  const wire: Fields[] = [];
  for (const message of messages) {
    if (message.role === 'assistant') {
      wire.push(...replyMessages(message, dialect));
      continue;
    }
    if (dialect.strictRoles && wire.at(-1)?.role === 'tool') wire.push(BRIDGE);
    wire.push({ role: 'user', content: userContent(message.text, message.images ?? [], dialect) });
  }
  return wire;
}

function userContent(text: string, images: Image[], { takesImages }: Dialect): string | Fields[] {
  if (images.length === 0) return text;
  if (!takesImages) return `${text}\n\n${IMAGES_LEFT_OUT}`.trimStart();
  return [
    ...(text ? [{ type: 'text', text }] : []),
    ...images.map(({ mediaType, data }) => ({
      type: 'image_url',
      image_url: { url: `data:${mediaType};base64,${data}` },
    })),
  ];
}

function replyMessages(reply: Reply, dialect: Dialect): Fields[] {
  const { text, calls } = reply;
  const reasoning = reasoningFields(reply, dialect);
  if (calls.length === 0) return [{ role: 'assistant', content: text, ...reasoning }];
  return [
    {
      role: 'assistant',
      content: text || null,
      ...reasoning,
      tool_calls: calls.map(({ id, name, args }) => ({ id, type: 'function', function: { name, arguments: args } })),
    },
    ...calls.map(({ id, result }) => ({ role: 'tool', tool_call_id: id, content: result })),
  ];
}

function reasoningFields({ reasoning, calls, signed }: Reply, dialect: Dialect): Fields {
  if (dialect.reasoning === 'never') return {};
  // DeepSeek wants the field even in a reply that had no reasoning, or that another model gave.
  if (dialect.reasoning === 'always') return { reasoning_content: reasoning };
  const { reasoningContent, reasoningDetails } = fieldsOf(signed);
  if (Array.isArray(reasoningDetails)) return { reasoning_details: reasoningDetails };
  // Servers that send this field want it back beside the calls it led to. Others may reject it.
  return reasoningContent && calls.length > 0 ? { reasoning_content: reasoning } : {};
}
