// The task suites: the command is given small jobs, and a test judges what it leaves in the workspace.
import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root } from '../../../scripts/lib/programs.mjs';
import type { Options } from '../options';
import { inScratchFolder, type Subject, type Suite } from '../suite';
import { runCommand } from './command';
import { type Job, layOut, passes, withVisibleTest } from './job';
import { ADDITIONS } from './jobs/additions';
import { EASY } from './jobs/easy';
import { FIXES } from './jobs/fixes';
import { RENAMES } from './jobs/renames';
import { TUNING } from './jobs/tuning';
import { describeTrial, repliesOf, report, type Trial } from './report';

/** Try ideas on `tuning`, and report `measured`, so that no figure comes from the tasks that chose the idea. */
export const JOBS: Record<string, Record<string, Job[]>> = {
  easy: {
    measured: EASY.filter((_, index) => index % 2 === 1),
    tuning: EASY.filter((_, index) => index % 2 === 0),
  },
  tasks: {
    measured: [...FIXES, ...ADDITIONS, ...RENAMES].map(withVisibleTest),
    tuning: TUNING.map(withVisibleTest),
  },
};

export function taskSuite({ suite, set, only, command: given }: Options): Suite {
  const sets = JOBS[suite];
  if (!Object.hasOwn(sets, set)) throw new Error(`--set takes ${Object.keys(sets).join(', ')}; not "${set}".`);
  const jobs = sets[set].filter(({ name }) => name.includes(only));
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
  const events = await runCommand(command, subject, { job, workspace, home });
  return { job: job.name, passed: await passes(job, workspace), events };
}

/** A wrong key or address says nothing about the model. Later failures are counted, since a reply can cause one. */
function throwIfNeverAnswered(trial: Trial): void {
  if (repliesOf(trial).some(({ ending }) => ending.kind !== 'failed')) return;
  const reasons = trial.events.map((event) => event.ending?.message ?? (event.level === 'error' && event.text));
  throw new Error(reasons.find(Boolean) ?? 'The model never answered.');
}
