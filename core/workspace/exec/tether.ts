// Ends process trees when this process ends, however it ends.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { ProcessTree } from './processTree';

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

export function tether(tree: ProcessTree): void {
  tethered.add(tree);
  tree.leader.once('exit', () => updateWatcher());
  updateWatcher();
}

export function untether(tree: ProcessTree): void {
  if (tethered.delete(tree)) updateWatcher();
}

/** Call it before starting a process: this one may be killed before it learns the other's id. */
export function announce(mark: string): void {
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
