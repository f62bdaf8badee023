// Running a command in the shell.
import type { Socket } from 'node:net';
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
  // With it, `cd` to a folder of the workspace could lead elsewhere.
  CDPATH: '',
  // Python would hold its output back, since it goes to a pipe.
  PYTHONUNBUFFERED: '1',
};

/** A lone "&" may start a job. If it is in fact quoted, the only cost is a shell that looks for jobs and finds none. */
const MAY_START_JOBS = /(?<![&|<>])&(?![&>])/;
/** Runs the command, which is $1. If that leaves jobs, the shell says so on descriptor 3 and waits for them. */
const OUTLAST_JOBS =
  'eval "shift; $1" 3>&-; status=$?; if [ -n "$(jobs -rp 2>/dev/null)" ]; then echo >&3; wait; fi; exit $status';

export interface Shell {
  /** The exit code, or the name of the signal that ended it. Rejects if the shell could not start. */
  exited: Promise<number | string>;
  /** From now on its children are listened to, and end with this process, even once the shell has exited. */
  hold(): void;
  kill(): Promise<void>;
  /** The inodes of the sockets that its processes hold, on Linux. */
  sockets(): Set<string>;
}

/** A program that runs the shell, as a sandbox does, and the whole environment to give it. */
export interface Wrapper {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Present if the command's loopback is not the user's. */
  servers?: Servers;
}

export interface Servers {
  /** The ports at which the user can now reach the command. */
  ports(ownSockets: () => Set<string>): number[];
  close(): void;
}

export interface Command {
  command: string;
  cwd: string;
  wrapper?: Wrapper;
}

interface Listener {
  output(text: string): void;
  /** The command itself is done, and only the jobs that it started with "&" go on. */
  jobsLeft(): void;
}

/** The command does not keep this process alive. Whoever waits for it has a timer that does. */
export function startShell({ command, cwd, wrapper }: Command, { output, jobsLeft }: Listener): Shell {
  const env = { ...(wrapper?.env ?? inheritedEnvironment()), ...NOT_INTERACTIVE };
  const reports = process.platform !== 'win32' && MAY_START_JOBS.test(command);
  const args = reports ? ['-c', OUTLAST_JOBS, shellName(), command] : shellArgs(command);
  const options = { cwd, env, reports, holdChildren: true };
  const shell = wrapper
    ? startProcess(wrapper.program, [...wrapper.args, shellName(), ...args], options)
    : startProcess(shellName(), args, options);
  const pipes = [shell.child.stdout, shell.child.stderr];
  for (const pipe of pipes) pipe.setEncoding('utf8').on('data', output).unref();
  (shell.child.stdio[3] as Socket | undefined)?.on('data', jobsLeft).unref();
  shell.child.unref();

  let held = false;
  const exited = waitForExit(shell).finally(() => {
    if (held) return;
    // What a finished command left running, such as a build daemon, it left on purpose.
    shell.release();
    for (const pipe of pipes) pipe.off('data', output).resume();
  });

  function hold(): void {
    held = true;
  }

  async function kill(): Promise<void> {
    await shell.end();
    if (shell.child.exitCode !== null || shell.child.signalCode !== null) await Promise.allSettled([exited]);
  }
  return { exited, hold, kill, sockets: shell.sockets };
}

export function shellArgs(command: string): string[] {
  return process.platform === 'win32' ? powershellArgs(command) : ['-c', command];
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

/** Left to itself, PowerShell writes in the console's code page and turns every failure into exit code 1. */
const BEFORE =
  "[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new(); $ProgressPreference = 'Ignore'";

/** After `2>&1`, PowerShell 5.1 takes any text on stderr for a failure, even if the program exited with 0. */
const AFTER = `if (-not $?) {
  if ($LASTEXITCODE) { exit $LASTEXITCODE }
  if ($LASTEXITCODE -eq 0 -and $Error.Count -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { exit 0 }
  exit 1
}`;

export function powershellArgs(command: string): string[] {
  // Stock Windows refuses to run scripts, and npm and npx are scripts there. This holds for the one process only.
  const options = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass'];
  return [...options, '-Command', [BEFORE, command, AFTER].join('\n')];
}
