// `npm run windows`: the command's tests on Windows' own Node under Wine, and the PowerShell path in a real pwsh.
import { join } from 'node:path';
import { condaEnvironment } from './lib/conda.mjs';
import { cacheFolder, findOnPath, installDependencies, npm, run } from './lib/programs.mjs';

if (!findOnPath('wine')) throw new Error('This needs Wine, for example from "sudo apt install wine wine64".');
installDependencies();
npm('run', 'build');

const node = condaEnvironment('windows-node', {
  file: 'node.exe',
  spec: 'nodejs=22',
  flags: ['--platform', 'win-64', '--no-deps'],
});
const env = {
  ...process.env,
  WINEPREFIX: join(cacheFolder, 'wine'),
  WINEDEBUG: '-all',
  WINDOWS_NODE: join(node, 'node.exe'),
  PWSH: join(condaEnvironment('powershell', { program: 'pwsh' }), 'bin', 'pwsh'),
};
// Node refuses to start on the version of Windows that Wine claims by default.
run('wine', ['winecfg', '-v', 'win10'], { env });
run('npx', ['vitest', 'run', '--project', 'windows', ...process.argv.slice(2)], { env });
