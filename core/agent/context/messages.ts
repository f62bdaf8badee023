// History in, a valid request out. Pure, and valid whatever the history holds.

import { clip } from '../../base/headAndTail';
import { remembered } from '../../base/remembered';
import { fenceFor } from '../../base/text';
import type { AnsweredCall, Message } from '../../models/types';
import { partialArgs } from '../../salvage/recover';
import { scan } from '../../salvage/scanner';
import { type Carrier, paged } from '../../session/paging';
import { parseArgs } from '../../session/parseArgs';
import { latestTasksCall } from '../../session/selectors';
import { SHORT_OUTPUT } from '../../session/sightings';
import type { Attachment, Entry, Reply, Session, ToolCall, Trim, UserMessage } from '../../session/types';
import { pieceOf } from '../../tools/toolbox';
import { outline } from './outline';

const SHORT_ARGS = 1_200;
const VALUE_START = 240;
const LIST_START = 3;
const LONG_PROSE = 3_000;
const REFUSED_CALLS_SHOWN = 3;
const ESCAPED_SURROGATE = /\\ud[89a-f]/i;

const DROPPED = '[Most of this output was dropped to make room. Ask for it again, in smaller parts, if you need it.]';

/** What to leave out of an entry. */
export interface Cuts {
  outputs: boolean;
  args: boolean;
  /** This call's arguments stay whole. */
  spared?: ToolCall;
}

/** Gives the cuts for the entry at an index. The task list is kept word for word. */
export function cutsIn(history: Entry[], trim: Trim): (index: number) => Cuts {
  const spared = latestTasksCall(history);
  return (index) => ({ outputs: index < trim.outputs, args: index < trim.args, spared });
}

/** `setting` is that of the request: reasoning that was signed under another one is left out. */
export function buildMessages(
  { history, trim }: Pick<Session, 'history' | 'trim'>,
  modelName: string,
  setting?: string,
): Message[] {
  // The meter and the next request ask for the same one.
  const known = latestBuilt.get(history);
  if (known?.trim === trim && known.modelName === modelName && known.setting === setting) return known.messages;
  const messages = messagesOf(history, trim, modelName, setting);
  latestBuilt.set(history, { trim, modelName, setting, messages });
  return messages;
}

const latestBuilt = new WeakMap<Entry[], { trim: Trim; modelName: string; setting?: string; messages: Message[] }>();

function messagesOf(history: Entry[], trim: Trim, modelName: string, setting: string | undefined): Message[] {
  const messages: Message[] = trim.summary ? [{ role: 'user', text: trim.summary.text.toWellFormed() }] : [];
  const cutsAt = cutsIn(history, trim);
  for (const [index, entry] of history.entries()) {
    if (index < (trim.summary?.upTo ?? 0)) continue;
    const stillSigned =
      entry.kind === 'reply' &&
      entry.signed !== undefined &&
      entry.model === modelName &&
      entry.setting === setting &&
      index >= trim.signed &&
      !wasRefused(entry);
    const isFlat = index < trim.flat;
    const own = toMessages(entry, cutsAt(index), stillSigned && !isFlat);
    for (const message of isFlat ? own.flatMap(flattened) : own) append(messages, message);
  }
  if (needsUser(messages)) append(messages, { role: 'user', text: 'Go on.' });
  return messages;
}

/** Every request holds the same old entries, so each is worked out once for each way of cutting it. */
const messagesByCuts = remembered((_: Entry) => new Map<number, Message[]>());

export function toMessages(entry: Entry, cuts: Cuts, withSignature = false): Message[] {
  const known = messagesByCuts(entry);
  const sparesOwn = entry.kind === 'reply' && cuts.spared !== undefined && entry.calls.includes(cuts.spared);
  const key = Number(cuts.outputs) + 2 * Number(cuts.args) + 4 * Number(sparesOwn) + 8 * Number(withSignature);
  let messages = known.get(key);
  if (!messages) {
    messages = withSignature
      ? toMessages(entry, cuts).map((message) => signed(message, entry))
      : fromEntry(entry, cuts);
    known.set(key, messages);
  }
  return messages;
}

function signed(message: Message, entry: Entry): Message {
  return message.role === 'assistant' && entry.kind === 'reply' ? { ...message, signed: entry.signed } : message;
}

function fromEntry(entry: Entry, cuts: Cuts): Message[] {
  if (entry.kind === 'reply') return wasRefused(entry) ? fromRefusedReply(entry) : fromReply(entry, cuts);
  if (entry.kind === 'user') return [fromUser(entry, cuts)];
  return entry.forModel ? [{ role: 'user', text: entry.forModel.toWellFormed() }] : [];
}

function fromUser({ text, attachments = [], images, facts, room }: UserMessage, cuts: Cuts): Message {
  // A prompt file is the user's instruction, not reference material.
  const shown = (attachment: Attachment): string =>
    cuts.outputs && attachment.kind !== 'prompt' ? shortened(attachment) : paged(attachment, room).text;
  // A small model acts on what it read last, and copies a tag into its call. So these come first, and without one.
  const named = attachments
    .filter(({ kind }) => kind === 'named')
    .map((file) => `The file ${file.label} holds:\n${fenced(shown(file))}`);
  const attached = attachments
    .filter(({ kind }) => kind !== 'named')
    .map((attachment) => {
      const { label, problem } = attachment;
      return `<attachment name=${JSON.stringify(label)}>\n${problem ? `[Not attached: ${problem}]` : shown(attachment)}\n</attachment>`;
    });
  const said = text.trim() ? paged({ text }, room).text : 'See what is attached.';
  return {
    role: 'user',
    text: [...named, said, ...attached, ...(facts ? [facts] : [])].join('\n\n').toWellFormed(),
    images: cuts.outputs ? undefined : images,
  };
}

function fenced(text: string): string {
  const fence = fenceFor(text);
  return `${fence}\n${text.replace(/\n$/, '')}\n${fence}`;
}

/** A file becomes its outline. Other output keeps its start and its end, where a command says how it went. */
function shortened({ text, saw }: Carrier): string {
  if (text.length <= SHORT_OUTPUT) return text;
  const { line, from = 0, to = 0 } = saw?.shown ?? {};
  const heads = line === undefined ? '' : outline(text.slice(0, to - from), line);
  const helps = heads !== '' && heads.length < text.length / 2;
  return `${helps ? heads : clip(text, VALUE_START)}\n${DROPPED}`;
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
function fromRefusedReply(reply: Reply): Message[] {
  return fromReply({ ...reply, calls: reply.calls.slice(0, REFUSED_CALLS_SHOWN) }, { outputs: true, args: true });
}

function fromReply(reply: Reply, cuts: Cuts): Message[] {
  const { room = Number.POSITIVE_INFINITY } = reply;
  const prose = cuts.args ? clip(reply.text, LONG_PROSE) : reply.text;
  const text = prose.trim() ? prose.toWellFormed() : '';
  if (!text && reply.calls.length === 0) return [];
  const reasoning = cuts.outputs || reply.reasoning.length > room ? '' : reply.reasoning.toWellFormed();
  const calls = reply.calls.map((call) => answered(call, cuts, room));
  const images = cuts.outputs ? [] : reply.calls.flatMap(({ result }) => result?.images ?? []);
  // Few protocols take an image in a result, and all take one from the user.
  const shown: Message[] =
    images.length > 0 ? [{ role: 'user', text: '[The images of the results above.]', images }] : [];
  return [{ role: 'assistant', text, reasoning, calls }, ...shown];
}

function answered(call: ToolCall, cuts: Cuts, room: number): AnsweredCall {
  const whole = { text: call.result?.text || 'No result.', saw: call.result?.saw };
  let args = validArgs(call);
  let result = whole.text;
  // A draft's result holds the anchor, which must stay whole.
  if (!call.draftId) result = cuts.outputs ? shortened(whole) : paged(whole, room).text;
  if (cuts.args && call !== cuts.spared && args.length > SHORT_ARGS) {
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
