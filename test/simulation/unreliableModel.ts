// A model that writes known texts, and is cut off, disobeys and makes mistakes at random.
import type { ModelRequest } from '../../core/models/types';
import type { Ending } from '../../core/session/types';
import { AS_TEXT, asText } from '../support/callsAsText';
import { composedSlip, HOPELESS_SLIPS, READABLE_SLIPS } from '../support/slips';
import type { Random } from './random';
import { BLOCK_EDIT, inMarkup, LOOSE_MARKERS, MARKER, misspelt, UNFIT_OLD_TEXTS } from './spellings';

const PATHS = ['old.txt', 'new.txt', 'deep/er/new.txt'];
const FIRST_PIECE = 300;
const SHORT_ANCHOR = 50;
const STRAY_CALL = asText('hermes', 'write_file', { path: 'stray.txt', content: 'Never to be written.' });

export interface SentCall {
  name: string;
  args: string;
  /** Whether this call may run, by the model's own knowledge of what it sent. */
  whole: boolean;
  /** The call in the tool's own spelling. */
  meant?: { name: string; args: object };
  /** What stands round the arguments, if the call is written as text. */
  markup?: { opening: string; closing: string };
}

export interface SentReply {
  text: string;
  calls: SentCall[];
  ending: Ending;
  withheld?: boolean;
}

const CUTS: Ending[] = [
  { kind: 'outOfRoom', cause: 'output' },
  { kind: 'outOfRoom', cause: 'window' },
  { kind: 'interrupted', cause: 'drop' },
  { kind: 'interrupted', cause: 'idle' },
];

export class UnreliableModel {
  /** Every text that the model set out to write. */
  readonly versions: { path: string; text: string }[] = [];

  constructor(private readonly random: Random) {}

  reply(request: ModelRequest): SentReply {
    const { random } = this;
    if (random.chance(4))
      return { text: '', calls: [], ending: { kind: 'failed', problem: 'server', message: 'Down.' } };
    const resumed = random.chance(90) ? this.resume(request) : undefined;
    if (typeof resumed === 'string') return this.inProse(resumed);
    const meant = resumed ? [resumed] : Array.from({ length: random.pick([0, 0, 1, 1, 1, 2]) }, () => this.anyCall());
    const { text, calls } = this.worded(meant.map((call) => (random.chance(25) ? misspelt(call, random) : call)));

    if (random.chance(4)) {
      return {
        text,
        calls: calls.map((call) => ({ ...call, whole: false })),
        ending: { kind: 'refused', reason: 'filter' },
      };
    }
    if (!random.chance(45)) return { text, calls, ending: { kind: 'normal' } };
    const last = calls.pop();
    const at = last && (random.chance(10) ? last.args.length : random.below(last.args.length));
    if (last) calls.push(cutAt(last, at));
    return { text, calls, ending: random.pick(CUTS), withheld: !last && random.chance(30) };
  }

  private worded(calls: SentCall[]): Pick<SentReply, 'text' | 'calls'> {
    const { random } = this;
    // No markup can hold a name with a space in it.
    if (random.chance(25) && !calls.some(({ name }) => name.includes(' '))) {
      const format = random.pick(Object.keys(AS_TEXT));
      return { text: random.pick(['', 'Working.\n']), calls: calls.map((call) => inMarkup(call, format)) };
    }
    // Beside a native call, even a call that could be read is only text.
    const stray = calls.length > 0 ? [STRAY_CALL] : [`${STRAY_CALL}\nDone.`, `Like so:\n\`\`\`\n${STRAY_CALL}\n\`\`\``];
    return { text: random.pick(['', 'Working \ud83d', 'Done.', random.pick(stray)]), calls };
  }

  private inProse(text: string): SentReply {
    if (!this.random.chance(30)) return { text, calls: [], ending: { kind: 'normal' } };
    return { text: text.slice(0, this.random.below(text.length)), calls: [], ending: this.random.pick(CUTS) };
  }

  private anyCall(): SentCall {
    const path = this.random.pick(PATHS);
    return this.random.pick<() => SentCall>([
      () => call('read_file', { path }),
      () => call('read_file', { path: 'old.txt' }),
      () => call('write_file', { path, content: this.newVersion(path) }),
      () => call('write_file', { path, content: this.newVersion(path) }),
      () => call('write_file', { path, content: this.newVersion(path).slice(0, FIRST_PIECE), more: true }),
      () => call('write_file', { content: this.newVersion(path), path }),
      () => call('edit_file', { path, edits: [{ old_text: MARKER, new_text: this.newVersion(path) }] }),
      () => this.looseEdit(),
      () => this.looseEdit(),
      () => (this.random.chance(15) ? call('run_command', { command: 'true' }) : call('read_file', { path })),
      () => ({ name: 'write_file', args: `{"path":"${path}" "content":"x"}`, whole: false }),
      () => ({ ...call(this.random.pick(['write_file', 'no such tool']), { path }), whole: false }),
    ])();
  }

  private looseEdit(): SentCall {
    const { random } = this;
    const path = 'old.txt';
    const edit = (only: object) => call('edit_file', { path, edits: [only] });
    return random.pick<() => SentCall>([
      () => edit(BLOCK_EDIT),
      () => edit({ old_text: random.pick(LOOSE_MARKERS), new_text: this.newVersion(path) }),
      () => ({ ...edit({ old_text: random.pick(UNFIT_OLD_TEXTS), new_text: '' }), whole: false }),
    ])();
  }

  private newVersion(path: string): string {
    const id = this.versions.length;
    const lines = Array.from({ length: 12 + this.random.below(50) }, (_, n) => `\tv${id} line ${n} "é" \\ 😀 v${id}\n`);
    const text = `§${id}§\n${lines.join('')}`;
    this.versions.push({ path, text });
    return text;
  }

  /** A call, or the text of a reply that has none. */
  private resume({ messages }: ModelRequest): SentCall | string | undefined {
    const told = messages
      .slice(-2)
      .flatMap((message) => (message.role === 'user' ? [message.text] : message.calls.map(({ result }) => result)))
      .join('\n');
    const anchor = [...told.matchAll(/<resume_from>(.*?)<\/resume_from>/gs)].at(-1)?.[1];
    // A short anchor is the whole draft, and may by chance occur inside another text.
    const holds = ({ text }) => (anchor.length < SHORT_ANCHOR ? text.startsWith(anchor) : text.includes(anchor));
    const version = anchor && this.versions.findLast(holds);
    if (!version) return undefined;

    const { path, text } = version;
    const end = text.indexOf(anchor) + anchor.length;
    const place = { anchor, draft: text.slice(0, end), rest: text.slice(end) };
    const piece = (content: string) => call('continue_file', { path, content });
    if (this.random.chance(45)) return piece(anchor + place.rest);
    if (this.random.chance(8)) return `Here is the rest:\n\`\`\`\n${anchor}${place.rest}\`\`\`\nThat is all.`;
    // After a piece that it ended itself, a model that says that nothing is left is believed.
    const slips = end === FIRST_PIECE ? READABLE_SLIPS : { ...READABLE_SLIPS, ...HOPELESS_SLIPS };
    const slipped =
      anchor.length >= SHORT_ANCHOR && this.random.chance(40)
        ? composedSlip(place, this.random).piece
        : this.random.pick(Object.values(slips))(place);
    // Until the draft has a line ending, the model's choice of one is no slip.
    const content = place.draft.includes('\n') ? slipped : slipped.replaceAll('\r\n', '\n');
    // Once the user has spoken, a write_file that does not begin with the anchor is a new file by design.
    const isAsked = /continue_file/.test(messages.at(-1).text) && !told.includes('Work.');
    return isAsked && this.random.chance(15) ? call('write_file', { path, content }) : piece(content);
  }
}

const REMARK =
  /(?:(?:\\r|\r)?(?:\\n|\n))? *(?:# \.\.\. and so on|Let me know if anything is missing\.|<\/content>|```)/g;

/** Half a placeholder or remark is text like any other, which nothing could know to be wrong. The cut comes before it. */
export function cutAt(sent: SentCall, at: number): SentCall {
  const halved = [...sent.args.matchAll(REMARK)].find(({ 0: text, index }) => index < at && at < index + text.length);
  const args = sent.args.slice(0, halved?.index ?? at).replace(/(?:\\n|\n)\/(?:\/[ .a-z]*)?$/, '');
  const markup = sent.markup && args !== sent.args ? { ...sent.markup, closing: '' } : sent.markup;
  return { ...sent, args, markup, whole: false };
}

function call(name: string, args: object): SentCall {
  return { name, args: JSON.stringify(args), whole: true, meant: { name, args } };
}
