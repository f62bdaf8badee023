import { existsSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { errorCode } from '../../base/errors';

export interface Workspace {
  roots: string[];
  /** Holdfast's data folder. */
  home: string;
  sandbox?: { tempFolder: { made?: string } };
}

const CANNOT_EXIST = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'];

/** Where those of `places` that exist really are. */
export async function realPlaces(places: string[]): Promise<string[]> {
  return [...new Set(await Promise.all(places.filter((place) => existsSync(place)).map(resolveLinks)))];
}

/** The real place of a path, of which the end may not exist yet or be a dangling link. */
export async function resolveLinks(path: string): Promise<string> {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!CANNOT_EXIST.includes(errorCode(error) ?? '') || dirname(path) === path) throw error;
  }
  const folder = await resolveLinks(dirname(path));
  const place = join(folder, basename(path));
  const link = linkAt(place);
  return link === undefined ? place : resolveLinks(isAbsolute(link) ? link : `${folder}${sep}${link}`);
}

function linkAt(place: string): string | undefined {
  try {
    return readlinkSync(place);
  } catch {
    // It fails exactly when the place is no link.
    return undefined;
  }
}

export function contains(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest !== '..' && !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
}

/**
 * Paths are relative to the first root. A path into another root starts with that root's name, and a path into the
 * first root may start with its name too.
 */
export function absolutePath([first, ...others]: string[], path: string): string {
  if (isAbsolute(path)) return resolve(path);
  if (/^~[/\\]/.test(path)) return join(homedir(), path.slice(1));
  if (first === undefined) throw new Error('no folder is open. Open a folder, or use an absolute path');
  const [head = ''] = path.split(/[/\\]/);
  if (existsSync(join(first, head))) return resolve(first, path);
  const named = others.find((root) => basename(root) === head);
  if (named) return resolve(dirname(named), path);
  const belowFirst = resolve(dirname(first), path);
  // A new file in a new folder of that name is also possible: many packages are named after their project.
  const isKnownPlace = existsSync(belowFirst) || (dirname(belowFirst) !== first && existsSync(dirname(belowFirst)));
  return basename(first) === head && (others.length > 0 || isKnownPlace) ? belowFirst : resolve(first, path);
}

/** The shortest spelling of `file` that `absolutePath` reads back as the same file. */
export function shownPath(roots: string[], file: string): string {
  const root = roots.find((folder) => contains(folder, file));
  if (root === undefined) return file;
  const short = slashed(root === roots[0] ? root : dirname(root), file) || '.';
  return absolutePath(roots, short) === file ? short : file;
}

export function slashed(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, '/');
}

export function isNotebook(file: string): boolean {
  return file.toLowerCase().endsWith('.ipynb');
}

/** Without those that lie inside another. */
export function outermost(roots: string[]): string[] {
  return [...new Set(roots)].filter((root) => !roots.some((other) => other !== root && contains(other, root)));
}

/** The top folder of the repository that `folder` is in. In a worktree or submodule, `.git` is a file. */
export function gitRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitRoot(dirname(folder));
}
