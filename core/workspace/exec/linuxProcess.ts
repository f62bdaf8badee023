import { readFileSync } from 'node:fs';
import { errorCode } from '../../base/errors';

/** The process is gone, or is another user's. macOS also says EPERM when only zombies are left. */
const OUT_OF_REACH = ['ESRCH', 'ENOENT', 'EPERM', 'EACCES'];

interface LinuxProcess {
  pid: number;
  parent: number;
  /** In clock ticks since the machine started. */
  started: number;
  isZombie: boolean;
}

/** Undefined if there is no such process. */
export function linuxProcess(pid: number): LinuxProcess | undefined {
  const stat = ifInReach(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  // The fields after the program's name, which may itself hold spaces and brackets: see proc(5).
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields && { pid, parent: Number(fields[1]), started: Number(fields[19]), isZombie: fields[0] === 'Z' };
}

export function ifInReach<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!OUT_OF_REACH.includes(errorCode(error) ?? '')) throw error;
    return undefined;
  }
}
