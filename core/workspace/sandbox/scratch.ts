import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

let current: string | undefined;

/**
 * The sandbox's temporary folder. It lasts as long as this process, so one command can leave a file for the next.
 * Long output of any command is saved here too.
 */
export function scratchFolder(): string {
  if (current && existsSync(current)) return current;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'holdfast-sandbox-')));
  process.once('exit', () => {
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      console.error(`Could not remove ${folder}: ${error}`);
    }
  });
  current = folder;
  return folder;
}
