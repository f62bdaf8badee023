import { newId } from '../../base/ids';
import type { Job } from './job';

/** The commands that one conversation has left running. They end with it. */
export class BackgroundCommands {
  private readonly jobs = new Map<string, Job>();

  /** Ids are not counted up, so that one from before a restart cannot name another command. */
  add(job: Job): string {
    const id = newId();
    this.jobs.set(id, job);
    return id;
  }

  get(id: string): Job {
    const job = this.jobs.get(id);
    if (job) return job;
    throw new Error(`There is no background command "${id}". Such commands end when Holdfast exits or restarts.`);
  }

  get isEmpty(): boolean {
    return this.jobs.size === 0;
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.jobs.values()].map((job) => job.kill()));
    this.jobs.clear();
  }
}
