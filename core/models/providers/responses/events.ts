import type { ResponseReasoningItem } from 'openai/resources/responses/responses';
import type { Usage } from '../../../session/types';
import { Failure } from '../../failure';
import { type Fields, fieldsOf, firstCount, textOf, textsOf } from '../../json';
import { streamFailure } from '../../net/serverErrors';
import type { Finish, IncomingCall, IncomingReply } from '../../reply/incomingReply';
import { type Part, signedWith } from './request';

/** A response's status, or the reason why it is incomplete. */
const OUTCOMES: Record<string, Finish> = { completed: 'stop', max_output_tokens: 'length', cancelled: 'error' };

interface Item {
  index: unknown;
  /** llama-server gives its items no index, and its calls only a `call_id`. */
  key: unknown;
  part: Part;
  call?: IncomingCall;
}

/** Reads the events of one reply. */
export class EventReader {
  private readonly items: Item[] = [];
  private hasReasoned = false;
  private hasCutItem = false;

  constructor(
    private readonly url: URL,
    private readonly reply: IncomingReply,
  ) {}

  read(event: Fields): void {
    if (event.type === 'error' || event.error) throw streamFailure(this.url, event);
    const delta = textOf(event.delta);
    switch (event.type) {
      case 'response.output_item.added':
        this.open(event.output_index, fieldsOf(event.item));
        break;
      case 'response.output_item.done':
        this.close(event.output_index, fieldsOf(event.item));
        break;
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        this.addText(this.find('message', event.output_index, event.item_id), delta);
        break;
      case 'response.refusal.done':
        this.reply.finishWith('refusal', OUTCOMES);
        break;
      case 'response.reasoning_summary_part.added':
        if (this.hasReasoned) this.reply.addProse('reasoning', '\n\n');
        break;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        this.hasReasoned = true;
        this.reply.addProse('reasoning', delta);
        break;
      case 'response.function_call_arguments.delta':
        this.addArgs(this.find('function_call', event.output_index, event.item_id), delta);
        break;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        this.finish(event.type.replace('response.', ''), fieldsOf(event.response));
    }
  }

  private find(type: unknown, index: unknown, key: unknown): Item | undefined {
    const isMeant = (item: Item): boolean => (index === undefined ? item.key === key : item.index === index);
    return this.items.findLast((item) => item.part.type === type && isMeant(item));
  }

  private open(index: unknown, fields: Fields): Item | undefined {
    const part = emptyPart(fields);
    if (!part) return undefined;
    const call = part.type === 'function_call' ? this.reply.startCall(textOf(fields.name)) : undefined;
    const item = { index, key: keyOf(fields), part, call };
    this.items.push(item);
    this.reply.signed = signedWith(this.items.map((known) => known.part));
    return item;
  }

  /** Some servers stream no deltas, and give an item's content only here. */
  private close(index: unknown, fields: Fields): void {
    const item = this.find(fields.type, index, keyOf(fields)) ?? this.open(index, fields);
    if (!item) return;
    const { part, call } = item;
    this.hasCutItem ||= fields.status === 'incomplete';
    if (part.type === 'reasoning') {
      part.item = reasoningItem(fields);
      this.reply.countHidden(JSON.stringify(part.item ?? {}));
    }
    if (part.type === 'message') {
      part.phase = phaseOf(fields) ?? part.phase;
      if (part.length === 0) this.addText(item, textsOf(fields.content).join(''));
    }
    // What was streamed is never added to: a server that closed a cut call's JSON would make it look whole.
    if (call && !call.args) this.addArgs(item, textOf(fields.arguments));
  }

  private addText(item: Item | undefined, text: string): void {
    if (item?.part.type === 'message') item.part.length += text.length;
    this.reply.addProse('text', text);
  }

  private addArgs(item: Item | undefined, args: string): void {
    // Skipping them would leave a hole in a file.
    if (!item?.call) throw new Failure('server', 'The server sent arguments for a call that it never began.');
    this.reply.addArgs(item.call, args);
  }

  private finish(announced: string, response: Fields): void {
    const { reply } = this;
    const status = textOf(response.status) || announced;
    reply.usage = usageOf(fieldsOf(response.usage));
    if (status === 'failed') throw streamFailure(this.url, response.error ?? 'The response failed.');
    if (status !== 'completed')
      reply.finishWith(textOf(fieldsOf(response.incomplete_details).reason) || status, OUTCOMES);
    else if (this.hasCutItem) reply.finishWith(status, { completed: 'length' });
    // llama-server says `completed` of a cut call too. As a claim of whole calls, that is checked against their JSON.
    else reply.finishWith(status, reply.calls.length > 0 ? { completed: 'calls' } : OUTCOMES);
  }
}

function keyOf(item: Fields): unknown {
  return item.id ?? item.call_id;
}

function emptyPart(item: Fields): Part | undefined {
  const { type } = item;
  if (type === 'message') return { type, id: textOf(item.id), length: 0, phase: phaseOf(item) };
  if (type === 'function_call') return { type, id: textOf(item.id), callId: textOf(item.call_id) };
  return type === 'reasoning' ? { type } : undefined;
}

function phaseOf({ phase }: Fields): 'commentary' | 'final_answer' | undefined {
  return phase === 'commentary' || phase === 'final_answer' ? phase : undefined;
}

/** OpenAI's reasoning is encrypted and a local server's is plain. An item with neither refers to stored state. */
function reasoningItem(item: Fields): ResponseReasoningItem | undefined {
  const encrypted = textOf(item.encrypted_content);
  const content = textsOf(item.content).map((text) => ({ type: 'reasoning_text', text }) as const);
  if (item.status === 'incomplete' || (!encrypted && content.length === 0)) return undefined;
  const summary = textsOf(item.summary).map((text) => ({ type: 'summary_text', text }) as const);
  return {
    type: 'reasoning',
    id: textOf(item.id),
    summary,
    ...(encrypted ? { encrypted_content: encrypted } : { content }),
  };
}

function usageOf(usage: Fields): Usage | undefined {
  const input = firstCount(usage.input_tokens) ?? 0;
  const output = firstCount(usage.output_tokens) ?? 0;
  const details = fieldsOf(usage.input_tokens_details);
  const [cached, cacheWrite] = [firstCount(details.cached_tokens), firstCount(details.cache_write_tokens)];
  return input + output > 0 ? { input, output, cached, cacheWrite } : undefined;
}
