// The processes under one that we started. They are found by parentage, so nobody else's editor is ever hit.
import { execFileSync } from 'node:child_process';

function allProcesses() {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  return [...table.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

export function descendantsOf(pid, processes = allProcesses()) {
  return processes
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendantsOf(child.pid, processes)]);
}

export function killTree(pid) {
  for (const each of [pid, ...descendantsOf(pid).map((child) => child.pid)]) {
    try {
      process.kill(each, 'SIGKILL');
    } catch (error) {
      const alreadyGone = error.code === 'ESRCH';
      if (!alreadyGone) throw error;
    }
  }
}
