// Writing to these can make the editor, the shell, git, Holdfast or another agent run code or drop a guard.

import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ifInReach } from '../../base/errors';

const NAMES = [
  ...['.git', '.githooks', '.husky', '.envrc'],
  ...['.vscode', '.devcontainer', '.idea', '.zed', '.holdfast', '.holdfastignore', '.mcp.json', '.github/hooks'],
  ...['.claude', '.codex', '.cursor', '.gemini', '.windsurf', '.continue', '.roo', '.kiro', '.clinerules/hooks'],
  ...['.opencode', 'opencode.json', 'opencode.jsonc', '.aider.conf.yml', '.github/copilot', '.cache/holdfast'],
];
/** For a quick no, since every name in the workspace is tried. */
const LAST_NAMES = new Set(NAMES.map((name) => name.slice(name.lastIndexOf('/') + 1)));
const IN_GIT = ['hooks', 'config', 'config.worktree', 'commondir', 'gitdir'];
/** Many project generators make this one, which only recommends. */
const RUNS_NOTHING = /\.vscode[\\/]extensions\.json$/;
/** These change often, and run nothing until a hook that reads them is installed. */
const READ_BY_HOOKS = ['.pre-commit-config.yaml', 'lefthook.yml', '.lefthook.yml'];
const HOOK_FOLDERS = ['.git/hooks', '.githooks', '.husky'];
/** The settings that `git init`, `git clone` and everyday work leave, none of which names a program. */
const HARMLESS_SETTING =
  /^(?:core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)|user\.(?:name|email)|branch\.(?:remote|merge|rebase)|remote\.(?:url|fetch)|extensions\.(?:objectformat|refstorage))$/i;

/** `name` is that of a file or a folder, and `parent` that of the folder which holds it. */
export function isProtectedName(name: string, parent = ''): boolean {
  const own = plain(name);
  if (!LAST_NAMES.has(own)) return own.endsWith('.code-workspace');
  return NAMES.includes(own) || NAMES.includes(`${plain(parent)}/${own}`);
}

/** Windows drops dots and spaces at the end of a name. */
function plain(name: string): string {
  return (name.endsWith('.') || name.endsWith(' ') ? name.replace(/(?<![. ])[. ]+$/, '') : name).toLowerCase();
}

/** `path` is given from a root. */
export function isProtectedPath(path: string): boolean {
  return path.split(/[\\/]/).some((name, at, names) => isProtectedName(name, names[at - 1]));
}

/** The parts of a `.git` folder that decide what git runs, with those of its submodules and linked worktrees. */
export function gitConfiguration(gitFolder: string): string[] {
  const below = (folder: string): string[] => {
    if (existsSync(join(folder, 'HEAD'))) return gitConfiguration(folder);
    const entries = entriesOf(folder);
    return entries.flatMap((entry) => (entry.isDirectory() ? below(join(folder, entry.name)) : []));
  };
  return [
    ...IN_GIT.map((name) => join(gitFolder, name)),
    ...['modules', 'worktrees'].flatMap((name) => below(join(gitFolder, name))),
  ];
}

/** The protected places that a root has. Any of them may be a link, and so may each hook. */
export function protectedPlaces(root: string): string[] {
  const hookFolders = [...HOOK_FOLDERS, ...configuredHooks(root)].map((name) => resolve(root, name));
  const hooks = hookFolders
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => [folder, ...entriesOf(folder).map(({ name }) => join(folder, name))]);
  const hasHooks = hooks.some((hook) => !hookFolders.includes(hook) && !hook.endsWith('.sample'));
  const named = [
    ...[...NAMES, ...(hasHooks ? READ_BY_HOOKS : [])].map((name) => join(root, name)),
    ...gitConfiguration(join(root, '.git')),
  ];
  return [...named.filter((place) => existsSync(place)), ...hooks];
}

/** Another user's folder, such as one that a container has made, is protected as a whole. */
function entriesOf(folder: string): Dirent[] {
  return (existsSync(folder) && ifInReach(() => readdirSync(folder, { withFileTypes: true }))) || [];
}

function configuredHooks(root: string): string[] {
  const config = join(root, '.git', 'config');
  const text = existsSync(config) && statSync(config).isFile() && ifInReach(() => readFileSync(config, 'utf8'));
  const folder = /^\s*hooksPath[ \t]*=[ \t]*"?([^"\s][^"\r\n]*)/im.exec(text || '')?.[1];
  return folder ? [folder.trim()] : [];
}

/** Git's folder holds much that runs nothing, and so does a fresh configuration. */
export function makesProgramsRunCode(path: string, readText: () => string): boolean {
  const names = path.split(/[\\/]/);
  const inGit = names.findIndex((name) => name.toLowerCase() === '.git');
  if (inGit < 0 || inGit === names.length - 1) return isProtectedPath(path) && !RUNS_NOTHING.test(path);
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
