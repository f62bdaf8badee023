import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod/mini';
import { attempting } from '../errors';
import { actions } from '../session/slice';
import { HeadAndTail } from './headAndTail';
import { defineTool, type Outcome, type ToolContext } from './tool';

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 3_600;
const MAX_OUTPUT = 30_000;
const SHOW_EVERY_MS = 100;

export const runCommand = defineTool({
  name: 'run_command',
  effect: 'change',
  description: `Run a shell command in the workspace root, with no input. The default time limit is ${DEFAULT_SECONDS} seconds.`,
  schema: z.object({
    command: z.string().check(z.minLength(1)),
    timeout_seconds: z.optional(z.number().check(z.positive())),
  }),
  plan: async ({ command, timeout_seconds = DEFAULT_SECONDS }, context) => ({
    approval: { cautions: [], waivedBy: 'all' },
    run: () => attempting('run the command', () => run(command, Math.min(timeout_seconds, MAX_SECONDS), context)),
  }),
});

async function run(
  command: string,
  seconds: number,
  { host, store, signal, callId, room }: ToolContext,
): Promise<Outcome> {
  const [cwd] = host.roots;
  if (!cwd) throw new Error('no folder is open');
  const { startCommand } = await import('./shell');
  signal.throwIfAborted();

  const output = new HeadAndTail(Math.min(room, MAX_OUTPUT));
  let unshown = '';
  const shell = startCommand(command, cwd, (text) => {
    output.add(text);
    unshown = (unshown + text).slice(-MAX_OUTPUT);
  });
  const showing = setInterval(() => {
    if (unshown) store.dispatch(actions.toolPrinted({ id: callId, text: stripVTControlCharacters(unshown) }));
    unshown = '';
  }, SHOW_EVERY_MS);

  const { promise: interrupted, dispose } = interruption(signal, seconds);
  try {
    const exited = shell.exited.then((status) => ({
      summary: typeof status === 'number' ? `Exit code ${status}` : `Ended by ${status}`,
    }));
    const ending = await Promise.race([exited, interrupted]);
    if ('kill' in ending) await shell.kill();
    const printed = stripVTControlCharacters(output.toString()).trimEnd() || '[No output]';
    return { result: { text: `${printed}\n[${ending.summary}]`, summary: ending.summary } };
  } finally {
    clearInterval(showing);
    dispose();
  }
}

function interruption(
  signal: AbortSignal,
  seconds: number,
): { promise: Promise<{ summary: string; kill: true }>; dispose(): void } {
  const done = new AbortController();
  const promise = new Promise<{ summary: string; kill: true }>((resolve) => {
    const timer = setTimeout(
      () => resolve({ summary: `Ended at the time limit of ${seconds} s`, kill: true }),
      seconds * 1_000,
    );
    signal.addEventListener('abort', () => resolve({ summary: 'Stopped by the user', kill: true }), {
      signal: done.signal,
    });
    done.signal.addEventListener('abort', () => clearTimeout(timer));
  });
  return { promise, dispose: () => done.abort() };
}
