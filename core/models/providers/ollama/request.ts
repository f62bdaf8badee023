import type { Fields } from '../../json';
import { route } from '../../net/http';
import type { HttpRequest } from '../../net/transfer';
import type { Message, ModelAccess, ModelRequest } from '../../types';
import { nearestEffort } from '../effort';

export interface Serving {
  model: string;
  window: number;
  logprobs: boolean;
}

/** Without an effort, `think` is left out: Ollama turns it on for the models that can, and refuses it for the rest. */
export function requestBody(request: ModelRequest, { model, window: context, logprobs }: Serving): Fields {
  const { system, messages, tools, maxOutputTokens, prefill, effort, temperature } = request;
  return {
    model,
    messages: [
      ...(system ? [{ role: 'system', content: system }] : []),
      ...messages.flatMap(wireMessages),
      ...(prefill ? [{ role: 'assistant', content: prefill.text }] : []),
    ],
    tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    stream: true,
    think: effort === 'none' ? false : effort && nearestEffort(effort, ['low', 'medium', 'high']),
    logprobs: logprobs || undefined,
    // Left to itself, Ollama picks a small window and drops what does not fit without a word.
    truncate: false,
    shift: false,
    options: { num_ctx: context, num_predict: maxOutputTokens, temperature, stop: prefill && [prefill.stop] },
  };
}

function wireMessages(message: Message): Fields[] {
  if (message.role === 'user') {
    return [{ role: 'user', content: message.text, images: message.images?.map(({ data }) => data) }];
  }
  const { text, reasoning, calls } = message;
  if (calls.length === 0) return [{ role: 'assistant', content: text }];
  return [
    {
      role: 'assistant',
      content: text,
      thinking: reasoning || undefined,
      tool_calls: calls.map(({ id, name, args }) => ({ id, function: { name, arguments: JSON.parse(args) } })),
    },
    ...calls.map(({ id, name, result }) => ({ role: 'tool', tool_call_id: id, tool_name: name, content: result })),
  ];
}

/** A request to one of Ollama's native routes. Only a hosted Ollama, or one behind a proxy, wants a key. */
export function endpoint({ config, apiKey }: ModelAccess, path: string, body?: Fields): HttpRequest {
  return {
    url: route(config.baseUrl ?? '', path),
    headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
    body: body && JSON.stringify(body),
  };
}
