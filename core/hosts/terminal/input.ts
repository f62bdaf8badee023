// The chat's keyboard: a message of several lines with history and completion, and Escape while a turn runs.

import { createInterface, emitKeypressEvents, type Interface, type Key } from 'node:readline';
import { PassThrough } from 'node:stream';
import { printable } from './terminal';

/** Stands for a line break in a message that is recalled, since readline edits one line. */
const BREAK = '␤';
const PASTE_MARKS = { on: '\x1b[?2004h', off: '\x1b[?2004l' };
const WORD = /^\/\S*$|(?<=^|\s)@\S*$/;

type OnKey = (text: string | undefined, key: Key) => void;

interface Reading {
  /** Earlier messages, the newest first. */
  history: string[];
  complete(word: string): Promise<string[]>;
}

export class Input {
  /** Typed while a turn ran. It begins the next message. */
  private ahead = '';
  private onKey: OnKey | undefined;

  constructor() {
    emitKeypressEvents(process.stdin);
    process.stdin.on('keypress', (text, key) => this.onKey?.(text, key));
    process.stdin.setRawMode(true).resume();
    process.once('exit', () => process.stderr.write(PASTE_MARKS.off));
  }

  /** Until the next `read`. `isTaken`: a question has the keyboard. */
  listenForStop(stop: () => void, isTaken: () => boolean): void {
    this.onKey = (text, { name, ctrl, meta }) => {
      if (name === 'escape' || (ctrl && name === 'c' && !isTaken())) stop();
      else if (isTaken() || ctrl || meta) return;
      else if (name === 'backspace') this.ahead = this.ahead.replace(/.$/su, '');
      else this.ahead += printable(text?.replace('\r', '\n') ?? '');
    };
  }

  /** Undefined when the user leaves. */
  read({ history, complete }: Reading): Promise<string | undefined> {
    // Keys reach readline only through here, so that a pasted line break is not taken for Enter.
    const reader = createInterface({
      input: new PassThrough(),
      output: process.stderr,
      terminal: true,
      history: history.map((message) => printable(message).replaceAll('\n', BREAK)),
      completer(line: string, done: (error: Error | null, result?: [string[], string]) => void) {
        const word = WORD.exec(line)?.[0];
        if (!word) return done(null, [[], line]);
        complete(word).then((found) => done(null, completed(reader, word, found.map(printable))), done);
      },
    });
    const message = new Message(reader);
    process.stderr.write(PASTE_MARKS.on);
    message.insert(this.ahead.trim());
    this.ahead = '';
    return new Promise((resolve) => {
      this.onKey = (text, key) => {
        const ending = message.take(text, key);
        if (!ending) return;
        this.onKey = undefined;
        process.stderr.write(ending === 'left' ? `\n${PASTE_MARKS.off}` : PASTE_MARKS.off);
        reader.close();
        resolve(ending === 'sent' ? message.text : undefined);
      };
    });
  }
}

/** Readline only ever adds to a word, but a file is also found by the middle of its path. */
function completed(reader: Interface, word: string, found: string[]): [string[], string] {
  const [only] = found;
  if (found.length !== 1 || !only || only.startsWith(word)) return [found, word];
  setImmediate(() => {
    for (const _ of word) reader.write(null, { name: 'backspace' });
    reader.write(only);
  });
  return [[], word];
}

class Message {
  private lines: string[] = [];
  private pasted: string | undefined;

  constructor(private readonly reader: Interface) {
    reader.on('line', (line) => this.lines.push(line.replaceAll(BREAK, '\n')));
    this.prompt();
  }

  get text(): string {
    return this.lines.join('\n').trim();
  }

  take(text: string | undefined, key: Key): 'sent' | 'left' | undefined {
    const { reader } = this;
    const { name, ctrl, meta, sequence = '' } = key;
    const isEmpty = reader.line === '' && this.lines.length === 0;
    if (name === 'paste-start') this.pasted = '';
    else if (name === 'paste-end') {
      this.insert(this.pasted ?? '');
      this.pasted = undefined;
    } else if (this.pasted !== undefined) this.pasted += sequence;
    else if (ctrl && (name === 'c' || name === 'd') && isEmpty) return 'left';
    else if (ctrl && name === 'c') this.clear();
    else if (name === 'enter' || (name === 'return' && meta)) this.insert('\n');
    else if (name === 'return' && reader.line.endsWith('\\')) {
      reader.write(null, { name: 'end' });
      reader.write(null, { name: 'backspace' });
      this.insert('\n');
    } else if (name === 'return') {
      reader.write('\n');
      return 'sent';
    } else if (!(ctrl && (name === 'z' || (name === 'd' && reader.line === '')))) reader.write(text ?? '', key);
    return undefined;
  }

  insert(text: string): void {
    for (const [at, line] of printable(text.replace(/\r\n?/g, '\n')).split('\n').entries()) {
      if (at > 0) {
        this.reader.write('\n');
        this.prompt();
      }
      this.reader.write(line);
    }
  }

  private clear(): void {
    this.reader.write('\n');
    this.lines = [];
    this.prompt();
  }

  private prompt(): void {
    this.reader.setPrompt(this.lines.length === 0 ? '> ' : '… ');
    this.reader.prompt();
  }
}
