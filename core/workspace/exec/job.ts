// A started command: what it has printed, how it ended, and waiting for either.
import { Printout } from './printout';
import { type Command, type Shell, startShell } from './shell';

const LOOK_EVERY_MS = 100;
const SHOWN_AT_ONCE = 8_000;
/** Output has settled once it pauses this long. */
const QUIET_MS = 1_500;

interface Wait {
  seconds: number;
  signal: AbortSignal;
  /** Also return once the command has printed something and then paused. */
  untilQuiet?: boolean;
  show(text: string): void;
}

export class Job {
  /** How it ended, in words. */
  ending?: string;
  /** It has ended, and not with exit code 0. */
  failed = false;
  private readonly shell: Shell;
  private readonly ended: Promise<void>;
  private readonly unread: Printout;
  private readonly unshown = new Printout(SHOWN_AT_ONCE);
  private printedAt?: number;

  constructor(command: Command, room: number) {
    this.unread = new Printout(room);
    this.shell = startShell(command, (text) => {
      this.unread.add(text);
      this.unshown.add(text);
      this.printedAt = performance.now();
    });
    this.ended = this.shell.exited.then((status) => {
      this.failed = status !== 0;
      this.ending = typeof status === 'number' ? `Exit code ${status}` : `Ended by ${status}`;
    });
  }

  async wait({ seconds, signal, untilQuiet, show }: Wait): Promise<'ended' | 'stopped' | 'quiet' | 'late'> {
    const deadline = performance.now() + seconds * 1_000;
    for (;;) {
      await this.endOrPause();
      if (this.ending) return 'ended';
      if (signal.aborted) return 'stopped';
      const now = performance.now();
      if (untilQuiet && now - (this.printedAt ?? now) >= QUIET_MS) return 'quiet';
      if (now >= deadline) return 'late';
      const fresh = this.unshown.takeLines();
      if (fresh) show(fresh);
    }
  }

  /** What it printed since the last read. */
  read(): string {
    this.printedAt = undefined;
    this.unshown.take();
    return this.unread.take().trimEnd();
  }

  kill(): Promise<void> {
    return this.shell.kill();
  }

  private endOrPause(): Promise<void> {
    return new Promise((resolve, reject) => {
      const pause = setTimeout(resolve, LOOK_EVERY_MS);
      this.ended.then(resolve, reject).finally(() => clearTimeout(pause));
    });
  }
}
