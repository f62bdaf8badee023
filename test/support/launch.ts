// Starts Node for a test: this one, or under `npm run windows` the one for Windows.
import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';

const { WINDOWS_NODE, WINEPREFIX } = process.env;

export const UNDER_WINE = WINDOWS_NODE !== undefined;

export function launch({ args, cwd, env, input }) {
  const child = spawn(process.execPath, args, { cwd, env });
  child.stdin.end(input);
  let output = '';
  for (const pipe of [child.stdout, child.stderr]) {
    pipe.setEncoding('utf8').on('data', (chunk) => {
      output += chunk;
    });
  }
  return { child, printed: () => output };
}

/** Under Wine, Node can use files for its standard streams, but not pipes. */
export function launchUnderWine({ args, cwd, env, input = '' }) {
  const folder = fs.mkdtempSync(join(cwd, '..', 'streams-'));
  const [inputFile, outputFile] = [join(folder, 'in'), join(folder, 'out')];
  fs.writeFileSync(inputFile, input);
  const [reading, writing] = [fs.openSync(inputFile, 'r'), fs.openSync(outputFile, 'a')];
  const child = spawn('wine', [WINDOWS_NODE, ...args], {
    cwd,
    env: { ...env, WINEPREFIX, WINEDEBUG: '-all', LANG: 'C.UTF-8' },
    stdio: [reading, writing, writing],
  });
  for (const descriptor of [reading, writing]) fs.closeSync(descriptor);
  return { child, printed: () => fs.readFileSync(outputFile, 'utf8') };
}
