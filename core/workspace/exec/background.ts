import { newId } from '../../base/ids';
import { isSameJson } from '../../base/values';
import type { BackgroundCommand } from '../../session/types';
import type { Job } from './job';
import { plain } from './printout';

const REPORT_EVERY_MS = 250;
const ENDED_LISTED = 10;

/** The commands that one conversation has left running. They end with it. */
export class BackgroundCommands {
  /** The command that a call is waiting for, which the user may send here. */
  foreground?: Job;
  private readonly jobs = new Map<string, Job>();
  private timer?: NodeJS.Timeout;
  private reported: BackgroundCommand[] = [];

  /** `report` gets the list whenever something in it has changed. */
  constructor(private readonly report: (commands: BackgroundCommand[]) => void) {}

  /** Ids are not counted up, so that one from before a restart cannot name another command. */
  add(job: Job): string {
    const id = newId();
    job.hold();
    this.jobs.set(id, job);
    this.timer ??= setInterval(() => this.reportChanges(), REPORT_EVERY_MS).unref();
    this.reportChanges();
    return id;
  }

  get(id: string): Job {
    const job = this.jobs.get(id);
    if (job) return job;
    throw new Error(`There is no background command "${id}". Such commands end when Holdfast exits or restarts.`);
  }

  running(): Job[] {
    return [...this.jobs.values()].filter(({ ending }) => !ending);
  }

  /** A sentence for each command whose end the model has not heard of. */
  takeNews(): string[] {
    const ended = [...this.jobs].filter(([, { ending, isEndKnown }]) => ending && !isEndKnown);
    for (const [, job] of ended) job.isEndKnown = true;
    return ended.map(([id, { ending }]) => `The background command with id "${id}" has ended: ${ending}.`);
  }

  get isEmpty(): boolean {
    return this.jobs.size === 0;
  }

  async stopForUser(id: string): Promise<void> {
    await this.jobs.get(id)?.kill('Stopped by the user');
    this.reportChanges();
  }

  async endAll(): Promise<void> {
    if (this.jobs.size === 0) return;
    await Promise.all([...this.jobs.values()].map((job) => job.kill()));
    this.jobs.clear();
    this.reportChanges();
  }

  private reportChanges(): void {
    const all = [...this.jobs].map(([id, job]) => ({
      id,
      command: job.command.command,
      output: plain(job.latest),
      ports: job.ports(),
      ending: job.ending,
    }));
    const unlisted = all.filter(({ ending }) => ending).slice(0, -ENDED_LISTED);
    const listed = all.filter((command) => !unlisted.includes(command));
    if (listed.every(({ ending }) => ending)) {
      clearInterval(this.timer);
      this.timer = undefined;
    }
    if (!isSameJson(listed, this.reported)) this.report(listed);
    this.reported = listed;
  }
}
