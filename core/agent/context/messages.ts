// History in, a valid request out. Pure, and valid whatever the history holds.
import { clip, fenced } from '../../base/text';
import { remembered } from '../../base/values';
import type { AnsweredCall, Message } from '../../models/types';
import { partialArgs } from '../../salvage/recover';
import { scan } from '../../salvage/scanner';
import { SHORT_OUTPUT } from '../../session/filesSeen';
import { type Carrier, paged } from '../../session/paging';
import { parseArgs } from '../../session/parseArgs';
import { latestTasksCall } from '../../session/selectors';
import type { Attachment, Entry, Reply, Session, ToolCall, Trim, UserMessage } from '../../session/types';
import { pieceOf } from '../../tools/toolbox';

const SHORT_ARGS = 1_200;
const VALUE_START = 240;
const LIST_START = 3;
const LONG_PROSE = 3_000;
const REFUSED_CALLS_SHOWN = 3;
const ESCAPED_SURROGATE = /\\ud[89a-f]/i;

const DROPPED = '[Most of this output was dropped to make room. Ask for it again, in smaller parts, if you need it.]';
const IMAGES_LEFT_OUT =
  '[The images were left out, as too many, too large or refused. Look at one at a time if you must.]';
const OUTLINE_LINES = 16;
const LINE_LENGTH = 70;
const DEFINITION =
  /^\s{0,4}(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|abstract|async)\s+){0,4}(?:function|class|interface|type|enum|struct|trait|impl|def|fn|func|module|namespace)\b|^export\s|^#{1,3} /;
const TOP_LEVEL = /^(?!import\b|from\b|[\s)\]}*/])./;

/** What to leave out of an entry. */
export interface Cuts {
  outputs: boolean;
  args: boolean;
  images?: boolean;
  /** This call's arguments stay whole. */
  spared?: ToolCall;
}

/** Gives the cuts for the entry at an index. The task list is kept word for word. */
export function cutsIn(history: Entry[], trim: Trim): (index: number) => Cuts {
  const spared = latestTasksCall(history);
  return (index) => ({
    outputs: index < trim.outputs,
    args: index < trim.args,
    images: index < (trim.images ?? 0),
    spared,
  });
}

/** `promptHash` is that of the request: reasoning that was signed under another one is left out. */
export function buildMessages(
  { history, trim }: Pick<Session, 'history' | 'trim'>,
  modelName: string,
  promptHash?: () => string,
): Message[] {
  const now = { history, trim, modelName, promptHash };
  const [first] = history;
  const earlier = first && latestBuilt.get(first);
  const messages = messagesOf(now, earlier && leadsTo(earlier, now) ? earlier : undefined);
  if (first) latestBuilt.set(first, { ...now, messages });
  if (!needsUser(messages)) return messages;
  return [...messages, { role: 'user', text: 'Go on.' }];
}

interface Basis extends Pick<Session, 'history' | 'trim'> {
  modelName: string;
  promptHash?: () => string;
}

type Built = Basis & { messages: Message[] };

/** By a conversation's first entry. A step mostly adds to the history, so its request goes on from the last one. */
const latestBuilt = new WeakMap<Entry, Built>();

/** A new task list changes how the call of the old one is cut. */
function leadsTo(earlier: Basis, { history, trim, modelName, promptHash }: Basis): boolean {
  if (earlier.trim !== trim || earlier.modelName !== modelName || earlier.promptHash !== promptHash) return false;
  const isAddedTo = earlier.history.every((entry, index) => entry === history[index]);
  return isAddedTo && !latestTasksCall(history.slice(earlier.history.length));
}

function messagesOf({ history, trim, modelName, promptHash }: Basis, earlier: Built | undefined): Message[] {
  const summary: Message[] = trim.summary ? [{ role: 'user', text: trim.summary.text.toWellFormed() }] : [];
  const messages = earlier?.messages.slice() ?? summary;
  const from = Math.max(earlier?.history.length ?? 0, trim.summary?.upTo ?? 0);
  const added = history.slice(from);
  const cutsAt = cutsIn(added, trim);
  for (const [offset, entry] of added.entries()) {
    const index = from + offset;
    const stillSigned =
      entry.kind === 'reply' &&
      entry.signed !== undefined &&
      entry.model === modelName &&
      entry.promptHash === promptHash?.() &&
      index >= trim.signed &&
      !wasRefused(entry);
    const isFlat = index < trim.flat;
    const own = toMessages(entry, cutsAt(index), stillSigned && !isFlat);
    for (const message of isFlat ? own.flatMap(flattened) : own) append(messages, message);
  }
  return messages;
}

/** Every request holds the same old entries, so each is worked out once for each way of cutting it. */
const messagesByCuts = remembered((_: Entry) => new Map<number, Message[]>());

export function toMessages(entry: Entry, cuts: Cuts, withSignature = false): Message[] {
  const known = messagesByCuts(entry);
  const sparesOwn = entry.kind === 'reply' && cuts.spared !== undefined && entry.calls.includes(cuts.spared);
  const ways = [cuts.outputs, cuts.args, cuts.images, sparesOwn, withSignature];
  const key = ways.reduce((bits, way) => 2 * bits + (way ? 1 : 0), 0);
  let messages = known.get(key);
  if (!messages) {
    messages = withSignature
      ? toMessages(entry, cuts).map((message) => signed(message, entry))
      : fromEntry(entry, cuts).map((message) => (cuts.images ? withoutImages(message) : message));
    known.set(key, messages);
  }
  return messages;
}

function signed(message: Message, entry: Entry): Message {
  return message.role === 'assistant' && entry.kind === 'reply' ? { ...message, signed: entry.signed } : message;
}

function withoutImages(message: Message): Message {
  if (message.role !== 'user' || !message.images?.length) return message;
  return { role: 'user', text: `${message.text}\n\n${IMAGES_LEFT_OUT}` };
}

function fromEntry(entry: Entry, cuts: Cuts): Message[] {
  if (entry.kind === 'reply') return wasRefused(entry) ? fromRefusedReply(entry) : fromReply(entry, cuts);
  if (entry.kind === 'user') return entry.blocked ? [] : [fromUser(entry, cuts)];
  return entry.forModel ? [{ role: 'user', text: entry.forModel.toWellFormed() }] : [];
}

function fromUser({ text, attachments = [], images, facts, maxChars }: UserMessage, cuts: Cuts): Message {
  // A prompt file is the user's instruction, not reference material.
  const shown = (attachment: Attachment): string =>
    cuts.outputs && attachment.kind !== 'prompt' ? shortened(attachment) : paged(attachment, maxChars).text;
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
  const said = text.trim() ? paged({ text }, maxChars).text : 'See what is attached.';
  return {
    role: 'user',
    text: [...named, said, ...attached, ...(facts ? [facts] : [])].join('\n\n').toWellFormed(),
    images: cuts.outputs ? undefined : images,
  };
}

/** A file becomes its outline. Other output keeps its start and its end, where a command says how it went. */
function shortened({ text, fileSeen }: Carrier): string {
  if (text.length <= SHORT_OUTPUT) return text;
  const { line, from = 0, to = 0 } = fileSeen?.shown ?? {};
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
  const { maxChars = Number.POSITIVE_INFINITY } = reply;
  const prose = cuts.args ? clip(reply.text, LONG_PROSE) : reply.text;
  const text = prose.trim() ? prose.toWellFormed() : '';
  if (!text && reply.calls.length === 0) return [];
  const reasoning = cuts.outputs || reply.reasoning.length > maxChars ? '' : reply.reasoning.toWellFormed();
  const calls = reply.calls.map((call) => answered(call, cuts, maxChars));
  const images = cuts.outputs ? [] : reply.calls.flatMap(({ result }) => result?.images ?? []);
  // Few protocols take an image in a result, and all take one from the user.
  const shown: Message[] =
    images.length > 0 ? [{ role: 'user', text: '[The images of the results above.]', images }] : [];
  return [{ role: 'assistant', text, reasoning, calls }, ...shown];
}

function answered(call: ToolCall, cuts: Cuts, maxChars: number): AnsweredCall {
  const whole = { text: call.result?.text || 'No result.', fileSeen: call.result?.fileSeen };
  let args = validArgs(call);
  let result = whole.text;
  // A draft's result holds the anchor, which must stay whole.
  const page = paged(whole, maxChars);
  if (!call.draftId) result = cuts.outputs ? shortened(whole) : call.result?.numbered ? withNumbers(page) : page.text;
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

/** They are added only here, so that all else can count in the file's own characters. */
function withNumbers({ text, fileSeen }: Carrier): string {
  const { line, from = 0, to = 0 } = fileSeen?.shown ?? {};
  if (line === undefined || to === from) return text;
  const lines = text.slice(0, to - from).split(/(?<=\n)/);
  return lines.map((each, index) => `${line + index}\t${each}`).join('') + text.slice(to - from);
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

/** A few numbered lines from all over a text: its definitions, or else its unindented lines. */
function outline(text: string, firstLine = 1): string {
  const lines = text
    .split('\n')
    .map((line, index) => ({ number: firstLine + index, start: line.slice(0, LINE_LENGTH) }));
  const definitions = lines.filter(({ start }) => DEFINITION.test(start));
  const heads = definitions.length > 1 ? definitions : lines.filter(({ start }) => TOP_LEVEL.test(start));
  const stride = Math.ceil(heads.length / OUTLINE_LINES);
  const shown = heads.filter((_, index) => (heads.length - 1 - index) % stride === 0);
  const title = stride > 1 ? `Outline of what it held (one such line in ${stride}):` : 'Outline of what it held:';
  return shown.length > 0 ? [title, ...shown.map(({ number, start }) => `${number}: ${start}`)].join('\n') : '';
}
