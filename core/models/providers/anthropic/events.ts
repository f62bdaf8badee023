import { type Fields, fieldsOf, firstCount, textOf } from '../../json';
import { streamFailure } from '../../net/serverErrors';
import type { Finish, IncomingCall, IncomingReply } from '../../reply/incomingReply';
import { isThought, type Part, signedWith } from './request';

const STOP_REASONS: Record<string, Finish> = {
  end_turn: 'stop',
  stop_sequence: 'stop',
  tool_use: 'calls',
  max_tokens: 'length',
  model_context_window_exceeded: 'window',
  server_timeout: 'error',
};

interface Block {
  part: Part;
  call?: IncomingCall;
  /** The `input` that the block opened with. */
  opening?: Fields;
  closed?: boolean;
}

/** Reads the events of one reply. Blocks may overlap, and a cut one is closed like any other. */
export class EventReader {
  private readonly blocks = new Map<unknown, Block>();
  private readonly counts: Fields = {};

  constructor(
    private readonly url: URL,
    private readonly reply: IncomingReply,
  ) {}

  read(event: Fields): void {
    const block = this.blocks.get(event.index);
    if (event.type === 'error' || event.error) throw streamFailure(this.url, event);
    if (event.type === 'message_start') this.count(fieldsOf(fieldsOf(event.message).usage));
    else if (event.type === 'content_block_start') this.open(event.index, fieldsOf(event.content_block));
    else if (event.type === 'content_block_delta' && block) this.extend(block, fieldsOf(event.delta));
    else if (event.type === 'content_block_stop' && block) this.close(block);
    else if (event.type === 'message_delta') {
      const reason = stopReason(fieldsOf(event.delta));
      if (reason) this.reply.finishWith(reason, STOP_REASONS);
      this.count(fieldsOf(event.usage));
    }
  }

  private open(index: unknown, start: Fields): void {
    const part = emptyPart(start);
    if (!part) return;
    this.reply.countHidden(textOf(start.data));
    const call = part.type === 'tool_use' ? this.reply.startCall(textOf(start.name)) : undefined;
    const block = { part, call, opening: fieldsOf(start.input) };
    this.blocks.set(index, block);
    this.extend(block, start);
    this.sign();
  }

  private extend({ part, call }: Block, delta: Fields): void {
    if (call) this.reply.addArgs(call, textOf(delta.partial_json));
    else if (part.type === 'text') {
      part.length += textOf(delta.text).length;
      this.reply.addProse('text', textOf(delta.text));
    } else if (part.type === 'thinking') {
      part.thinking += textOf(delta.thinking);
      this.reply.countHidden(textOf(delta.signature));
      part.signature += textOf(delta.signature);
      this.reply.addProse('reasoning', textOf(delta.thinking));
    }
  }

  private close(block: Block): void {
    const { call, opening = {} } = block;
    // Some gateways put all the arguments in the opening event. An empty `input` there is only a placeholder.
    if (call && !call.args && Object.keys(opening).length > 0) this.reply.addArgs(call, JSON.stringify(opening));
    block.closed = true;
    this.sign();
  }

  /** Done at every block, so that a reply that breaks off keeps the thinking that it had finished. */
  private sign(): void {
    const parts = [...this.blocks.values()].filter(canGoBack).map(({ part }) => part);
    if (parts.some(isThought)) this.reply.signed = signedWith(parts);
  }

  /** Counts are cumulative, and an event may leave any of them out. */
  private count(usage: Fields): void {
    for (const [name, value] of Object.entries(usage)) this.counts[name] = firstCount(value, this.counts[name]);
    const tokens = (name: string): number => firstCount(this.counts[name]) ?? 0;
    const cached = tokens('cache_read_input_tokens');
    const written = tokens('cache_creation_input_tokens');
    const input = tokens('input_tokens') + written + cached;
    const output = tokens('output_tokens');
    if (input + output > 0)
      this.reply.usage = { input, output, cached: cached || undefined, cacheWrite: written || undefined };
  }
}

/** A refusal comes with a category and an explanation. */
function stopReason({ stop_reason: reason, stop_details: details }: Fields): string {
  const { category, explanation } = reason === 'refusal' ? fieldsOf(details) : fieldsOf({});
  return [reason, category, explanation].map(textOf).filter(Boolean).join(': ');
}

function emptyPart({ type, data }: Fields): Part | undefined {
  if (type === 'text') return { type, length: 0 };
  if (type === 'thinking') return { type, thinking: '', signature: '' };
  if (type === 'redacted_thinking') return { type, data: textOf(data) };
  return type === 'tool_use' ? { type } : undefined;
}

function canGoBack({ part, closed }: Block): boolean {
  return part.type !== 'thinking' || (closed === true && part.signature !== '');
}
