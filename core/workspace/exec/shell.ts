// Running a command in the shell.
import { shellName } from './shellName';
import { inheritedEnvironment, type StartedProcess, startProcess } from './start';

/** After the shell exits, how long its last output may take. Background children can hold the pipes for ever. */
const LAST_OUTPUT_MS = 150;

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

/** The command does not keep this process alive. Whoever waits for it has a timer that does. */
export function startShell({ command, cwd, background }: Command, onOutput: (text: string) => void): Shell {
  const env = { ...inheritedEnvironment(), ...NOT_INTERACTIVE };
  const shell = startProcess(shellName(), shellArgs(command), { cwd, env, holdChildren: background });
  const pipes = [shell.child.stdout, shell.child.stderr];
  for (const pipe of pipes) pipe.setEncoding('utf8').on('data', onOutput).unref();
  shell.child.unref();

  const exited = waitForExit(shell).finally(() => {
    if (background) return;
    // What a finished command left running, such as a build daemon, it left on purpose.
    shell.release();
    for (const pipe of pipes) pipe.off('data', onOutput).resume();
  });

  async function kill(): Promise<void> {
    await shell.end();
    if (shell.child.exitCode !== null || shell.child.signalCode !== null) await Promise.allSettled([exited]);
  }
  return { exited, kill };
}

function shellArgs(command: string): string[] {
  if (process.platform !== 'win32') return ['-c', command];
  return ['-NoProfile', '-NonInteractive', '-Command', `[Console]::OutputEncoding = [Text.Encoding]::UTF8\n${command}`];
}

function waitForExit({ child, closed, closesWithin }: StartedProcess): Promise<number | string> {
  return new Promise((resolve, reject) => {
    closed.then(resolve, reject);
    child.once('exit', async (code, signal) => {
      await closesWithin(LAST_OUTPUT_MS);
      resolve(code ?? signal ?? 'unknown');
    });
  });
}
