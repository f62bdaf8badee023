import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeError } from '../../base/errors';

/** A folder of one conversation's that is made on first use, and lasts until Holdfast exits. */
export class TempFolder {
  made: string | undefined;

  path(): string {
    if (this.made && existsSync(this.made)) return this.made;
    this.made = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-sandbox-')));
    return this.made;
  }

  remove(): void {
    const folder = this.made;
    this.made = undefined;
    if (!folder) return;
    // Go's cache, for one, makes its folders read-only.
    if (process.platform !== 'win32') spawnSync('/bin/chmod', ['-R', 'u+rwX', folder]);
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      console.error(`Could not remove ${folder}: ${describeError(error)}`);
    }
  }
}
