import { existsSync } from 'node:fs';

/** Models write bash best, so it is used wherever it exists, whatever the user's login shell is. */
export function shellName(): string {
  if (process.platform === 'win32') return 'powershell.exe';
  return ['/bin/bash', '/usr/bin/bash'].find((shell) => existsSync(shell)) ?? '/bin/sh';
}
