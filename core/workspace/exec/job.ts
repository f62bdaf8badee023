// A started command: what it has printed, how it ended, and waiting for either.

import { randomBytes } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '../../base/errors';
import type { ToolResult } from '../../session/types';
import type { TempFolder } from '../sandbox/tempFolder';
import { Printout } from './printout';
import { type Command, type Shell, startShell } from './shell';

const LOOK_EVERY_MS = 100;
const SHOWN_AT_ONCE = 8_000;
/** Output has settled once it pauses this long. */
const QUIET_MS = 1_500;
const NOT_UTF8 = '\n[Some of the output is not valid UTF-8. Those bytes are shown as \ufffd.]';
const MAX_MB = 100;
/** An unfinished line waits for its end, so that a secret is not parted in two. */
const OPEN_LINE = { ms: 50, characters: 64_000 };
const LOCAL_ADDRESS = /\bhttp:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{2,5})\b/g;

interface Wait {
  seconds: number;
  signal: AbortSignal;
  /** Also return once the command has printed something and then paused. */
  untilQuiet?: boolean;
  show(text: string): void;
  /** The time limit stands still while the command waits for the user. */
  isHeldUp?(): boolean;
}

/** `detached`: the user has sent it to the background. `jobsLeft`: only what it started with "&" goes on. */
type Waited = 'ended' | 'stopped' | 'quiet' | 'late' | 'detached' | 'jobsLeft';

export class Job {
  /** How it ended, in words. */
  ending?: string;
  /** It has ended, and not with exit code 0. */
  failed = false;
  /** The model has read it since it ended. */
  isEndKnown = false;
  /** The end of all that it printed, for the user to look at. */
  latest = '';
  private readonly shell: Shell;
  private readonly ended: Promise<void>;
  private readonly unread: Printout;
  private readonly unshown = new Printout(SHOWN_AT_ONCE);
  private spill: Spill;
  private printedAt?: number;
  /** Why the wait for it is to end early. */
  private interruption?: 'detached' | 'jobsLeft';
  private killedAs?: string;
  private exitCode?: number;
  private openLine = '';
  private openLineTimer?: NodeJS.Timeout;
  private readonly namedPorts = new Set<number>();

  constructor(
    readonly command: Command,
    private readonly maxChars: number,
    private readonly tempFolder: TempFolder,
    private readonly filter: (lines: string) => string,
  ) {
    this.spill = new Spill(maxChars, tempFolder);
    this.unread = new Printout(maxChars, (lines) => this.spill.add(lines));
    this.shell = startShell(command, {
      output: (text) => this.take(text),
      jobsLeft: () => {
        this.interruption ??= 'jobsLeft';
      },
    });
    this.ended = this.shell.exited.then((status) => {
      this.passOn();
      command.wrapper?.servers?.close();
      this.failed = status !== 0;
      this.exitCode = typeof status === 'number' ? status : undefined;
      this.ending = this.killedAs ?? (typeof status === 'number' ? `Exit code ${status}` : `Ended by ${status}`);
    });
  }

  async wait({ seconds, signal, untilQuiet, show, isHeldUp }: Wait): Promise<Waited> {
    let deadline = performance.now() + seconds * 1_000;
    for (;;) {
      await this.endOrPause();
      if (isHeldUp?.()) deadline += LOOK_EVERY_MS * 1.1;
      const { interruption } = this;
      this.interruption = undefined;
      if (this.ending) return 'ended';
      if (signal.aborted) return 'stopped';
      if (interruption) return interruption;
      const now = performance.now();
      if (untilQuiet && now - (this.printedAt ?? now) >= QUIET_MS) return 'quiet';
      if (now >= deadline) return 'late';
      const fresh = this.unshown.takeLines();
      if (fresh) show(fresh);
    }
  }

  detach(): void {
    this.interruption = 'detached';
  }

  hold(): void {
    this.shell.hold();
  }

  /** What it printed since the last read. */
  read(): string {
    this.isEndKnown = this.ending !== undefined;
    this.passOn();
    this.printedAt = undefined;
    this.unshown.take();
    const text = this.unread.take().trimEnd();
    const where = this.spill.close();
    this.spill = new Spill(this.maxChars, this.tempFolder);
    return text + (text.includes('\ufffd') ? NOT_UTF8 : '') + where;
  }

  /** For the card of the call that has read `output`. */
  details(output: string): ToolResult['command'] {
    return { output: output.slice(-SHOWN_AT_ONCE), exitCode: this.exitCode };
  }

  /** `ending` is said of it in place of the signal's name. */
  kill(ending?: string): Promise<void> {
    this.killedAs ??= ending;
    return this.shell.kill();
  }

  /** Where the user can reach its servers. Outside a loopback of its own, only what it prints tells that. */
  ports(): number[] {
    return this.ending ? [] : (this.command.wrapper?.servers?.ports(this.shell.sockets) ?? [...this.namedPorts]);
  }

  private take(text: string): void {
    this.printedAt = performance.now();
    this.openLine += text;
    this.passOn(this.openLine.lastIndexOf('\n') + 1);
    if (this.openLine.length > OPEN_LINE.characters) this.passOn();
    if (this.openLine) this.openLineTimer ??= setTimeout(() => this.passOn(), OPEN_LINE.ms).unref();
  }

  private passOn(end = this.openLine.length): void {
    if (end === 0) return;
    clearTimeout(this.openLineTimer);
    this.openLineTimer = undefined;
    const text = this.filter(this.openLine.slice(0, end));
    this.openLine = this.openLine.slice(end);
    this.unread.add(text);
    this.unshown.add(text);
    this.latest = (this.latest + text).slice(-SHOWN_AT_ONCE);
    for (const [, port] of text.matchAll(LOCAL_ADDRESS))
      if (this.namedPorts.size < 3) this.namedPorts.add(Number(port));
  }

  private endOrPause(): Promise<void> {
    return new Promise((resolve, reject) => {
      const pause = setTimeout(resolve, LOOK_EVERY_MS);
      this.ended.then(resolve, reject).finally(() => clearTimeout(pause));
    });
  }
}

/** Keeps all of an output in a file, once it has outgrown what a result can hold. */
export class Spill {
  private held = '';
  private length = 0;
  private saved?: { file: string; descriptor: number };
  private problem?: string;

  constructor(
    private readonly maxChars: number,
    private readonly tempFolder: TempFolder,
  ) {}

  add(text: string): void {
    this.length += text.length;
    if (this.problem) return;
    this.held += text;
    if (this.length <= this.maxChars) return;
    try {
      if (this.length > MAX_MB * 1024 * 1024) throw new Error(`it is larger than the limit of ${MAX_MB} MB`);
      this.saved ??= newFile(this.tempFolder.path());
      writeFileSync(this.saved.descriptor, this.held);
    } catch (error) {
      this.problem = describeError(error);
    }
    this.held = '';
  }

  /** A line that says where the output is. Empty if the result holds all of it. */
  close(): string {
    if (this.saved) closeSync(this.saved.descriptor);
    const where = this.saved ? ` Its start is in ${this.saved.file}` : '';
    if (this.problem) return `\n[Not all of the output could be saved: ${this.problem}.${where}]`;
    return this.saved ? `\n[Use read_file or search_files for all of the output in ${this.saved.file}]` : '';
  }
}

/** A sandboxed command can write in that folder too, so the file is held open and no link of its making is followed. */
function newFile(folder: string): { file: string; descriptor: number } {
  const file = join(folder, `output-${randomBytes(4).toString('hex')}.txt`);
  return { file, descriptor: openSync(file, 'wx', 0o600) };
}
