// Runs a build of the `holdfast` command, so that one commit can be measured against another.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import type { HoldfastEvent } from '../../../core/service/events';
import type { Subject } from '../suite';
import type { Job } from './job';

/** With no terminal to ask on, the command rejects whatever these do not cover. */
const PERMISSIONS = ['--approve', 'edits', '--on-cutoff', 'continue'];

/** What the command needs to start a shell and to reach a server. The model's code sees no other variable. */
const INHERITED = /^(?:SystemRoot|ComSpec|PATHEXT|(?:https?|all|no)_proxy|NODE_EXTRA_CA_CERTS)$/i;

export async function runCommand(
  command: string,
  { flags, apiKey, signal }: Subject,
  { job, workspace, home }: { job: Job; workspace: string; home: string },
): Promise<HoldfastEvent[]> {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    PATH: dirname(process.execPath) + delimiter + process.env.PATH,
    HOME: home,
    HOLDFAST_HOME: home,
    HOLDFAST_API_KEY: apiKey,
  };
  const allowed = job.command ? ['--allow', job.command] : [];
  const args = [command, 'run', '--json', ...flags, ...PERMISSIONS, ...allowed, job.request];
  const child = spawn(process.execPath, args, { cwd: workspace, env, signal, stdio: ['ignore', 'pipe', 'pipe'] });
  const [output, errors] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const events: HoldfastEvent[] = output
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));
  if (events.at(-1)?.type !== 'end') throw new Error(`${command} did not finish its run. ${errors}`.trim());
  return events;
}
