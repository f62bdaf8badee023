// The task suite: the command is given small jobs, and a test judges what it leaves in the workspace.
import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root } from '../../../scripts/lib/programs.mjs';
import type { Options } from '../options';
import { inScratchFolder, type Subject, type Suite } from '../suite';
import { runCommand } from './command';
import { type Job, layOut, passes, promptOf } from './job';
import { ADDITIONS } from './jobs/additions';
import { FIXES } from './jobs/fixes';
import { RENAMES } from './jobs/renames';
import { TUNING } from './jobs/tuning';
import { describeTrial, repliesOf, report, type Trial } from './report';

export const JOBS: Record<string, Job[]> = { measured: [...FIXES, ...ADDITIONS, ...RENAMES], tuning: TUNING };

export function taskSuite({ set, only, command: given }: Options): Suite {
  if (!Object.hasOwn(JOBS, set)) throw new Error(`--set takes ${Object.keys(JOBS).join(', ')}; not "${set}".`);
  const jobs = JOBS[set].filter(({ name }) => name.includes(only));
  if (jobs.length === 0) throw new Error(`No task of the set "${set}" has "${only}" in its name.`);
  const command = resolve(given ?? join(root, 'dist/holdfast.cjs'));
  if (!existsSync(command)) throw new Error(`There is no command at ${command}. \`npm run build\` makes one.`);
  return (subject) =>
    inScratchFolder(async (folder) => {
      const trials: Trial[] = [];
      for (const job of jobs) {
        const trial = await tryJob(subject, command, folder, job);
        if (trials.length === 0) throwIfNeverAnswered(trial);
        subject.log(describeTrial(trial), trial);
        trials.push(trial);
      }
      return report(trials);
    });
}

async function tryJob(subject: Subject, command: string, folder: string, job: Job): Promise<Trial> {
  const [workspace, home] = [join(folder, 'workspace'), join(folder, 'data')];
  rmSync(home, { recursive: true, force: true });
  layOut(job, workspace);
  const events = await runCommand(command, subject, { prompt: promptOf(job), workspace, home });
  return { job: job.name, passed: await passes(job, workspace), events };
}

/** A wrong key or address says nothing about the model. Later failures are counted, since a reply can cause one. */
function throwIfNeverAnswered(trial: Trial): void {
  if (repliesOf(trial).some(({ ending }) => ending.kind !== 'failed')) return;
  const reasons = trial.events.map((event) => event.ending?.message ?? (event.level === 'error' && event.text));
  throw new Error(reasons.find(Boolean) ?? 'The model never answered.');
}
