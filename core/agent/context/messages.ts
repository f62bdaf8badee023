// History in, a valid request out. Pure, and valid whatever the history holds.

import { HeadAndTail } from '../../base/headAndTail';
import { remembered } from '../../base/remembered';
import type { AnsweredCall, Message } from '../../models/types';
import { partialArgs } from '../../salvage/recover';
import { scan } from '../../salvage/scanner';
import { parseArgs } from '../../session/parseArgs';
import { SHORT_OUTPUT } from '../../session/sightings';
import type { Entry, Image, Reply, Session, ToolCall, UserMessage } from '../../session/types';
import { pieceOf } from '../../tools/toolbox';
import { outline } from './outline';

const SHORT_ARGS = 1_200;
const VALUE_START = 240;
const LIST_START = 3;
const LONG_PROSE = 3_000;
const REFUSED_CALLS_SHOWN = 3;
const ESCAPED_SURROGATE = /\\ud[89a-f]/i;

const DROPPED =
  '[The rest of this output was dropped to make room. Ask for it again, in smaller parts, if you need it.]';

/** What to leave out of an entry. */
export interface Cuts {
  outputs: boolean;
  args: boolean;
}

/** `setting` is that of the request: reasoning that was signed under another one is left out. */
export function buildMessages(
  { history, trim }: Pick<Session, 'history' | 'trim'>,
  modelName: string,
  setting?: string,
): Message[] {
  const messages: Message[] = trim.summary ? [{ role: 'user', text: trim.summary.text.toWellFormed() }] : [];
  for (const [index, entry] of history.entries()) {
    if (index < (trim.summary?.upTo ?? 0)) continue;
    const message = toMessage(entry, { outputs: index < trim.outputs, args: index < trim.args });
    if (!message) continue;
    const stillSigned =
      entry.kind === 'reply' &&
      entry.model === modelName &&
      entry.setting === setting &&
      index >= trim.signed &&
      !wasRefused(entry);
    if (index < trim.flat) for (const part of flattened(message)) append(messages, part);
    else append(messages, message.role === 'assistant' && stillSigned ? { ...message, signed: entry.signed } : message);
    const images = entry.kind === 'reply' && index >= trim.outputs ? resultImages(entry) : [];
    // Few protocols take an image in a result, and all take one from the user.
    if (images.length > 0) append(messages, { role: 'user', text: '[The images of the results above.]', images });
  }
  if (needsUser(messages)) append(messages, { role: 'user', text: 'Go on.' });
  return messages;
}

function resultImages({ calls }: Reply): Image[] {
  return calls.flatMap(({ result }) => result?.images ?? []);
}

export function toMessage(entry: Entry, cuts: Cuts): Message | undefined {
  if (entry.kind === 'reply') return wasRefused(entry) ? fromRefusedReply(entry) : fromReply(entry, cuts);
  if (entry.kind === 'user') return fromUser(entry, cuts);
  return entry.forModel ? { role: 'user', text: entry.forModel.toWellFormed() } : undefined;
}

function fromUser({ text, attachments = [], images }: UserMessage, cuts: Cuts): Message {
  const attached = attachments.map(({ kind, label, text: content, problem }) => {
    // A prompt file is the user's instruction, not reference material.
    const shown = cuts.outputs && kind !== 'prompt' ? shortened(content) : content;
    return `<attachment name=${JSON.stringify(label)}>\n${problem ? `[Not attached: ${problem}]` : shown}\n</attachment>`;
  });
  const said = text.trim() ? text : 'See what is attached.';
  return {
    role: 'user',
    text: [said, ...attached].join('\n\n').toWellFormed(),
    images: cuts.outputs ? undefined : images,
  };
}

function shortened(output: string): string {
  return output.length > SHORT_OUTPUT ? `${output.slice(0, VALUE_START)}\n${DROPPED}` : output;
}

/** Calls are retold in the user's voice, so that the model does not learn to write them as text. */
function flattened(message: Message): Message[] {
  if (message.role === 'user') return [message];
  const said: Message[] = message.text ? [{ role: 'assistant', text: message.text, reasoning: '', calls: [] }] : [];
  const retold = message.calls.map(
    ({ name, args, result }) => `[Earlier you called ${name} with ${args}. Its result:]\n${result}`,
  );
  return [...said, ...retold.map((text): Message => ({ role: 'user', text }))];
}

function append(messages: Message[], message: Message): void {
  const last = messages.at(-1);
  if (message.role === 'user' && last?.role === 'user') {
    const images = message.images ? [...(last.images ?? []), ...message.images] : last.images;
    messages[messages.length - 1] = { role: 'user', text: `${last.text}\n\n${message.text}`, images };
    return;
  }
  if (message.role === 'assistant' && needsUser(messages)) messages.push({ role: 'user', text: 'Go on.' });
  messages.push(message);
}

function needsUser(messages: Message[]): boolean {
  const last = messages.at(-1);
  return !last || (last.role === 'assistant' && last.calls.length === 0);
}

function wasRefused({ ending }: Reply): boolean {
  return ending?.kind === 'refused';
}

/** None of it ran, and it may have been refused for its size, so only its start goes back. */
function fromRefusedReply(reply: Reply): Message | undefined {
  return fromReply({ ...reply, calls: reply.calls.slice(0, REFUSED_CALLS_SHOWN) }, { outputs: true, args: true });
}

function fromReply(reply: Reply, cuts: Cuts): Message | undefined {
  const prose = cuts.args ? new HeadAndTail(LONG_PROSE).add(reply.text).toString() : reply.text;
  const text = prose.trim() ? prose.toWellFormed() : '';
  if (!text && reply.calls.length === 0) return undefined;
  const reasoning = cuts.outputs ? '' : reply.reasoning.toWellFormed();
  return { role: 'assistant', text, reasoning, calls: reply.calls.map((call) => answered(call, cuts)) };
}

function answered(call: ToolCall, cuts: Cuts): AnsweredCall {
  let args = validArgs(call);
  let result = call.result?.text || 'No result.';
  // A draft's result holds the anchor, which must stay whole.
  if (cuts.outputs && !call.draftId) result = shortened(result);
  if (cuts.args && args.length > SHORT_ARGS) {
    args = abridged(call).args;
    result = `${abridged(call).remark}\n${result}`;
  }
  return {
    id: call.id,
    name: call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
    args,
    result: result.toWellFormed(),
    failed: call.status === 'errored',
  };
}

/** A cut, stopped or malformed call is replayed as valid JSON with what it had. */
const validArgs = remembered((call: ToolCall): string => {
  const parsed = parseArgs(call.args);
  if (parsed.ok && call.args.isWellFormed() && !ESCAPED_SURROGATE.test(call.args)) return call.args;
  return stringify(parsed.ok ? parsed.args : partialArgs(scan(call.args)));
});

/** The outline goes in the result: in the arguments it would teach the model to write placeholders. */
const abridged = remembered((call: ToolCall): { args: string; remark: string } => {
  const scanner = scan(call.args);
  const args = stringify(partialArgs(scanner), startOf);
  const piece = pieceOf(call, scanner);
  const remark = '[To make room, only the start of the arguments is shown above. All that you sent was received.]';
  return { args, remark: piece ? `${remark}\n${outline(piece.text)}` : remark };
});

function startOf(_key: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, LIST_START);
  return typeof value === 'string' ? value.slice(0, VALUE_START) : value;
}

function stringify(args: unknown, replacer?: typeof startOf): string {
  const json = JSON.stringify(args, replacer);
  // JSON.stringify escapes a surrogate only when it is alone, in keys as in values.
  return json.replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (escaped) => (escaped === '\\\\' ? escaped : '\ufffd'));
}
