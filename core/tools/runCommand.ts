import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { attempting } from '../base/errors';
import type { ToolResult } from '../session/types';
import { byDriveLetter } from '../workspace/exec/mappedDrives';
import { leadingCd } from '../workspace/exec/parse';
import type { Command, Wrapper } from '../workspace/exec/shell';
import { locate, locateAllowed } from '../workspace/files/locate';
import { contains, realPlaces, resolveLinks } from '../workspace/files/paths';
import type { Machine } from '../workspace/host';
import { throwIfAddsMask } from '../workspace/secrets/masking';
import { outputFilter, throwIfPrintsIgnored } from '../workspace/secrets/output';
import { defineTool, type ToolContext } from './tool';

const DEFAULT_SECONDS = 120;
const START_UP_SECONDS = 10;
/** How long to watch the jobs that a command has left, for a first word or an early failure. */
const JOBS_SECONDS = 3;
const MAX_SECONDS = 3_600;
const MAX_OUTPUT = 30_000;
/** Waiting a little for news keeps a polling model from spinning through its steps. */
const WAIT_SECONDS = 3;

interface Patience {
  seconds: number;
  background?: boolean;
}

export const runCommand = defineTool({
  name: 'run_command',
  traits: { kind: 'command', title: 'Run', titleWith: { cwd: 'Run in' }, subject: 'cwd' },
  description:
    'Run a command in a fresh shell, with no input, in the workspace root or in cwd. A cd or an export does not last. ' +
    `The default time limit is ${DEFAULT_SECONDS} seconds. ` +
    'Set background to leave a server or watcher running.',
  schema: () =>
    z.object({
      command: z.string().check(z.minLength(1)),
      timeout_seconds: z.optional(z.number().check(z.positive())),
      cwd: z.optional(z.string()),
      background: z.optional(z.boolean()),
      unsandboxed: z.optional(z.boolean()),
    }),
  async plan({ command, timeout_seconds, cwd: path, background, unsandboxed }, context) {
    const { cwd, outside } = await attempting(`run a command in ${path || 'the workspace'}`, () =>
      workingFolder(context.machine, path || '.'),
    );
    throwIfPrintsIgnored(await realPlaces(context.machine.roots), cwd, command);
    if (/>|\b(?:tee|sed)\b/.test(command)) throwIfAddsMask('', command);
    const seconds = Math.min(timeout_seconds ?? (background ? START_UP_SECONDS : DEFAULT_SECONDS), MAX_SECONDS);
    const cautions = outside ? [`It runs in ${cwd}, outside the workspace.`] : [];
    const start = (wrapper?: Wrapper): Promise<ToolResult> =>
      runJob({ command, cwd, wrapper }, { seconds, background }, context);
    return {
      effects: [
        { kind: 'command', command: await afterHarmlessCd(context.machine, cwd, command), cautions, unsandboxed },
      ],
      run: ({ sandbox } = {}) =>
        attempting('run the command', async () => ({
          result: await (sandbox ? (await import('./inSandbox')).inSandbox(sandbox, cwd, context, start) : start()),
        })),
    };
  },
});

/** Going to a folder of the workspace first is the same as giving it as `cwd`, so allow rules look past it. */
async function afterHarmlessCd(machine: Machine, cwd: string, command: string): Promise<string> {
  const { folder, rest } = leadingCd(command) ?? {};
  if (folder === undefined || rest === undefined) return command;
  const { file, caution, ignored } = await locate(machine, resolve(cwd, folder));
  return caution || ignored || !existsSync(file) ? command : rest;
}

async function workingFolder(machine: Machine, path: string): Promise<{ cwd: string; outside: boolean }> {
  const { file } = await locateAllowed(machine, path);
  if (!(await stat(file)).isDirectory()) throw new Error('it is not a folder');
  const roots = await Promise.all(machine.roots.map(resolveLinks));
  return { cwd: await byDriveLetter(file), outside: !roots.some((root) => contains(root, file)) };
}

async function runJob(command: Command, { seconds, background }: Patience, context: ToolContext): Promise<ToolResult> {
  const { machine, sandbox, hosts, signal, maxChars, background: commands, progress: show } = context;
  const { Job } = await import('../workspace/exec/job');
  const filter = outputFilter(await realPlaces(machine.roots), command.cwd, sandbox.secrets);
  signal.throwIfAborted();
  const job = new Job(command, Math.min(maxChars, MAX_OUTPUT), sandbox.tempFolder, filter);
  // Even a shell that has exited may have left a server behind.
  if (background) job.hold();
  const result = (summary: string, told = summary): ToolResult => {
    const output = job.read();
    return {
      text: `${output || '[No output]'}\n[${told}]`,
      summary,
      unsuccessful: job.failed,
      command: job.details(output),
    };
  };

  commands.foreground = job;
  try {
    const first = await job.wait({ seconds, signal, untilQuiet: background, show, isHeldUp: () => hosts.isAsking });
    const last =
      first === 'jobsLeft' ? await job.wait({ seconds: JOBS_SECONDS, signal, untilQuiet: true, show }) : first;
    const goesOn = background || (!job.ending && (first === 'jobsLeft' || first === 'detached'));
    if (goesOn && last !== 'stopped') {
      const id = commands.add(job);
      const state =
        job.ending ?? `${last === 'detached' ? 'The user stopped waiting for it. ' : ''}Running in the background`;
      const told = `${state}. Use command_output with id "${id}" to read more or to stop it.`;
      return { ...result(job.ending ?? 'Sent to the background', told), backgroundId: id };
    }
    if (job.ending && last !== 'stopped') return result(job.ending);
    await job.kill();
    return result(last === 'stopped' ? 'Stopped by the user' : `Ended at the time limit of ${seconds} s`);
  } catch (error) {
    await job.kill();
    throw error;
  } finally {
    commands.foreground = undefined;
  }
}

export const commandOutput = defineTool({
  name: 'command_output',
  // It can end only what the agent itself started, which plan mode need not prevent.
  traits: { kind: 'read', title: 'Output of command', titleWith: { stop: 'End command' }, subject: 'id', waits: true },
  description: 'Read the new output of a background command. wait_seconds waits for its end. Set stop to end it.',
  schema: () =>
    z.object({
      id: z.string(),
      wait_seconds: z.optional(z.number().check(z.minimum(0))),
      stop: z.optional(z.boolean()),
    }),
  async plan({ id, wait_seconds: seconds, stop }, { signal, background, progress }) {
    const job = background.get(id);
    return {
      effects: [],
      async run() {
        if (stop) await job.kill();
        else
          await job.wait({
            seconds: Math.min(seconds ?? WAIT_SECONDS, MAX_SECONDS),
            signal,
            untilQuiet: !seconds,
            show: progress,
          });
        const output = job.read();
        return {
          result: {
            text: `${output || '[No new output]'}\n[${job.ending ?? 'Still running'}]`,
            // The card stays long after the command has ended.
            summary: job.ending ?? 'It had not ended yet',
            command: job.details(output),
            unsuccessful: job.failed && !stop,
          },
        };
      },
    };
  },
});
