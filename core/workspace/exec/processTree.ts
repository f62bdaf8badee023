// Finding every process that a program started. It is synchronous, because it also runs as Holdfast exits.

import { type ChildProcess, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { ifInReach } from '../../base/errors';
import { linuxProcess } from './linuxProcess';
import { windowsProgram } from './programs';

interface Process {
  pid: number;
  parent: number;
  /** Tells a process from a later one with the same id. */
  started: number;
}

export class ProcessTree {
  /** Remembered, since the first signal makes orphans of those that ignore it. */
  private members: Process[] = [];
  private readonly started: number;

  /** `mark` is the name of an environment variable that only `leader` was given. */
  constructor(
    readonly leader: ChildProcess,
    readonly mark: string,
  ) {
    this.started = (process.platform === 'linux' && linuxProcess(Number(leader.pid))?.started) || 0;
  }

  get leaderRuns(): boolean {
    return this.leader.exitCode === null && this.leader.signalCode === null;
  }

  signal(signal: NodeJS.Signals): void {
    const { pid } = this.leader;
    if (pid === undefined) return;
    const alive = this.leaderRuns;
    if (process.platform === 'win32') {
      if (alive) spawnSync(windowsProgram('taskkill.exe'), ['/pid', `${pid}`, '/t', '/f'], { windowsHide: true });
      return;
    }
    const all = allProcesses();
    const known = all.filter((one) => (alive && one.pid === pid) || this.isMember(one) || this.isMarked(one));
    this.members = withDescendants(known, all);
    // Once the leader has exited, a process with its id is a stranger, and so is that group.
    const group = alive || !all.some((one) => one.pid === pid) ? [-pid] : [];
    for (const id of [...group, ...this.members.map((one) => one.pid)]) ifInReach(() => process.kill(id, signal));
  }

  /** The inodes of the sockets that its processes hold, on Linux. */
  sockets(): Set<string> {
    const all = allProcesses();
    const targets = withDescendants(
      all.filter(({ pid }) => pid === this.leader.pid),
      all,
    ).flatMap(({ pid }) =>
      (ifInReach(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) =>
        ifInReach(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
      ),
    );
    return new Set(targets.flatMap((target) => /^socket:\[(\d+)\]$/.exec(target ?? '')?.[1] ?? []));
  }

  private isMember({ pid, started }: Process): boolean {
    return this.members.some((member) => member.pid === pid && member.started === started);
  }

  /** A daemon has left both its group and its parent. On Linux its environment still shows where it came from. */
  private isMarked({ pid, started }: Process): boolean {
    if (process.platform !== 'linux' || started < this.started) return false;
    return ifInReach(() => readFileSync(`/proc/${pid}/environ`).includes(this.mark)) ?? false;
  }
}

function withDescendants(known: Process[], all: Process[]): Process[] {
  const found = new Set(known);
  for (const { pid } of found) for (const one of all) if (one.parent === pid) found.add(one);
  return [...found];
}

function allProcesses(): Process[] {
  if (process.platform !== 'linux') return fromPs();
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && linuxProcess(Number(name))) || []);
}

function fromPs(): Process[] {
  const columns = ['-o', 'pid=', '-o', 'ppid=', '-o', 'lstart='];
  const { stdout } = spawnSync('/bin/ps', ['-A', ...columns], { encoding: 'utf8', env: { LC_ALL: 'C' } });
  return [...(stdout ?? '').matchAll(/^ *(\d+) +(\d+) +(.+)$/gm)].map(([, pid, parent, started = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    started: Date.parse(started),
  }));
}
