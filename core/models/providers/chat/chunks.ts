import { isObject } from '../../../base/values';
import type { Usage } from '../../../session/types';
import { type Fields, fieldsOf, firstCount, listOf, textOf, textsOf } from '../../json';
import { streamFailure } from '../../net/serverErrors';
import type { Finish, IncomingReply } from '../../reply/incomingReply';
import { ThinkTags } from '../../reply/thinkTags';
import type { ModelRequest } from '../../types';
import { CallAssembler } from './calls';
import type { Marks } from './marks';

const FINISH_REASONS: Record<string, Finish> = {
  stop: 'stop',
  eos: 'stop',
  eos_token: 'stop',
  end_turn: 'stop',
  stop_sequence: 'stop',
  tool_calls: 'calls',
  tool_use: 'calls',
  function_call: 'calls',
  length: 'length',
  max_tokens: 'length',
  max_output_tokens: 'length',
  model_length: 'window',
  model_context_window_exceeded: 'window',
  error: 'error',
  abort: 'error',
  insufficient_system_resource: 'error',
};
/** The field that grows, in each type of block that comes in fragments. */
const GROWING_FIELD = new Map<unknown, string>([
  ['reasoning.text', 'text'],
  ['reasoning.summary', 'summary'],
]);

/** Reads the chunks of one reply, or the single body of a server that does not stream. */
export class ChunkReader {
  private readonly calls: CallAssembler;
  private readonly content: ThinkTags;
  private readonly details = new ReasoningDetails();
  private reasoningIn: Marks['reasoningIn'];

  constructor(
    private readonly url: URL,
    private readonly reply: IncomingReply,
    request: ModelRequest,
  ) {
    this.calls = new CallAssembler(reply, request);
    this.content = new ThinkTags((type, text) => reply.addProse(type, text));
  }

  read(chunk: unknown): void {
    if (!isObject(chunk)) return;
    if (chunk.system_fingerprint === 'fp_ollama') this.reply.holdsCallsBack = true;
    const choice = fieldsOf(listOf(chunk.choices)[0]);
    if (isObject(choice.delta)) this.readDelta(choice.delta);
    else if (isObject(choice.message)) this.readMessage(choice.message);
    if (chunk.error || chunk.object === 'error') throw streamFailure(this.url, chunk);
    if (choice.error) throw streamFailure(this.url, choice);
    if (choice.finish_reason) {
      this.content.flush();
      this.reply.finishWith(String(choice.finish_reason).toLowerCase(), FINISH_REASONS);
    }
    if (!isObject(chunk.usage)) return;
    this.reply.usage = usageOf(chunk.usage) ?? this.reply.usage;
    if (typeof chunk.usage.cost === 'number' && chunk.usage.cost > 0) this.reply.cost = chunk.usage.cost;
  }

  end(): void {
    this.content.flush();
    // A cut reply's last block may be unfinished.
    const details = this.reply.finishedNormally ? this.details.replayable() : [];
    const marks: Marks = {
      reasoningIn: this.reasoningIn,
      reasoningDetails: details.length > 0 ? details : undefined,
      calls: this.reply.calls.length > 0 ? this.calls.marks() : undefined,
    };
    if (Object.values(marks).some(Boolean)) this.reply.signed = marks;
  }

  private readMessage(message: Fields): void {
    const calls = listOf(message.tool_calls).map((call, index) => ({ ...fieldsOf(call), index }));
    this.readDelta({ ...message, tool_calls: calls });
  }

  private readDelta(delta: Fields): void {
    this.readReasoning(delta);
    if (delta.content) this.readContent(delta.content);
    if (delta.refusal) {
      this.reply.addProse('text', textOf(delta.refusal));
      this.reply.finishWith('refusal', FINISH_REASONS);
    }
    for (const call of listOf(delta.tool_calls)) this.calls.read(fieldsOf(call));
    if (isObject(delta.function_call)) this.calls.read({ function: delta.function_call });
  }

  private readReasoning(delta: Fields): void {
    const details = delta.reasoning_details;
    // Some servers send the same reasoning under two names at once.
    const reasoning = delta.reasoning_content || delta.reasoning || delta.reasoning_text || delta.thinking;
    if (!reasoning && !details) return;
    if (delta.reasoning_content) this.reasoningIn ??= 'reasoning_content';
    if (delta.reasoning && !details) this.reasoningIn ??= 'reasoning';
    if (details) this.reply.countHidden(JSON.stringify(details));
    const detailed = this.details.add(details);
    this.reply.addProse('reasoning', textOf(reasoning) || detailed);
  }

  private readContent(content: unknown): void {
    if (typeof content === 'string') this.content.push(content);
    for (const part of listOf(content).map(fieldsOf)) {
      if (Array.isArray(part.thinking)) this.reasoningIn ??= 'chunks';
      this.reply.addProse('reasoning', textOf(part.thinking) || textsOf(part.thinking).join(''));
      this.content.push(textOf(part.text));
    }
  }
}

export function usageOf(usage: Fields): Usage | undefined {
  const input = firstCount(usage.prompt_tokens) ?? 0;
  const output = firstCount(usage.completion_tokens) ?? 0;
  const details = fieldsOf(usage.prompt_tokens_details);
  const cached = firstCount(details.cached_tokens, usage.prompt_cache_hit_tokens);
  return input + output > 0 ? { input, output, cached, cacheWrite: firstCount(details.cache_write_tokens) } : undefined;
}

/** OpenRouter's reasoning blocks. A signature covers a whole block, so its fragments must go back joined. */
class ReasoningDetails {
  private readonly blocks: Fields[] = [];

  /** Returns the readable text in `fragments`. */
  add(fragments: unknown): string {
    return listOf(fragments)
      .map((fragment) => this.addFragment(fieldsOf(fragment)))
      .join('');
  }

  /** Claude refuses a block of its own that has no signature. */
  replayable(): Fields[] {
    return this.blocks.filter(
      ({ type, format, signature }) =>
        signature || type !== 'reasoning.text' || !textOf(format).startsWith('anthropic'),
    );
  }

  private addFragment(fragment: Fields): string {
    const field = GROWING_FIELD.get(fragment.type);
    const text = textOf(fragment[field ?? 'text']);
    const last = this.blocks.at(-1);
    if (field && last && last.type === fragment.type && last.index === fragment.index && !last.signature) {
      const given = Object.entries(fragment).filter(([, value]) => value != null && value !== '');
      Object.assign(last, Object.fromEntries(given), { [field]: textOf(last[field]) + text });
    } else if (fragment.type) this.blocks.push({ ...fragment });
    return text;
  }
}
