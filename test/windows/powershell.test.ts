// The arguments that commands get on Windows, in a real PowerShell 7 for Linux.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { powershellArgs } from '../../core/workspace/exec/shell';

test.for([
  ['echo "é 弾道"; echo \'a "b" $c\'', 'é 弾道\na "b" $c\n', 0],
  ['echo a && echo b # a remark', 'a\nb\n', 0],
  ['node -e "process.exit(7)"', '', 7],
  ['node -e "process.exit(7)"; echo recovered', 'recovered\n', 0],
  ['Get-Item missing', '', 1],
  // What version 5.1 makes of `git push 2>&1`, which version 7 no longer does by itself.
  ['node -e 0; Write-Error pushed -ErrorId NativeCommandError', '', 0],
  ['node -e "process.exit(7)"; Write-Error refused -ErrorId NativeCommandError', '', 7],
  ['node -e 0; Write-Error pushed -ErrorId NativeCommandError; Get-Item missing', '', 1],
  ['exit 3', '', 3],
  ['Read-Host', '', 1],
  ['if (', '', 1],
])('%j prints %j and exits with %i', ([command, stdout, status]) => {
  const env = {
    ...process.env,
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
  };
  expect(spawnSync(process.env.PWSH, powershellArgs(command), { encoding: 'utf8', env })).toMatchObject({
    stdout,
    status,
  });
});
