// A command such as `chmod -R 644` shuts folders to their own owner. To see what it did there, and to take that back,
// they are opened for a moment.

import { chmodSync, lstatSync } from 'node:fs';
import { ifInReach } from '../../base/errors';

export function isShut(mode: number): boolean {
  return process.platform !== 'win32' && (mode & 0o500) !== 0o500;
}

export class ShutFolders {
  /** The true modes of those that are open now, outermost first. */
  readonly modes = new Map<string, number>();

  /** Does nothing unless it is a shut folder of this user's. */
  open(folder: string): void {
    const stats = ifInReach(() => lstatSync(folder));
    if (!stats?.isDirectory() || !isShut(stats.mode) || stats.uid !== process.getuid?.()) return;
    chmodSync(folder, stats.mode | 0o700);
    this.modes.set(folder, stats.mode);
  }

  shutAgain(): void {
    for (const [folder, mode] of [...this.modes].reverse()) ifInReach(() => chmodSync(folder, mode));
  }
}
