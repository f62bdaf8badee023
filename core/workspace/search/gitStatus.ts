import { join } from 'node:path';
import { outputOf } from '../exec/output';
import { inheritedEnvironment } from '../exec/start';
import { gitRoot, slashed } from '../files/paths';

/** The user is waiting for a reply, and can do without this. */
const PATIENCE_SECONDS = 2;
const BRANCH = /^## (?:No commits yet on )?(.*?)(?:\.\.\..*)?$/;

/** The branch, and the changed paths from `root`. Nobody asked for it, so it writes nothing and runs no helper. */
export async function gitStatus(root: string, signal: AbortSignal): Promise<{ branch: string; changed: string[] }> {
  const git = async (words: string[], env?: NodeJS.ProcessEnv): Promise<string[]> => {
    const printed = await outputOf('git', words, { cwd: root, env, signal, seconds: PATIENCE_SECONDS });
    return printed.split('\0').filter(Boolean);
  };
  const keys = await git(['config', '--list', '--name-only', '-z']);
  const helpers = ['core.fsmonitor', ...keys.filter((key) => key.startsWith('filter.'))];
  const status = ['status', '--porcelain', '-z', '--branch', '--no-renames', '--ignore-submodules', '--', '.'];
  const [head = '', ...lines] = await git(['--no-optional-locks', ...status], withBlankSettings(helpers));
  const top = gitRoot(root) ?? root;
  const fromRoot = (path: string): string => (slashed(root, join(top, path)) || '.') + (path.endsWith('/') ? '/' : '');
  return { branch: BRANCH.exec(head)?.[1] ?? 'unknown', changed: lines.map((line) => fromRoot(line.slice(3))) };
}

/** Unlike `git -c`, these variables take a key that holds "=". */
function withBlankSettings(keys: string[]): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...inheritedEnvironment(), GIT_CONFIG_COUNT: String(keys.length) };
  for (const [index, key] of keys.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = '';
  }
  return env;
}
