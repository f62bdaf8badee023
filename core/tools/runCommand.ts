import { stat } from 'node:fs/promises';
import * as z from 'zod/mini';
import { attempting } from '../base/errors';
import type { Command } from '../workspace/exec/shell';
import { contains, locateAllowed, resolveLinks } from '../workspace/files/paths';
import type { Machine } from '../workspace/host';
import { defineTool, type Outcome, type ToolContext } from './tool';

const DEFAULT_SECONDS = 120;
const START_UP_SECONDS = 10;
const MAX_SECONDS = 3_600;
const MAX_OUTPUT = 30_000;

export const runCommand = defineTool({
  name: 'run_command',
  face: { kind: 'command', verb: 'Run', verbWith: { cwd: 'Run in' }, subject: 'cwd' },
  description:
    'Run a shell command, with no input, in the workspace root or in cwd (prefer it to cd). ' +
    `The default time limit is ${DEFAULT_SECONDS} seconds. ` +
    'Set background to leave a server or watcher running.',
  schema: z.object({
    command: z.string().check(z.minLength(1)),
    timeout_seconds: z.optional(z.number().check(z.positive())),
    cwd: z.optional(z.string()),
    background: z.optional(z.boolean()),
  }),
  async plan({ command, timeout_seconds, cwd: path, background }, context) {
    const { cwd, outside } = await attempting(`run a command in ${path || 'the workspace'}`, () =>
      workingFolder(context.machine, path || '.'),
    );
    const seconds = Math.min(timeout_seconds ?? (background ? START_UP_SECONDS : DEFAULT_SECONDS), MAX_SECONDS);
    return {
      effects: [{ kind: 'command', command, cautions: outside ? [`It runs in ${cwd}, outside the workspace.`] : [] }],
      run: () => attempting('run the command', () => run({ command, cwd, background }, seconds, context)),
    };
  },
});

async function workingFolder(machine: Machine, path: string): Promise<{ cwd: string; outside: boolean }> {
  const { file } = await locateAllowed(machine, path);
  if (!(await stat(file)).isDirectory()) throw new Error('it is not a folder');
  const roots = await Promise.all(machine.roots.map(resolveLinks));
  return { cwd: file, outside: !roots.some((root) => contains(root, file)) };
}

async function run(command: Command, seconds: number, context: ToolContext): Promise<Outcome> {
  const { signal, room, background, progress: show } = context;
  const { Job } = await import('../workspace/exec/job');
  signal.throwIfAborted();
  const job = new Job(command, Math.min(room, MAX_OUTPUT));
  const outcome = (summary: string, advice = ''): Outcome => ({
    result: { text: `${job.read() || '[No output]'}\n[${summary}${advice}]`, summary, unsuccessful: job.failed },
  });

  const waited = await job.wait({ seconds, signal, untilQuiet: command.background, show }).catch(async (error) => {
    await job.kill();
    throw error;
  });
  if (command.background && waited !== 'stopped') {
    // Even a shell that has exited may have left a server behind.
    const advice = `. Use command_output with id "${background.add(job)}" to read more or to stop it.`;
    return outcome(job.ending ?? 'Running in the background', advice);
  }
  if (job.ending) return outcome(job.ending);
  await job.kill();
  return outcome(waited === 'stopped' ? 'Stopped by the user' : `Ended at the time limit of ${seconds} s`);
}
