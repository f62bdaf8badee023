// Gemini's Interactions API. Unlike generateContent it streams a call's arguments, so a cut write can be salvaged.
import { isObject } from '../../../base/values';
import { type Fields, fieldsOf, firstCount, listOf, textOf } from '../../json';
import { streamFailure } from '../../net/serverErrors';
import type { Finish, IncomingCall, IncomingReply } from '../../reply/incomingReply';
import type { Message, ModelRequest } from '../../types';
import { withServerIds } from '../adapter';
import { nearestEffort } from '../effort';

const STATUSES: Record<string, Finish> = {
  completed: 'stop',
  requires_action: 'calls',
  incomplete: 'length',
  requires_continuation: 'length',
  failed: 'error',
  cancelled: 'error',
};

/** What must go back with a reply. */
interface Marks {
  thoughts: string[];
  calls: { id?: string; signature?: string }[];
}

export function interactionBody(model: string, request: ModelRequest, showsThoughts: boolean): Fields {
  const { system, messages, tools, maxOutputTokens, temperature, effort } = request;
  const functions = tools.map(({ name, description, parameters: { $schema, ...schema } }) => ({
    type: 'function',
    name,
    description,
    parameters: { type: 'object', ...schema },
  }));
  return {
    model,
    stream: true,
    // By default Google keeps the conversation.
    store: false,
    system_instruction: system || undefined,
    input: withServerIds(messages, (signed) => marksIn(signed).calls.map(({ id }) => id)).flatMap(stepsOf),
    tools: functions.length > 0 ? functions : undefined,
    generation_config: {
      max_output_tokens: maxOutputTokens,
      temperature,
      thinking_level: effort && nearestEffort(effort, ['minimal', 'low', 'medium', 'high']),
      thinking_summaries: showsThoughts ? 'auto' : undefined,
    },
  };
}

function marksIn(signed: unknown): Marks {
  const { thoughts, calls } = fieldsOf(fieldsOf(signed).interaction);
  const callMarks = listOf(calls).map(fieldsOf);
  return {
    thoughts: listOf(thoughts).map(textOf),
    calls: callMarks.map(({ id, signature }) => ({ id: textOf(id), signature: textOf(signature) || undefined })),
  };
}

function stepsOf(message: Message): Fields[] {
  const words = message.text ? [{ type: 'text', text: message.text }] : [];
  if (message.role === 'user') {
    const images = (message.images ?? []).map(({ mediaType, data }) => ({ type: 'image', mime_type: mediaType, data }));
    return [{ type: 'user_input', content: [...images, ...words] }];
  }
  const marks = marksIn(message.signed);
  return [
    ...marks.thoughts.map((signature) => ({ type: 'thought', signature })),
    ...(message.text ? [{ type: 'model_output', content: words }] : []),
    ...message.calls.map(({ id, name, args }, index) => ({
      type: 'function_call',
      id,
      name,
      arguments: JSON.parse(args),
      signature: marks.calls[index]?.signature,
    })),
    ...message.calls.map(({ id, name, result, failed }) => ({
      type: 'function_result',
      call_id: id,
      name,
      result: [{ type: 'text', text: result }],
      is_error: failed || undefined,
    })),
  ];
}

/** Reads the events of one reply. */
export class StepReader {
  private readonly marks: Marks = { thoughts: [], calls: [] };
  /** By the index of their step. `whole` are arguments that came with its start. */
  private readonly calls = new Map<unknown, { call: IncomingCall; whole: Fields }>();
  private shownBytes = 0;

  constructor(
    private readonly url: URL,
    private readonly reply: IncomingReply,
  ) {
    // Nothing promises that every model streams its arguments.
    reply.holdsCallsBack = true;
  }

  read(json: unknown): void {
    const { event_type: type, index, step, delta, interaction, status, error } = fieldsOf(json);
    if (error) throw streamFailure(this.url, json);
    if (type === 'step.start') this.start(index, fieldsOf(step));
    else if (type === 'step.delta') this.add(index, fieldsOf(delta));
    else if (type === 'step.stop') this.stop(index);
    else if (type === 'interaction.completed') this.finish(fieldsOf(interaction));
    else if (status === 'failed') this.finish({ status });
  }

  private start(index: unknown, { type, id, name, arguments: args, signature, content, summary }: Fields): void {
    if (type === 'thought') this.keepThought(textOf(signature));
    for (const part of listOf(summary)) this.reply.addProse('reasoning', textOf(fieldsOf(part).text));
    if (type === 'model_output') for (const part of listOf(content)) this.add(index, fieldsOf(part));
    if (type !== 'function_call') return;
    this.calls.set(index, { call: this.reply.startCall(textOf(name)), whole: fieldsOf(args) });
    this.marks.calls.push({ id: textOf(id), signature: textOf(signature) || undefined });
    this.reply.countHidden(textOf(id), textOf(signature));
    this.reply.signed = { interaction: this.marks };
  }

  private add(index: unknown, { type, text, content, signature, arguments: args }: Fields): void {
    const call = this.calls.get(index)?.call;
    if (type === 'arguments_delta' && call) this.reply.addArgs(call, textOf(args));
    if (type === 'thought_summary') this.reply.addProse('reasoning', textOf(fieldsOf(content).text));
    if (type === 'thought_signature') this.keepThought(textOf(signature));
    if (type !== 'text') return;
    this.shownBytes += Buffer.byteLength(textOf(text));
    this.reply.addProse('text', textOf(text));
  }

  private stop(index: unknown): void {
    const { call, whole = {} } = this.calls.get(index) ?? {};
    if (call && !call.args && Object.keys(whole).length > 0) this.reply.addArgs(call, JSON.stringify(whole));
  }

  /** A thought that goes back without its signature is refused. */
  private keepThought(signature: string): void {
    if (!signature) return;
    this.reply.countHidden(signature);
    this.marks.thoughts.push(signature);
    this.reply.signed = { interaction: this.marks };
  }

  private finish({ status, usage }: Fields): void {
    const { reply } = this;
    reply.finishWith(textOf(status), STATUSES);
    if (!isObject(usage)) return;
    const answer = firstCount(usage.total_output_tokens) ?? 0;
    reply.usage = {
      input: firstCount(usage.total_input_tokens) ?? 0,
      output: answer + (firstCount(usage.total_thought_tokens) ?? 0),
      cached: firstCount(usage.total_cached_tokens),
    };
    // No token is shorter than a byte: any beyond that went into a call that was not shown.
    const shown = reply.calls.reduce((sum, { name, args }) => sum + Buffer.byteLength(name + args), this.shownBytes);
    reply.lostCall = !reply.finishedNormally && answer > shown;
  }
}
