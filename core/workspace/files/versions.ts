// What is at a path, as Undo sees it: a file or a link, and never what a link leads to.
import { createHash } from 'node:crypto';
import { constants, createReadStream, existsSync, lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { chmod, copyFile, lstat, readlink, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { errorCode } from '../../base/errors';
import { newId } from '../../base/ids';
import { FOLDER } from '../../session/changes';
import { hashOf, readBytes } from './contents';
import { resolveLinks } from './paths';
import { storeWhole } from './storeWhole';

const READ_AT_ONCE = 4 * 1024 * 1024;
const UNREAD = 'unread ';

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
  const stats = await lookPastNoLink(file);
  if (!stats || stats.isDirectory()) return undefined;
  if (stats.isSymbolicLink()) return versionOf(await readlink(file, 'buffer'), constants.S_IFLNK);
  const bytes = await readBytes(file);
  return bytes && versionOf(bytes, stats.mode);
}

/** What is at a path, of any size. A folder has `FOLDER` for a hash, and a file that cannot be read its `unread`. */
export interface State {
  hash: string;
  mode?: number;
  unread?: string;
}

export async function stateAt(file: string): Promise<State | undefined> {
  const stats = await lookPastNoLink(file);
  if (!stats) return undefined;
  if (stats.isDirectory()) return { hash: FOLDER, mode: stats.mode };
  const unread = unreadOf(stats);
  const hash = await hashOfFile(file, stats).catch((error: unknown) => {
    if (errorCode(error) !== 'EACCES') throw error;
    return unread;
  });
  return { hash, mode: stats.mode, unread };
}

/** Stands for the hash of a file whose bytes were not read. */
export function unreadOf({ size, mtimeMs }: Stats): string {
  return `${UNREAD}${size} ${Math.floor(mtimeMs)}`;
}

export function isUnread(hash: string | null): boolean {
  return hash?.startsWith(UNREAD) ?? false;
}

/** Changes with every write. Undefined if the last one was so recent that the next could have the same times. */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string | undefined {
  const grainMs = ctimeMs % 1_000 === 0 ? 2_000 : 20;
  return Date.now() - ctimeMs > grainMs ? `${ino} ${size} ${Math.floor(mtimeMs)} ${Math.floor(ctimeMs)}` : undefined;
}

export async function hashOfFile(file: string, stats = lstatSync(file)): Promise<string> {
  if (stats.size <= READ_AT_ONCE) return hashOf(smallBytes(file, stats));
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file, { highWaterMark: READ_AT_ONCE })) hash.update(chunk);
  return hash.digest('hex');
}

function smallBytes(file: string, stats: Stats): Buffer {
  if (stats.isSymbolicLink()) return readlinkSync(file, 'buffer');
  if (!stats.isFile()) throw Object.assign(new Error('it is not a regular file'), { code: 'EFTYPE' });
  return readFileSync(file);
}

/** Keeps a private copy of a file or a link in `folder`, under its hash, and gives that. */
export async function copyInto(folder: string, file: string): Promise<string> {
  const stats = lstatSync(file);
  if (stats.size <= READ_AT_ONCE) return writeInto(folder, smallBytes(file, stats));
  const temporary = join(folder, newId());
  try {
    await copyFile(file, temporary, constants.COPYFILE_FICLONE);
    await chmod(temporary, 0o600);
    const hash = await hashOfFile(temporary);
    await rename(temporary, join(folder, hash));
    return hash;
  } finally {
    await rm(temporary, { force: true });
  }
}

export function writeInto(folder: string, bytes: Buffer): string {
  const hash = hashOf(bytes);
  if (!existsSync(join(folder, hash))) storeWhole(join(folder, hash), [bytes]);
  return hash;
}

/** From the top down. */
export function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [...foldersAbove(parent), parent];
}

export function look(path: string): Promise<Stats | undefined> {
  return lstat(path).catch((error: unknown) => {
    if (!['ENOENT', 'ENOTDIR', 'ELOOP'].includes(errorCode(error) ?? '')) throw error;
    return undefined;
  });
}

/** What lies behind a link is not at this path. */
async function lookPastNoLink(file: string): Promise<Stats | undefined> {
  const stats = await look(file);
  return stats && (await resolveLinks(dirname(file))) === dirname(file) ? stats : undefined;
}
