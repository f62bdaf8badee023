import { readFileSync } from 'node:fs';
import { ifInReach } from '../../base/errors';

interface LinuxProcess {
  pid: number;
  parent: number;
  /** In clock ticks since the machine started. */
  started: number;
  isZombie: boolean;
}

/** Undefined if there is no such process. */
export function linuxProcess(pid: number): LinuxProcess | undefined {
  const stat = ifInReach(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  // The fields after the program's name, which may itself hold spaces and brackets: see proc(5).
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields && { pid, parent: Number(fields[1]), started: Number(fields[19]), isZombie: fields[0] === 'Z' };
}
