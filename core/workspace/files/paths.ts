import { existsSync } from 'node:fs';
import { readlink, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { errorCode } from '../../base/errors';
import { ignoreRules } from './ignoreRules';
import { isProtectedName, protectedPlaces } from './protectedPlaces';
import { credentialPlaces, isSecretName, ownSkillsFolder } from './secrets';

export interface Workspace {
  roots: string[];
  /** Holdfast's data folder. */
  home: string;
}

export interface Target {
  /** Absolute, with links resolved. */
  file: string;
  /** As shown to the user and the model. */
  path: string;
  /** Why a write here always needs its own approval. */
  caution?: string;
  /** Reading it needs its own approval. */
  secret: boolean;
  ignored: boolean;
}

const CANNOT_EXIST = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'];

/** Where a path leads and which rules apply there. Both the path as given and its real place are judged. */
export async function locate(workspace: Workspace, path: string): Promise<Target> {
  if (path.includes('\0')) throw new Error('the path holds a NUL character');
  const roots = await Promise.all(workspace.roots.map(resolveLinks));
  const given = absolutePath(roots, path);
  const file = await resolveLinks(given);
  const inside = roots.flatMap((root) =>
    [...new Set([given, file])].flatMap((place) =>
      contains(root, place) ? [{ root, name: slashed(root, place) }] : [],
    ),
  );
  const ignored = await Promise.all(inside.map(async ({ root, name }) => (await ignoreRules(root))(name)));
  const names = inside.flatMap(({ name }) => name.split('/'));

  let caution: string | undefined;
  if (!roots.some((root) => contains(root, file))) caution = `${file} is outside the workspace.`;
  else if (names.some(isProtectedName) || (await isConfiguration(workspace.home, roots, file))) {
    caution = `${shownPath(roots, file)} configures the editor, the shell, git or Holdfast.`;
  }
  const secret = [given, file].some(await secretsOf(workspace.home, roots));
  return { file, path: shownPath(roots, file), caution, secret, ignored: ignored.includes(true) };
}

/** Tells whether a file holds secrets. Opening a folder of credentials as a root shows that the user means it. */
export async function secretsOf(dataFolder: string, roots: string[]): Promise<(file: string) => boolean> {
  const meant = [...roots, ...(await realPlaces([ownSkillsFolder(dataFolder)]))];
  const places = (await realPlaces(credentialPlaces(dataFolder))).map((place) => ({
    place,
    opened: meant.filter((folder) => contains(place, folder)),
  }));
  return (file) =>
    isSecretName(basename(file)) ||
    places.some(({ place, opened }) => contains(place, file) && !opened.some((root) => contains(root, file)));
}

/** Where those of `places` that exist really are. */
export async function realPlaces(places: string[]): Promise<string[]> {
  return [...new Set(await Promise.all(places.filter((place) => existsSync(place)).map(resolveLinks)))];
}

/** The data folder, and wherever a root's configuration is a link to. */
async function isConfiguration(home: string, roots: string[], file: string): Promise<boolean> {
  const places = await Promise.all([home, ...roots.flatMap(protectedPlaces)].map(resolveLinks));
  return places.some((place) => contains(place, file));
}

/** Like `locate`, but refuses what `.holdfastignore` lists. */
export async function locateAllowed(workspace: Workspace, path: string): Promise<Target> {
  const target = await locate(workspace, path);
  if (target.ignored) throw new Error('it is listed in .holdfastignore');
  return target;
}

/** The real place of a path, of which the end may not exist yet or be a dangling link. */
export async function resolveLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!CANNOT_EXIST.includes(errorCode(error) ?? '') || dirname(path) === path) throw error;
  }
  const folder = await resolveLinks(dirname(path));
  const place = join(folder, basename(path));
  // `readlink` fails exactly when the place is no link.
  const link = await readlink(place).catch(() => undefined);
  return link === undefined ? place : resolveLinks(isAbsolute(link) ? link : `${folder}${sep}${link}`);
}

export function contains(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest !== '..' && !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
}

/** Paths are relative to the first root. A path into another root starts with that root's name, and any may. */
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
