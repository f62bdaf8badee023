import { type Fields, fieldsOf } from '../json';
import type { Message, ModelRequest } from '../types';

export interface Dialect {
  limitField: 'max_tokens' | 'max_completion_tokens';
  asksForUsage: boolean;
}

/** Ollama ignores `max_completion_tokens` without a word, so the older name goes first. */
export const USUAL_DIALECT: Dialect = { limitField: 'max_tokens', asksForUsage: true };

/** The dialect to try after a server has complained of one of our fields. Each change is made only once. */
export function dialectAfter(complaint: string, dialect: Dialect): Dialect | undefined {
  if (dialect.limitField === 'max_tokens' && /use .?max_completion_tokens/i.test(complaint)) {
    return { ...dialect, limitField: 'max_completion_tokens' };
  }
  if (dialect.asksForUsage && complaint.includes('stream_options')) return { ...dialect, asksForUsage: false };
  return undefined;
}

export function requestBody(model: string, request: ModelRequest, dialect: Dialect): Fields {
  const { system, messages, tools, maxOutputTokens } = request;
  return {
    model,
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages.flatMap(wireMessages)],
    tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    [dialect.limitField]: maxOutputTokens,
    stream: true,
    stream_options: dialect.asksForUsage ? { include_usage: true } : undefined,
  };
}

function wireMessages(message: Message): Fields[] {
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  const { text, reasoning, calls, signed } = message;
  if (calls.length === 0) return [{ role: 'assistant', content: text }];
  return [
    {
      role: 'assistant',
      content: text || null,
      // Servers that send this field want it back beside the calls it led to. Others may reject it.
      reasoning_content: fieldsOf(signed).reasoningContent ? reasoning : undefined,
      tool_calls: calls.map(({ id, name, args }) => ({ id, type: 'function', function: { name, arguments: args } })),
    },
    ...calls.map(({ id, result }) => ({ role: 'tool', tool_call_id: id, content: result })),
  ];
}
