/** Left to itself, PowerShell writes in the console's code page and turns every failure into exit code 1. */
const BEFORE =
  "[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new(); $ProgressPreference = 'Ignore'";
const AFTER = 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }';

export function powershellArgs(command: string): string[] {
  // Stock Windows refuses to run scripts, and npm and npx are scripts there. This holds for the one process only.
  const options = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass'];
  return [...options, '-Command', [BEFORE, command, AFTER].join('\n')];
}
