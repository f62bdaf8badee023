// Runs ripgrep over a folder or the whole workspace, and lets through only the files that the model may see.
import { stat } from 'node:fs/promises';
import { basename, sep } from 'node:path';
import { ignoreRules } from '../files/ignoreRules';
import { locateAllowed, secretsOf } from '../files/locate';
import { contains, resolveLinks, shownPath, slashed } from '../files/paths';
import type { Machine } from '../host';
import { gitRoot } from './gitRoot';
import { globMatcher } from './glob';
import { findRipgrep, type RunEnd, runRipgrep } from './ripgrep';

/** A name with a line break in it could pass for another file in the output. */
const WALK = ['--hidden', '--sort=path', '--glob=!.git', '--glob=!*\n*'];

export interface Reach {
  /** A folder or a file. Without it, every root. */
  path?: string;
  glob?: string;
}

/**
 * Each line that `args` make ripgrep print is a file's name, and perhaps a NUL and more.
 * `take` gets the shown path and that rest, and returns false when it has enough. It is also told whether the
 * file is secret. A secret file that was itself asked for does not count as one.
 */
export async function searchLines(
  machine: Machine,
  { path, glob }: Reach,
  args: string[],
  signal: AbortSignal,
  take: (path: string, rest: string, isSecret: boolean) => boolean,
): Promise<RunEnd> {
  const roots = [...new Set(await Promise.all(machine.roots.map(resolveLinks)))];
  const places = await placesToScan(machine, roots, path);
  const [program, isIgnored, isSecret, fitsGlob] = await Promise.all([
    findRipgrep(machine.editor?.root),
    ignoredIn(roots),
    secretsOf(machine.home, roots),
    globMatcher(glob),
  ]);

  let end: RunEnd = 'whole';
  for (const place of places) {
    const askedForSecrets = isSecret(place);
    // Inside a repository, that flag would also apply the .gitignore files above it.
    const gitignore = gitRoot(place) ? [] : ['--no-require-git'];
    const ended = await runRipgrep(program, [...WALK, ...gitignore, ...args, '--', place], signal, (line) => {
      const [file = '', ...rest] = line.split('\0');
      if (!file.startsWith(place) || isIgnored(file)) return true;
      const shown = shownPath(roots, file);
      if (!fitsGlob([shown, slashed(place, file) || basename(file)])) return true;
      return take(shown, rest.join(''), !askedForSecrets && isSecret(file));
    });
    if (ended === 'cut') return ended;
    if (ended === 'unreadable') end = ended;
  }
  return end;
}

async function placesToScan(machine: Machine, roots: string[], path: string | undefined): Promise<string[]> {
  if (!path) {
    if (roots.length === 0) throw new Error('no folder is open. Open a folder, or give an absolute path');
    return roots.filter((root) => !roots.some((other) => other !== root && contains(other, root)));
  }
  const { file } = await locateAllowed(machine, path);
  if (basename(file) === '.git' || file.includes(`${sep}.git${sep}`)) throw new Error('.git is left out');
  const stats = await stat(file);
  if (!stats.isFile() && !stats.isDirectory()) throw new Error('it is neither a folder nor a regular file');
  // A rule for folders, such as "secret/", fits only a path that is known to be one.
  if ((await ignoredIn(roots))(file, stats.isDirectory())) throw new Error('it is listed in .holdfastignore');
  return [file];
}

/** ripgrep follows no links below the place it is given, so the names that it prints are real places. */
async function ignoredIn(roots: string[]): Promise<(file: string, isFolder?: boolean) => boolean> {
  const rules = await Promise.all(roots.map(async (root) => ({ root, lists: await ignoreRules(root) })));
  return (file, isFolder) =>
    rules.some(
      ({ root, lists }) => file !== root && contains(root, file) && lists(slashed(root, file) + (isFolder ? '/' : '')),
    );
}
