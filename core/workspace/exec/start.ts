import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import spawnThroughCmd from 'cross-spawn';
import { holdsModelKey } from '../../models/knownKeys';
import { ProcessTree } from './processTree';
import { trustedProgram } from './programs';

const POLITE_MS = 300;

export interface StartOptions {
  cwd?: string;
  /** The whole environment. The default is `inheritedEnvironment()`. */
  env?: NodeJS.ProcessEnv;
  /** Gives it a pipe to read from. Otherwise its input is empty. */
  takesInput?: boolean;
  /** Gives it a pipe to write to, as descriptor 3. */
  reports?: boolean;
  /** What it leaves running still ends with this process, even after the program itself has closed. */
  holdChildren?: boolean;
}

export interface StartedProcess {
  child: ChildProcessByStdio<Socket | null, Socket, Socket>;
  /** The exit code or the signal's name, once all its output has come. Rejects if it could not start. */
  closed: Promise<number | string>;
  /** Whether it closes in that time. */
  closesWithin(milliseconds: number): Promise<boolean>;
  /** Asks the whole tree to end, and kills what is left once the program has closed or the time is up. */
  end(politeMs?: number): Promise<void>;
  /** Waits until it has closed, or ends it when `signal` aborts. The status is then `aborted`. */
  finish(signal: AbortSignal): Promise<number | string>;
  /** Lets what it left running outlive this process. */
  release(): void;
  sockets(): Set<string>;
}

export function inheritedEnvironment(): NodeJS.ProcessEnv {
  const { ELECTRON_RUN_AS_NODE, ...variables } = process.env;
  return Object.fromEntries(Object.entries(variables).filter(([name, value]) => !holdsModelKey(name, value)));
}

/** Until it has closed, the program and all that it starts end with this process. */
export function startProcess(program: string, args: string[], options: StartOptions = {}): StartedProcess {
  const { cwd, env = inheritedEnvironment(), takesInput, reports, holdChildren } = options;
  const mark = `HOLDFAST_COMMAND_${randomBytes(8).toString('hex')}`;
  announce(mark);
  const file = trustedProgram(program);
  const isBatchFile = process.platform === 'win32' && !/\.(?:exe|com)$/i.test(file);
  const child = (isBatchFile ? spawnThroughCmd : spawn)(file, args, {
    cwd,
    env: { ...env, [mark]: '1' },
    stdio: [takesInput ? 'pipe' : 'ignore', 'pipe', 'pipe', ...(reports ? (['pipe'] as const) : [])],
    // Its own session: one signal reaches the group, and no prompt reaches the user's terminal.
    detached: process.platform !== 'win32',
    windowsHide: true,
  }) as StartedProcess['child'];
  const tree = new ProcessTree(child, mark);
  if (child.pid !== undefined) tether(tree);

  const release = (): void => untether(tree);
  if (!holdChildren) child.once('close', release);
  const closed = new Promise<number | string>((resolve, reject) => {
    child.once('error', reject).once('close', (code, signal) => resolve(code ?? signal ?? 'unknown'));
  });

  function closesWithin(milliseconds: number): Promise<boolean> {
    return new Promise((resolve) => {
      const patience = setTimeout(resolve, milliseconds, false);
      const done = (): void => {
        clearTimeout(patience);
        resolve(true);
      };
      closed.then(done, done);
    });
  }

  async function end(politeMs = POLITE_MS): Promise<void> {
    tree.signal('SIGTERM');
    await closesWithin(politeMs);
    tree.signal('SIGKILL');
    release();
    await closesWithin(POLITE_MS);
  }

  function finish(signal: AbortSignal): Promise<number | string> {
    return new Promise((resolve, reject) => {
      const abort = (): void => resolve(end().then(() => 'aborted'));
      if (signal.aborted) abort();
      else signal.addEventListener('abort', abort);
      closed.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    });
  }

  return { child, closed, closesWithin, end, finish, release, sockets: () => tree.sockets() };
}

// Ends process trees when this process ends, however it ends.

/**
 * A process that is killed runs no exit handler, but its end of a pipe closes. So one small shell waits at the other
 * end, and then ends the trees on the last line that it read. Each is three words: its leader's id, the leader's
 * state, and its mark. The group and the mark are used as `ProcessTree` uses them.
 */
const WATCHER = `
while read -r line; do trees=$line; done
set -- $trees
while [ $# -ge 3 ]; do
  if [ "$2" = running ] || { [ "$2" = exited ] && ! kill -0 "$1"; }; then kill -s KILL -- "-$1"; fi
  for file in $(grep -l "$3" /proc/[0-9]*/environ); do
    pid=\${file#/proc/}
    pid=\${pid%/environ}
    kill -s KILL -- "-$pid"
    kill -s KILL "$pid"
  done
  shift 3
done`;

const tethered = new Set<ProcessTree>();
let watcherInput: Socket | undefined;

process.once('exit', () => {
  for (const tree of tethered) tree.signal('SIGKILL');
});

function tether(tree: ProcessTree): void {
  tethered.add(tree);
  tree.leader.once('exit', () => updateWatcher());
  updateWatcher();
}

function untether(tree: ProcessTree): void {
  if (tethered.delete(tree)) updateWatcher();
}

/** Call it before starting a process: this one may be killed before it learns the other's id. */
function announce(mark: string): void {
  startWatcher();
  updateWatcher(`none starting ${mark}`);
}

function startWatcher(): void {
  if (watcherInput || process.platform === 'win32') return;
  const watcher = spawn('/bin/sh', ['-c', WATCHER], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
    // A signal to this process's group must not reach it.
    detached: true,
  });
  const input = watcher.stdin as Socket;
  // The next process to start brings a new watcher, which is told of every tree.
  const lost = (): void => {
    if (watcherInput === input) watcherInput = undefined;
  };
  watcher.on('error', lost).on('exit', lost).unref();
  watcherInput = input.on('error', lost).unref();
}

function updateWatcher(starting = ''): void {
  const trees = [...tethered].map(({ leader, leaderRuns, mark }) =>
    [leader.pid, leaderRuns ? 'running' : 'exited', mark].join(' '),
  );
  watcherInput?.write(`${[...trees, starting].join(' ')}\n`);
}
