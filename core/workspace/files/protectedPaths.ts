// Writing to these can make the editor, the shell, git or Holdfast run code or drop a guard.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

const NAMES = ['.git', '.githooks', '.husky', '.envrc', '.vscode', '.holdfast', '.holdfastignore', '.mcp.json'];
const IN_GIT = ['hooks', 'config', 'config.worktree', 'commondir', 'modules', 'worktrees'];
const HOOK_FOLDERS = ['.git/hooks', '.githooks', '.husky'];
/** The settings that `git init`, `git clone` and everyday work leave, none of which names a program. */
const HARMLESS_SETTING =
  /^(?:core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)|user\.(?:name|email)|branch\.(?:remote|merge|rebase)|remote\.(?:url|fetch)|extensions\.(?:objectformat|refstorage))$/i;

export function isProtectedName(name: string): boolean {
  // Windows drops dots and spaces at the end of a name.
  const plain = name.toLowerCase().replace(/(?<![. ])[. ]+$/, '');
  return NAMES.includes(plain) || plain.endsWith('.code-workspace');
}

/** The parts of a `.git` folder that decide what git runs. */
export function gitConfiguration(gitFolder: string): string[] {
  return IN_GIT.map((name) => join(gitFolder, name));
}

/** The protected places that a root has. Any of them may be a link, and so may each hook. */
export function protectedPlaces(root: string): string[] {
  const hookFolders = [...HOOK_FOLDERS, ...configuredHooks(root)].map((name) => resolve(root, name));
  const hooks = hookFolders
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => [folder, ...readdirSync(folder).map((name) => join(folder, name))]);
  const named = [...NAMES.map((name) => join(root, name)), ...gitConfiguration(join(root, '.git'))];
  return [...named.filter((place) => existsSync(place)), ...hooks];
}

function configuredHooks(root: string): string[] {
  const config = join(root, '.git', 'config');
  const folder =
    existsSync(config) && /^\s*hooksPath[ \t]*=[ \t]*"?([^"\s][^"\r\n]*)/im.exec(readFileSync(config, 'utf8'))?.[1];
  return folder ? [folder.trim()] : [];
}

/** Git's folder holds much that runs nothing, and so does a fresh configuration. */
export function makesProgramsRunCode(path: string, readText: () => string): boolean {
  const names = path.split(/[\\/]/);
  const inGit = names.findIndex((name) => name.toLowerCase() === '.git');
  if (inGit < 0 || inGit === names.length - 1) return names.some(isProtectedName);
  const [name = '', folder] = names
    .slice(inGit + 1)
    .map((each) => each.toLowerCase())
    .reverse();
  if (folder === 'hooks') return !name.endsWith('.sample');
  if (names.includes('refs') && names.indexOf('refs') > inGit) return false;
  return /^config(?:\.worktree)?$/.test(name) ? !isHarmlessConfig(readText()) : ['hooks', 'commondir'].includes(name);
}

/** Any line that is not plainly harmless counts against it. */
function isHarmlessConfig(text: string): boolean {
  let section = '';
  return text.split('\n').every((line) => {
    const heading = /^\[(\w+)(?: "[^"\\]*")?\]\s*$/.exec(line)?.[1];
    section = heading ?? section;
    const [, key, value = ''] = /^\s*(\w+) = ([^\\]*)$/.exec(line) ?? [];
    return (
      heading !== undefined ||
      line.trim() === '' ||
      (HARMLESS_SETTING.test(`${section}.${key}`) && !value.includes('::'))
    );
  });
}
