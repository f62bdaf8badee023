// What the command prints and reads. The model's words go to standard output, and all else to standard error.

import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { plural } from '../../base/text';
import type { HoldfastEvent } from '../../index';
import type { Session } from '../../session/types';
import { describeWait, receiptText, subjectOf } from '../../session/wording';

const REDRAW_MS = 200;
/** Long enough for the terminal to hand over what it holds. */
const DRAIN_MS = 50;

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };
const LONGEST_LINE = 2_000;

export type Line = string | { text: string; colour?: keyof typeof COLOURS };

export class Terminal {
  /** What the current line holds: the model's unfinished line, or a status that the next output replaces. */
  private onLine: 'words' | 'status' | undefined;

  /** The part of a line that a command has printed so far. */
  private output = '';
  private question?: { close(): void };

  /** `remembers`: what is always allowed here outlasts the process. */
  constructor(
    private readonly json: boolean,
    readonly remembers = false,
  ) {}

  get canAsk(): boolean {
    return Boolean(process.stderr.isTTY && process.stdin.isTTY);
  }

  report(event: HoldfastEvent): void {
    if (event.type === 'call' && this.output) this.printOutput('\n');
    if (this.json) process.stdout.write(`${JSON.stringify(event)}\n`);
    else if (event.type === 'text') this.printWords(event.text);
    else if (event.type !== 'reasoning') this.printLine(statusLine(event));
  }

  notice(level: 'info' | 'warning' | 'error', text: string): void {
    this.report({ type: 'notice', level, text });
  }

  /** Ends the current line, and prints `lines` on standard error. */
  printLine(...lines: (Line | undefined)[]): void {
    if (this.onLine === 'words') process.stdout.write('\n');
    if (this.onLine === 'status') process.stderr.write('\r\x1b[K');
    this.onLine = undefined;
    for (const line of lines) if (line) process.stderr.write(`${painted(line)}\n`);
  }

  /** What a command prints, for someone who watches, a whole line at a time. */
  printOutput(text: string): void {
    if (this.json || !process.stderr.isTTY) return;
    const lines = (this.output + text).split(/\r?\n/);
    this.output = (lines.pop() ?? '').slice(-LONGEST_LINE);
    // A progress bar redraws its line, and only the last state counts.
    const shown = (line: string): string => stripVTControlCharacters(line.slice(line.lastIndexOf('\r') + 1));
    if (!this.question) this.printLine(...lines.map((line): Line => ({ text: `  ${shown(line)}`, colour: 'dim' })));
  }

  get isAsking(): boolean {
    return this.question !== undefined;
  }

  withdrawQuestion(): void {
    this.question?.close();
  }

  /** Keeps one line on the terminal that says what is going on. */
  showProgress(session: () => Session): void {
    if (!this.json && process.stderr.isTTY)
      setInterval(() => this.printStatus(progressOf(session())), REDRAW_MS).unref();
  }

  /** The answer, trimmed. Empty if the question was abandoned, with Ctrl-C or Ctrl-D. */
  async ask(about: Line[], question: string): Promise<string> {
    const { stdin } = process;
    const [wasRaw, withdrawn] = [stdin.isRaw, new AbortController()];
    this.question = { close: () => withdrawn.abort() };
    try {
      const { createInterface } = await import('node:readline');
      if (!(await dropTypedAhead()) || withdrawn.signal.aborted) return '';
      this.printLine(...about);
      const reader = createInterface({ input: stdin, output: process.stderr, signal: withdrawn.signal });
      reader.on('SIGINT', () => {
        process.emit('SIGINT');
        reader.close();
      });
      const typed = await new Promise<string | undefined>((resolve) => {
        reader.once('close', resolve);
        reader.question(printable(question), resolve);
      });
      reader.close();
      if (typed === undefined) process.stderr.write('\n');
      return typed?.trim() ?? '';
    } finally {
      this.question = undefined;
      // The chat goes on listening for Escape.
      if (wasRaw) stdin.setRawMode(true).resume();
    }
  }

  private printWords(text: string): void {
    if (this.onLine === 'status') this.printLine();
    process.stdout.write(process.stdout.isTTY ? printable(text) : text);
    this.onLine = text.endsWith('\n') ? undefined : 'words';
  }

  private printStatus(text: string | undefined): void {
    if (text || this.onLine === 'status') this.printLine();
    if (!text) return;
    const line = printable(text).replace(/\s+/g, ' ');
    process.stderr.write(line.slice(0, (process.stderr.columns || 80) - 1));
    this.onLine = 'status';
  }
}

/** What was typed before a question was shown is no answer to it. False if it held Ctrl-C or the end of the input. */
async function dropTypedAhead(): Promise<boolean> {
  const { stdin } = process;
  let typed = '';
  const take = (bytes: Buffer): void => {
    typed += String(bytes);
  };
  // Only in raw mode is a line without its Enter handed over too.
  stdin.setRawMode(true).on('data', take).resume();
  await sleep(DRAIN_MS);
  stdin.off('data', take).pause().setRawMode(false);
  if (typed.includes('\x03')) process.emit('SIGINT');
  return !stdin.readableEnded && !['\x03', '\x04', '\0'].some((key) => typed.includes(key));
}

/** Text from a model or a file must not be able to move the cursor or rewrite a question. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (control) =>
    control === '\r' ? '' : '\ufffd',
  );
}

function painted(line: Line): string {
  const { text, colour } = typeof line === 'string' ? { text: line } : line;
  const hasColours = process.stderr.isTTY && process.stderr.hasColors();
  return colour && hasColours ? `\x1b[${COLOURS[colour]}m${printable(text)}\x1b[0m` : printable(text);
}

function statusLine(event: HoldfastEvent): string | undefined {
  if (event.type === 'call') return `${event.name} ${subjectOf(event)}: ${event.summary}`;
  if (event.type === 'notice') return event.level === 'info' ? event.text : `${event.level}: ${event.text}`;
  if (event.type === 'receipt') return event.acted ? receiptText(event) : undefined;
  if (event.type !== 'draft') return undefined;
  return (
    `A draft of ${event.path} is waiting (${plural(event.characters, 'character')}). ${event.reason}\n` +
    'Settle it with "holdfast run --last --on-cutoff continue", or keep, or discard.'
  );
}

/** Nothing while the model's words or a question are on the line. */
function progressOf({ running, reply, wait, requests }: Session): string | undefined {
  if (!running || requests?.length) return undefined;
  const call =
    reply?.calls.find(({ status }) => status === 'calling') ?? (reply?.ending ? undefined : reply?.calls.at(-1));
  if (call?.status === 'calling') return `Running ${call.name} ${subjectOf(call)}`;
  if (call) return `${call.name} ${subjectOf(call)}: ${plural(call.args.length, 'character')} so far`;
  if (reply?.text) return undefined;
  if (wait?.kind === 'retry') return 'Waiting to try again';
  if (wait) return `${describeWait(wait)} (${Math.floor((Date.now() - wait.since) / 1_000)} s)`;
  return reply?.reasoningOpen ? `Thinking: ${plural(reply.reasoning.length, 'character')}` : undefined;
}
