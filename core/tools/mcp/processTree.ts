// Ending a server with its children. It is often a wrapper such as npx, and the SDK signals only that.
import { spawnSync } from 'node:child_process';
import { errorCode } from '../../base/errors';

/** Where there is no `ps`, only the process itself. On Windows, `taskkill` finds the rest. */
export function processTree(root: number): number[] {
  if (process.platform === 'win32') return [root];
  const table = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' }).stdout ?? '';
  const rows = [...table.matchAll(/(\d+) +(\d+)/g)];
  const tree = new Set([root]);
  for (const pid of tree) for (const [, child, parent] of rows) if (Number(parent) === pid) tree.add(Number(child));
  return [...tree];
}

export function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
      else process.kill(pid, signal);
    } catch (error) {
      // It is gone already, or has become another user's.
      if (!['ESRCH', 'EPERM'].includes(errorCode(error) ?? '')) throw error;
    }
  }
}
