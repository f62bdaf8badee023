import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { findOnPath, windowsProgram } from './programs';

/**
 * The shell's whole path, since Windows looks for a bare name in the working folder first. Models write bash best, so
 * it is used wherever it exists, whatever the user's login shell is.
 */
export function shellName(): string {
  if (process.platform !== 'win32')
    return ['/bin/bash', '/usr/bin/bash'].find((shell) => existsSync(shell)) ?? '/bin/sh';
  return findOnPath('pwsh') ?? windowsProgram('WindowsPowerShell\\v1.0\\powershell.exe');
}

/** For the system prompt. */
export function describeShell(): string {
  const shell = shellName();
  if (/pwsh(?:\.exe)?$/i.test(shell)) return 'PowerShell 7';
  return /powershell\.exe$/i.test(shell)
    ? 'Windows PowerShell 5.1, which has no && or ||; use ; and if ($?)'
    : basename(shell);
}
