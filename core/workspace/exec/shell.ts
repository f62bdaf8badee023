// Starting a shell command and ending all of it.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { ProcessTree } from './processTree';
import { shellName } from './shellName';

/** After the shell exits, how long its last output may take. Background children can hold the pipes for ever. */
const LAST_OUTPUT_MS = 150;
const POLITE_MS = 300;

const WITHHELD = /^(?:ELECTRON_RUN_AS_NODE|HOLDFAST_API_KEY)$/;
const NOT_INTERACTIVE = {
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
  GIT_EDITOR: 'true',
  TERM: 'dumb',
  NO_COLOR: '1',
  // Python would hold its output back, since it goes to a pipe.
  PYTHONUNBUFFERED: '1',
};

/** A process that is killed runs no exit handler, but its end of a pipe closes. That ends the command's group. */
const TETHER = '( (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & ); exec "$@" 3<&-';

export interface Shell {
  /** The exit code, or the name of the signal that ended it. Rejects if the shell could not start. */
  exited: Promise<number | string>;
  kill(): Promise<void>;
}

export interface Command {
  command: string;
  cwd: string;
  /** Its children are listened to, and ended with this process, even after the shell itself has exited. */
  background?: boolean;
}

const endedOnExit = new Set<ProcessTree>();
process.once('exit', () => {
  for (const tree of endedOnExit) tree.signal('SIGKILL');
});

/** The command does not keep this process alive. Whoever waits for it has a timer that does. */
export function startShell({ command, cwd, background }: Command, onOutput: (text: string) => void): Shell {
  const inherited = Object.entries(process.env).filter(([name]) => !WITHHELD.test(name));
  const mark = `HOLDFAST_COMMAND_${randomBytes(8).toString('hex')}`;
  const tethered = background && process.platform !== 'win32';
  const args = shellArgs(command);
  const child = spawn(shellName(), tethered ? ['-c', TETHER, 'holdfast', shellName(), ...args] : args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...NOT_INTERACTIVE, [mark]: '1' },
    stdio: ['ignore', 'pipe', 'pipe', tethered ? 'pipe' : 'ignore'],
    // Its own session: one signal reaches the group, and no prompt reaches the user's terminal.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  const pipes = [child.stdout, child.stderr] as Socket[];
  for (const pipe of pipes) pipe.setEncoding('utf8').on('data', onOutput).unref();
  (child.stdio[3] as Socket | null)?.unref();
  child.unref();

  const tree = new ProcessTree(child, mark);
  endedOnExit.add(tree);
  const exited = waitForExit(child).finally(() => {
    if (background) return;
    endedOnExit.delete(tree);
    for (const pipe of pipes) pipe.off('data', onOutput).resume();
  });

  async function kill(): Promise<void> {
    tree.signal('SIGTERM');
    await Promise.race([exited, sleep(POLITE_MS)]);
    tree.signal('SIGKILL');
    endedOnExit.delete(tree);
    await Promise.race([exited, sleep(POLITE_MS)]);
  }
  return { exited, kill };
}

function shellArgs(command: string): string[] {
  if (process.platform !== 'win32') return ['-c', command];
  return ['-NoProfile', '-NonInteractive', '-Command', `[Console]::OutputEncoding = [Text.Encoding]::UTF8\n${command}`];
}

function waitForExit(child: ChildProcess): Promise<number | string> {
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('exit', (code, signal) => {
      const finish = (): void => {
        clearTimeout(patience);
        resolve(code ?? signal ?? 'unknown');
      };
      const patience = setTimeout(finish, LAST_OUTPUT_MS);
      child.once('close', finish);
    });
  });
}
