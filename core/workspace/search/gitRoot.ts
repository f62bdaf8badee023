import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top folder of the repository that `folder` is in. In a worktree or submodule, `.git` is a file. */
export function gitRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitRoot(dirname(folder));
}
