// A model that writes known texts, and is cut off, disobeys and makes mistakes at random.
import type { ModelRequest } from '../../core/models/types';
import type { Ending } from '../../core/session/types';
import type { Random } from './random';

const PATHS = ['old.txt', 'new.txt', 'deep/er/new.txt'];
export const MARKER = 'TODO\n';

export interface SentCall {
  name: string;
  args: string;
  /** Whether this call may run, by the model's own knowledge of what it sent. */
  whole: boolean;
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
  /** Paths with a seam that nobody could have verified, where the text may rightly be wrong. */
  readonly doubtful = new Set<string>();

  constructor(private readonly random: Random) {}

  reply(request: ModelRequest): SentReply {
    const { random } = this;
    if (random.chance(4))
      return { text: '', calls: [], ending: { kind: 'failed', problem: 'server', message: 'Down.' } };
    const resumed = random.chance(90) ? this.resume(request) : undefined;
    const calls = resumed ? [resumed] : Array.from({ length: random.pick([0, 0, 1, 1, 1, 2]) }, () => this.anyCall());
    const text = random.pick([
      '',
      'Working \ud83d',
      'Done.',
      '<tool_call>{"name":"read_file","arguments":{}}</tool_call>',
    ]);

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
    if (last) calls.push({ ...last, args: last.args.slice(0, at), whole: false });
    return { text, calls, ending: random.pick(CUTS), withheld: !last && random.chance(30) };
  }

  private anyCall(): SentCall {
    const path = this.random.pick(PATHS);
    return this.random.pick<() => SentCall>([
      () => call('read_file', { path }),
      () => call('read_file', { path: 'old.txt' }),
      () => call('write_file', { path, content: this.newVersion(path) }),
      () => call('write_file', { path, content: this.newVersion(path) }),
      () => call('write_file', { path, content: this.newVersion(path).slice(0, 300), more: true }),
      () => call('write_file', { content: this.newVersion(path), path }),
      () => call('edit_file', { path, edits: [{ old_text: MARKER, new_text: this.newVersion(path) }] }),
      () => (this.random.chance(15) ? call('run_command', { command: 'true' }) : call('read_file', { path })),
      () => ({ name: 'write_file', args: `{"path":"${path}" "content":"x"}`, whole: false }),
      () => ({ ...call(this.random.pick(['write_file', 'no such tool']), { path }), whole: false }),
    ])();
  }

  private newVersion(path: string): string {
    const id = this.versions.length;
    const lines = Array.from({ length: 12 + this.random.below(50) }, (_, n) => `\tv${id} line ${n} "é" \\ 😀 v${id}\n`);
    const text = `§${id}§\n${lines.join('')}`;
    this.versions.push({ path, text });
    return text;
  }

  private resume({ messages }: ModelRequest): SentCall | undefined {
    const told = messages
      .slice(-2)
      .flatMap((message) => (message.role === 'user' ? [message.text] : message.calls.map(({ result }) => result)))
      .join('\n');
    const anchor = [...told.matchAll(/<resume_from>(.*?)<\/resume_from>/gs)].at(-1)?.[1];
    const version = anchor && this.versions.findLast(({ text }) => text.includes(anchor));
    if (!version) return undefined;

    const { path, text } = version;
    const anchorAt = text.indexOf(anchor);
    const end = anchorAt + anchor.length;
    const lineStart = (at: number) => text.lastIndexOf('\n', Math.max(0, at - 1)) + 1;
    const from = (at: number) => call('continue_file', { path, content: text.slice(at) });
    // The draft may be another version's by now, and then no piece can fit it.
    if (this.versions.some((other) => other.path === path && other !== version)) this.doubtful.add(path);
    const unprovable = (at: number) => {
      this.doubtful.add(path);
      return from(at);
    };
    return this.random.pick<() => SentCall>([
      ...Array.from({ length: 6 }, () => () => from(anchorAt)),
      () => from(lineStart(anchorAt - 200)),
      () => (anchorAt > 0 ? from(0) : from(anchorAt)),
      () => call('continue_file', { path, content: `\`\`\`\n${text.slice(anchorAt)}` }),
      () => (end - lineStart(end) > 10 ? from(lineStart(end)) : unprovable(lineStart(end))),
      () => unprovable(end),
    ])();
  }
}

function call(name: string, args: object): SentCall {
  return { name, args: JSON.stringify(args), whole: true };
}
