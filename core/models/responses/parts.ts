// What is kept of a reply so that its reasoning can go back beside the items that it led to.
import type { ResponseOutputMessage, ResponseReasoningItem } from 'openai/resources/responses/responses';
import { fieldsOf, listOf } from '../json';

/** One output item. Text and calls are in the history already, so only their places and ids are kept. */
export type Part =
  /** `item` is absent if it never finished, or holds nothing that a server without state could use. */
  | { type: 'reasoning'; item?: ResponseReasoningItem }
  | { type: 'message'; id: string; length: number; phase?: ResponseOutputMessage['phase'] }
  | { type: 'function_call'; id: string; callId?: string };

export function signedWith(parts: Part[]): unknown {
  return { responses: parts };
}

export function partsOf(signed: unknown): Part[] {
  return listOf(fieldsOf(signed).responses) as Part[];
}
