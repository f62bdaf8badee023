// Reading a repository without running anything that its configuration names.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ifInReach } from '../../base/errors';
import { bytesOf, type OutputOptions } from '../exec/output';
import { inheritedEnvironment } from '../exec/start';
import { gitRoot } from '../files/paths';

/** Git for Windows knows this name too, and refuses Node's `os.devNull`. */
const NOWHERE = '/dev/null';
const SETTINGS = ['core.fsmonitor=false', `core.hooksPath=${NOWHERE}`, 'protocol.allow=never', 'core.longpaths=true'];

export interface Repository {
  top: string;
  /** Where HEAD and the index are. */
  gitFolder: string;
  /** Where the objects and refs are. In a linked worktree, that is another folder. */
  common: string;
}

/** Gives a file's text, or undefined if there is none. */
export type Reader = (file: string) => string | undefined;

export function textIfAny(file: string): string | undefined {
  return existsSync(file) && statSync(file).isFile() ? readFileSync(file, 'utf8') : undefined;
}

export function repositoryAt(folder: string): Repository | undefined {
  const top = gitRoot(folder);
  if (!top) return undefined;
  const pointer = /^gitdir: (.*)/.exec(textIfAny(join(top, '.git')) ?? '')?.[1];
  return repositoryIn(resolve(top, pointer?.trim() ?? '.git'), top);
}

export function repositoryIn(gitFolder: string, top = dirname(gitFolder)): Repository {
  return { top, gitFolder, common: resolve(gitFolder, textIfAny(join(gitFolder, 'commondir'))?.trim() ?? '') };
}

/** The commit that is checked out. Empty if there is none yet. */
export function headOf(repository: Repository | undefined, read: Reader = textIfAny): string {
  const head = (repository && read(join(repository.gitFolder, 'HEAD'))?.trim()) ?? '';
  const ref = /^ref: (.*)/.exec(head)?.[1];
  if (!ref || !repository) return head;
  return read(join(repository.common, ref))?.trim() ?? packedRef(repository.common, ref, read) ?? '';
}

/** Also empty in another user's repository, whose files may still be written. */
export function headAt(file: string): string {
  return ifInReach(() => headOf(repositoryAt(dirname(file)))) ?? '';
}

export function packedRef(common: string, ref: string, read: Reader = textIfAny): string | undefined {
  const lines = read(join(common, 'packed-refs'))?.split('\n');
  return lines?.find((line) => line.endsWith(` ${ref}`))?.split(' ')[0];
}

/** `env` names the repository. The user's git settings and variables play no part. */
export function git(args: string[], { env, ...options }: OutputOptions): Promise<Buffer> {
  const inherited = Object.entries(inheritedEnvironment()).filter(([name]) => !name.startsWith('GIT_'));
  const own = { GIT_CONFIG_GLOBAL: NOWHERE, GIT_CONFIG_NOSYSTEM: '1', GIT_OPTIONAL_LOCKS: '0', ...env };
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  const limits = { seconds: 120, megabytes: 512 };
  return bytesOf('git', [...settings, ...args], {
    ...limits,
    ...options,
    env: { ...Object.fromEntries(inherited), ...own },
  });
}

/** The fields that git prints under `-z`. */
export function fieldsOf(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}
