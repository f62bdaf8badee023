import type {
  EasyInputMessage,
  ResponseCreateParamsStreaming,
  ResponseFunctionToolCall,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
} from 'openai/resources/responses/responses';
import type { Image } from '../../../session/types';
import { fieldsOf, listOf } from '../../json';
import type { AnsweredCall, AssistantMessage, Message, ModelRequest } from '../../types';
import { withServerIds } from '../adapter';

const SMALLEST_OUTPUT_LIMIT = 16;

/** No route says whether a model reasons, or whether the account may see summaries. Only a refusal does. */
export interface Dialect {
  summaries: boolean;
  encryptedReasoning: boolean;
}

export const USUAL_DIALECT: Dialect = { summaries: true, encryptedReasoning: true };

export const LESSONS: [complaint: RegExp, change: Partial<Dialect>][] = [
  [/reasoning[. ]summar|parameter:? .?reasoning(?!\.effort)/i, { summaries: false }],
  [/encrypted content is not supported|parameter:? .?include/i, { encryptedReasoning: false }],
];

export function requestBody(model: string, request: ModelRequest, dialect: Dialect): ResponseCreateParamsStreaming {
  const { system, messages, tools, maxOutputTokens, effort, temperature, cacheKey } = request;
  const summary = dialect.summaries ? 'auto' : undefined;
  return {
    model,
    instructions: system || undefined,
    input: withServerIds(messages, callIdsIn).flatMap(inputItems),
    // Strict, the default, would make the model fill in every optional argument.
    tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', ...tool, strict: false })) : undefined,
    max_output_tokens: Math.max(maxOutputTokens, SMALLEST_OUTPUT_LIMIT),
    reasoning: summary || effort ? { summary, effort } : undefined,
    temperature,
    prompt_cache_key: cacheKey,
    include: dialect.encryptedReasoning ? ['reasoning.encrypted_content'] : undefined,
    store: false,
    stream: true,
  };
}

function callIdsIn(signed: unknown): (string | undefined)[] {
  return partsOf(signed).flatMap((part) => (part.type === 'function_call' ? [part.callId] : []));
}

function inputItems(message: Message): ResponseInputItem[] {
  if (message.role === 'user') {
    const text: ResponseInputContent[] = message.text ? [{ type: 'input_text', text: message.text }] : [];
    return [{ type: 'message', role: 'user', content: [...text, ...(message.images ?? []).map(imageContent)] }];
  }
  return [...replyItems(message), ...message.calls.map(outputItem)];
}

/**
 * A reasoning item is refused without the item that followed it, and that item's id is refused without its
 * reasoning. So reasoning and ids go back as far as the reply is intact, and the rest goes without either.
 */
function replyItems({ text, calls, signed }: AssistantMessage): ResponseInputItem[] {
  const parts = partsOf(signed);
  const unplaced = [...calls];
  const items: ResponseInputItem[] = [];
  let intact = parts.some((part) => part.type === 'reasoning');
  let offset = 0;

  function itemFor(part: Part): ResponseInputItem | undefined {
    if (part.type === 'reasoning') return intact ? part.item : undefined;
    const id = (intact && part.id) || undefined;
    if (part.type === 'function_call') {
      const call = unplaced.shift();
      return call && callItem(call, id);
    }
    offset += part.length;
    return messageItem(text.slice(offset - part.length, offset), id, part.phase);
  }

  for (const part of parts) {
    const item = itemFor(part);
    if (item) items.push(item);
    else {
      intact = false;
      dropLastReasoning(items);
    }
  }
  dropLastReasoning(items);
  const rest = messageItem(text.slice(offset));
  return [...items, ...(rest ? [rest] : []), ...unplaced.map((call) => callItem(call))];
}

function dropLastReasoning(items: ResponseInputItem[]): void {
  while (items.at(-1)?.type === 'reasoning') items.pop();
}

function messageItem(
  slice: string,
  id?: string,
  phase?: EasyInputMessage['phase'],
): EasyInputMessage | ResponseOutputMessage | undefined {
  if (!slice) return undefined;
  const text = slice.toWellFormed();
  const message = { type: 'message', role: 'assistant', phase } as const;
  if (!id) return { ...message, content: text };
  return { ...message, id, status: 'completed', content: [{ type: 'output_text', text, annotations: [] }] };
}

function callItem({ id: call_id, name, args }: AnsweredCall, id?: string): ResponseFunctionToolCall {
  return { type: 'function_call', id, call_id, name, arguments: args, status: id ? 'completed' : undefined };
}

function outputItem({ id, result }: AnsweredCall): ResponseInputItem {
  return { type: 'function_call_output', call_id: id, output: result };
}

function imageContent({ mediaType, data }: Image): ResponseInputContent {
  return { type: 'input_image', image_url: `data:${mediaType};base64,${data}`, detail: 'auto' };
}

// What is kept of a reply so that its reasoning can go back beside the items that it led to.

/** One output item. Text and calls are in the history already, so only their places and ids are kept. */
export type Part =
  /** `item` is absent if it never finished, or holds nothing that a server without state could use. */
  | { type: 'reasoning'; item?: ResponseReasoningItem }
  | { type: 'message'; id: string; length: number; phase?: ResponseOutputMessage['phase'] }
  | { type: 'function_call'; id: string; callId?: string };

export function signedWith(parts: Part[]): unknown {
  return { responses: parts };
}

function partsOf(signed: unknown): Part[] {
  return listOf(fieldsOf(signed).responses) as Part[];
}
