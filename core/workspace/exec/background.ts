// The commands left running. They belong to this process, and end with it.
import { newId } from '../../base/ids';
import type { Job } from './job';

const jobs = new Map<string, Job>();

/** Ids are not counted up, so that one from before a restart cannot name another command. */
export function leaveRunning(job: Job): string {
  const id = newId();
  jobs.set(id, job);
  return id;
}

export function backgroundJob(id: string): Job {
  const job = jobs.get(id);
  if (job) return job;
  throw new Error(`There is no background command "${id}". Such commands end when Holdfast exits or restarts.`);
}
