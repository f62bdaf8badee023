// Starting a shell command and ending all of it.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../errors';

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
};

export interface Running {
  /** The exit code, or the name of the signal that ended it. Rejects if the shell could not start. */
  exited: Promise<number | string>;
  kill(): Promise<void>;
}

const running = new Set<ChildProcess>();
process.once('exit', () => {
  for (const child of running) signalTree(child, 'SIGKILL');
});

export function shellName(): string {
  if (process.platform === 'win32') return 'powershell.exe';
  return ['/bin/bash', '/usr/bin/bash'].find((shell) => existsSync(shell)) ?? '/bin/sh';
}

export function startCommand(command: string, cwd: string, onOutput: (text: string) => void): Running {
  const inherited = Object.entries(process.env).filter(([name]) => !WITHHELD.test(name));
  const windows = process.platform === 'win32';
  const child = spawn(shellName(), windows ? ['-NoProfile', '-NonInteractive', '-Command', command] : ['-c', command], {
    cwd,
    env: { ...Object.fromEntries(inherited), ...NOT_INTERACTIVE },
    stdio: ['ignore', 'pipe', 'pipe'],
    // Its own process group, so that one signal reaches all its children.
    detached: !windows,
    windowsHide: true,
  });
  for (const pipe of [child.stdout, child.stderr]) pipe?.setEncoding('utf8').on('data', onOutput);
  running.add(child);
  const exited = waitForExit(child).finally(() => running.delete(child));

  async function kill(): Promise<void> {
    signalTree(child, 'SIGTERM');
    await Promise.race([exited, sleep(POLITE_MS)]);
    signalTree(child, 'SIGKILL');
  }
  return { exited, kill };
}

function waitForExit(child: ChildProcess): Promise<number | string> {
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('exit', (code, signal) => {
      const finish = (): void => {
        clearTimeout(patience);
        for (const pipe of [child.stdout, child.stderr]) (pipe as Socket).removeAllListeners('data').resume().unref();
        resolve(code ?? signal ?? 'unknown');
      };
      const patience = setTimeout(finish, LAST_OUTPUT_MS);
      child.once('close', finish);
    });
  });
}

function signalTree({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  try {
    if (process.platform === 'win32') spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    else process.kill(-pid, signal);
  } catch (error) {
    // The group is gone already; macOS says EPERM when only zombies are left.
    if (!['ESRCH', 'EPERM'].includes(errorCode(error) ?? '')) throw error;
  }
}
