// npm runs this after `npm ci`, before `npm pack`, and in its temporary clone when installing from a git URL.
import { cpSync, existsSync, lstatSync, readdirSync, realpathSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { npm, root, run } from './lib/programs.mjs';

/**
 * For `npm install --global <git URL>`, npm prepares the clone with another global install. That fetches no
 * dependencies, and puts a link to the clone, which is then deleted, in place of the package's folder and the
 * dependencies already unpacked there. This brings the folder back, with ripgrep.
 */
function mendGlobalInstallFromGit() {
  const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: fromGit } = process.env;
  if (!fromGit || !prefix) return;
  const place = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'holdfast');
  const isLink = existsSync(place) && lstatSync(place).isSymbolicLink();
  if (!isLink || realpathSync(place) !== realpathSync(root)) return;
  unlinkSync(place);
  const scope = 'node_modules/@vscode';
  for (const name of readdirSync(join(root, scope)).filter((name) => name.startsWith('ripgrep'))) {
    cpSync(join(root, scope, name), join(place, scope, name), { recursive: true });
  }
}

if (!existsSync(join(root, 'node_modules/esbuild'))) {
  npm('ci', '--global=false', '--prefix=.', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}
run(process.execPath, ['scripts/build.mjs']);
npm('exec', '--global=false', '--', 'tsc', '--project', 'tsconfig.types.json');
// The declarations import without extensions, which only CommonJS allows.
writeFileSync(join(root, 'dist/types/package.json'), '{ "type": "commonjs" }\n');
mendGlobalInstallFromGit();
