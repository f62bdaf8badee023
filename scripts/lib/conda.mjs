// Programs from conda-forge, each in its own environment in the per-user cache.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder, findOnPath, run } from './programs.mjs';

/**
 * Returns the folder of an environment that holds `file`, by default `bin/<program>`, and installs it on first use.
 * `spec` narrows the version or the build, as in `ollama=*=cpu*`.
 */
export function condaEnvironment(name, { program = name, file = join('bin', program), spec = name, flags = [] } = {}) {
  const prefix = join(cacheFolder, name);
  if (existsSync(join(prefix, file))) return prefix;
  const installer = findOnPath('micromamba', 'mamba', 'conda');
  if (!installer) throw new Error(`${name} comes from conda-forge, which needs micromamba, mamba or conda on PATH.`);
  console.log(`Installing ${name} from conda-forge into ${prefix}`);
  run(installer, [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...flags,
    spec,
  ]);
  return prefix;
}
