// Finding and running programs. A fresh clone loads this before `npm ci`, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Downloaded programs live outside the checkout, so that every clone shares them. */
export const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'holdfast-dev');

export const isRoot = process.getuid?.() === 0;
const isWindows = process.platform === 'win32';

/** The full path of the first of `names` that is on PATH. */
export function findOnPath(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = isWindows ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))))
    .find((path) => existsSync(path) && statSync(path).isFile());
}

/** Runs a program in the checkout, showing its output. Throws unless it succeeds. */
export function run(program, args, options = {}) {
  const { error, status, signal } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (status === 0) return;
  throw new Error(`\`${[program, ...args].join(' ')}\` failed (${error?.message ?? signal ?? `exit ${status}`}).`);
}

// On Windows npm is a batch file, which only a shell can start.
export const npm = (...args) => run('npm', args, { shell: isWindows });

/** Runs `npm ci` when node_modules is missing or older than the lock file. */
export function installDependencies() {
  const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json')) return;
  npm('ci', '--include=dev', '--no-audit', '--no-fund');
}

/** Turns a way of getting something into `{ found }`, or `{ missing }` with the reason. */
export async function attempt(get) {
  try {
    return { found: await get() };
  } catch (error) {
    // @vscode/test-electron throws bare strings.
    return { missing: error instanceof Error ? error.message : String(error) };
  }
}
