import type { StopReason } from '@aws-sdk/client-bedrock-runtime';
import { isObject } from '../../../base/values';
import type { Usage } from '../../../session/types';
import { Failure } from '../../failure';
import { type Fields, fieldsOf, firstCount, textOf } from '../../json';
import type { Finish, IncomingCall, IncomingReply } from '../../reply/incomingReply';

const STOP_REASONS: Record<StopReason, Finish> = {
  end_turn: 'stop',
  stop_sequence: 'stop',
  tool_use: 'calls',
  max_tokens: 'length',
  model_context_window_exceeded: 'window',
  malformed_tool_use: 'error',
  malformed_model_output: 'error',
  content_filtered: 'refused',
  guardrail_intervened: 'refused',
};

interface Block {
  text: string;
  reasoning: string;
  signature: string;
  redacted: Buffer[];
  call?: IncomingCall;
}

/** Reads the events of one reply. */
export class EventReader {
  private readonly blocks = new Map<unknown, Block>();

  constructor(private readonly reply: IncomingReply) {}

  read(type: string, event: Fields): void {
    if (type === 'contentBlockStart') this.start(this.blockOf(event), fieldsOf(event.start));
    else if (type === 'contentBlockDelta') this.extend(this.blockOf(event), fieldsOf(event.delta));
    else if (type === 'messageStop') this.stop(textOf(event.stopReason));
    else if (type === 'metadata') this.reply.usage = usageOf(fieldsOf(event.usage));
  }

  /** Only a call's block has a start event. */
  private blockOf({ contentBlockIndex: index }: Fields): Block {
    const block = this.blocks.get(index) ?? { text: '', reasoning: '', signature: '', redacted: [] };
    this.blocks.set(index, block);
    return block;
  }

  private start(block: Block, { toolUse }: Fields): void {
    if (isObject(toolUse)) block.call = this.reply.startCall(textOf(toolUse.name));
  }

  private extend(block: Block, delta: Fields): void {
    const { text: reasoning, signature, redactedContent } = fieldsOf(delta.reasoningContent);
    this.reply.countHidden(textOf(signature), textOf(redactedContent));
    block.reasoning += textOf(reasoning);
    block.signature += textOf(signature);
    block.text += textOf(delta.text);
    if (redactedContent) block.redacted.push(Buffer.from(textOf(redactedContent), 'base64'));
    this.reply.addProse('reasoning', textOf(reasoning));
    this.reply.addProse('text', textOf(delta.text));
    if (!isObject(delta.toolUse)) return;
    if (!block.call) throw new Failure('server', 'The server sent arguments for a call that it never began.');
    this.reply.addArgs(block.call, textOf(delta.toolUse.input));
  }

  /** Signed reasoning goes back in its place among the other blocks, so their order is kept with it. */
  private stop(reason: string): void {
    this.reply.finishWith(reason, STOP_REASONS);
    const layout = [...this.blocks.values()].flatMap(placeOf);
    const isSigned = layout.some((place) => place.reasoningContent);
    if (isSigned && this.reply.finishedNormally) this.reply.signed = { converse: layout };
  }
}

/** Reasoning without a signature has no place: the models that send it refuse to take it back. */
function placeOf({ text, reasoning, signature, redacted, call }: Block): Fields[] {
  if (call) return [{ call: call.index }];
  if (signature) return [{ reasoningContent: { reasoningText: { text: reasoning, signature } } }];
  if (redacted.length > 0)
    return [{ reasoningContent: { redactedContent: Buffer.concat(redacted).toString('base64') } }];
  return text.trim() ? [{ text: text.toWellFormed() }] : [];
}

/** `inputTokens` leaves out what was read from the cache or written to it. */
function usageOf(usage: Fields): Usage | undefined {
  const cached = firstCount(usage.cacheReadInputTokens);
  const cacheWrite = firstCount(usage.cacheWriteInputTokens);
  const input = (firstCount(usage.inputTokens) ?? 0) + (cacheWrite ?? 0) + (cached ?? 0);
  const output = firstCount(usage.outputTokens) ?? 0;
  return input + output > 0 ? { input, output, cached, cacheWrite } : undefined;
}
