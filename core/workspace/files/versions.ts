// What is at a path, as Undo sees it: a file or a link, and never what a link leads to.
import { constants, type Stats } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { errorCode } from '../../base/errors';
import { hashOf, readBytes } from './contents';
import { resolveLinks } from './paths';

/** A link's bytes are where it leads. */
export interface Version {
  bytes: Buffer;
  hash: string;
  /** As `stat` gives it. */
  mode?: number;
}

export function isLink(mode = 0): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFLNK;
}

export function isReadOnly(mode: number | undefined): boolean {
  return mode !== undefined && !isLink(mode) && (mode & 0o222) === 0;
}

export function versionOf(bytes: Buffer, mode?: number): Version {
  return { bytes, hash: hashOf(bytes), mode };
}

/** Undefined if nothing is there, or a folder is. */
export async function versionAt(file: string): Promise<Version | undefined> {
  const stats = (await resolveLinks(dirname(file))) === dirname(file) ? await look(file) : undefined;
  if (!stats || stats.isDirectory()) return undefined;
  if (stats.isSymbolicLink()) return versionOf(await readlink(file, 'buffer'), constants.S_IFLNK);
  const bytes = await readBytes(file);
  return bytes && versionOf(bytes, stats.mode);
}

/**
 * Checks that a file could be made here once the `going` files are gone, and gives the topmost folder that it needs.
 * A file may have taken the place of one of its folders, or a folder its own place.
 */
export async function checkRoom(file: string, going: Set<string>): Promise<string | undefined> {
  for (const folder of foldersAbove(file)) {
    const stats = await look(folder);
    if (!stats || going.has(folder)) return folder;
    if (!stats.isDirectory()) throw new Error(`${folder} is no longer a folder`);
  }
  if (!(await look(file))?.isDirectory()) return undefined;
  const inside = await readdir(file, { recursive: true, withFileTypes: true });
  if (inside.some((entry) => !entry.isDirectory() && !going.has(join(entry.parentPath, entry.name)))) {
    throw new Error('a folder with other files has taken its place');
  }
  return undefined;
}

/** From the top down. */
function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [...foldersAbove(parent), parent];
}

export function look(path: string): Promise<Stats | undefined> {
  return lstat(path).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'ENOTDIR') throw error;
    return undefined;
  });
}
