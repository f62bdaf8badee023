// A command such as `chmod -R 644` shuts folders to their own owner. To see what it did there, and to take that back,
// they are opened for a moment.

import { chmodSync, lstatSync, realpathSync } from 'node:fs';
import { errorCode, ifInReach } from '../../base/errors';

/** Whether its owner lacks any of these rights. */
export function isShut(mode: number, rights = 0o700): boolean {
  return process.platform !== 'win32' && (mode & rights) !== rights;
}

export class ShutFolders {
  /** The true modes of those that are open now, outermost first. */
  readonly modes = new Map<string, number>();

  /** Does nothing unless it is a shut folder of this user's, with no link on the way to it. */
  open(folder: string): void {
    try {
      const stats = lstatSync(folder);
      const isOwn = stats.isDirectory() && stats.uid === process.getuid?.();
      if (!isOwn || !isShut(stats.mode) || realpathSync(folder) !== folder) return;
      chmodSync(folder, stats.mode | 0o700);
      this.modes.set(folder, stats.mode);
    } catch (error) {
      // Whatever needs the folder meets the same fault, and names it.
      if (!errorCode(error)) throw error;
    }
  }

  shutAgain(): void {
    for (const [folder, mode] of [...this.modes].reverse()) ifInReach(() => chmodSync(folder, mode));
  }
}
