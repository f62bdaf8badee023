// A started command: what it has printed, how it ended, and waiting for either.
import { Printout } from './printout';
import { type Command, type Shell, startShell } from './shell';
import { Spill } from './spill';

const LOOK_EVERY_MS = 100;
const SHOWN_AT_ONCE = 8_000;
/** Output has settled once it pauses this long. */
const QUIET_MS = 1_500;
const NOT_UTF8 = '\n[Some of the output is not valid UTF-8. Those bytes are shown as \ufffd.]';

interface Wait {
  seconds: number;
  signal: AbortSignal;
  /** Also return once the command has printed something and then paused. */
  untilQuiet?: boolean;
  show(text: string): void;
}

/** `detached`: the user has sent it to the background. `jobsLeft`: only what it started with "&" goes on. */
type Waited = 'ended' | 'stopped' | 'quiet' | 'late' | 'detached' | 'jobsLeft';

export class Job {
  /** How it ended, in words. */
  ending?: string;
  /** It has ended, and not with exit code 0. */
  failed = false;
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

  constructor(
    readonly command: Command,
    private readonly room: number,
  ) {
    this.spill = new Spill(room);
    this.unread = new Printout(room, (lines) => this.spill.add(lines));
    this.shell = startShell(command, {
      output: (text) => {
        this.unread.add(text);
        this.unshown.add(text);
        this.latest = (this.latest + text).slice(-SHOWN_AT_ONCE);
        this.printedAt = performance.now();
      },
      jobsLeft: () => {
        this.interruption ??= 'jobsLeft';
      },
    });
    this.ended = this.shell.exited.then((status) => {
      this.failed = status !== 0;
      this.ending = this.killedAs ?? (typeof status === 'number' ? `Exit code ${status}` : `Ended by ${status}`);
    });
  }

  async wait({ seconds, signal, untilQuiet, show }: Wait): Promise<Waited> {
    const deadline = performance.now() + seconds * 1_000;
    for (;;) {
      await this.endOrPause();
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
    this.printedAt = undefined;
    this.unshown.take();
    const text = this.unread.take().trimEnd();
    const where = this.spill.close();
    this.spill = new Spill(this.room);
    return text + (text.includes('\ufffd') ? NOT_UTF8 : '') + where;
  }

  /** `ending` is said of it in place of the signal's name. */
  kill(ending?: string): Promise<void> {
    this.killedAs ??= ending;
    return this.shell.kill();
  }

  private endOrPause(): Promise<void> {
    return new Promise((resolve, reject) => {
      const pause = setTimeout(resolve, LOOK_EVERY_MS);
      this.ended.then(resolve, reject).finally(() => clearTimeout(pause));
    });
  }
}
