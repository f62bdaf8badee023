// A snapshot is a commit with no parent. Its message holds what a git tree cannot.

import { accessSync, constants, existsSync, lstatSync, type Stats } from 'node:fs';
import { copyFile, readFile, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { errorCode, ifMissing } from '../../base/errors';
import { newId } from '../../base/ids';
import { storeWhole } from '../files/storeWhole';
import { git, listChanges, type Repository, TooLarge } from './repository';

const MAX_FILE_MB = 25;
const MAX_NEW_MB = 1_000;
const MAX_STAMPS = 1_000;
const MB = 1024 * 1024;

export interface Details {
  /** When it was begun, in epoch milliseconds. */
  time: number;
  /** The modes that are not the usual ones, since git only knows whether a file can be run. */
  modes: [path: string, mode: number][];
  /** What is ignored, too large or unreadable, each with a stamp that shows a change to it. */
  leftOut: [path: string, stamp: string][];
}

/** Gives the snapshot's id. Each works on its own copy of the index, so none waits for a lock or leaves one. */
export async function takeSnapshot(repository: Repository): Promise<string> {
  const shared = join(repository.folder, 'index');
  const index = `${shared}-${newId()}`;
  try {
    await copyIndex(shared, index);
    const id = await commit({ ...repository, index });
    await rename(index, shared).catch(ifMissing);
    storeWhole(join(repository.folder, 'HEAD'), [`${id}\n`]);
    return id;
  } finally {
    await Promise.all([index, `${index}.lock`].map((file) => rm(file, { force: true })));
  }
}

/** Git trusts a file's time only if it is older than the index, so the copy must not be newer. */
async function copyIndex(from: string, to: string): Promise<void> {
  const stats = await stat(from).catch(ifMissing);
  if (!stats) return;
  await copyFile(from, to);
  await utimes(to, stats.atime, stats.mtime);
}

export async function detailsOf(repository: Repository, id: string): Promise<Details> {
  const text = String(await git(repository, ['cat-file', 'commit', id]));
  return JSON.parse(text.slice(text.indexOf('\n\n')));
}

/** The mode that a new file gets on this machine. */
export function usualMode(executable: boolean): number {
  return constants.S_IFREG | ((executable ? 0o777 : 0o666) & ~process.umask());
}

async function commit(repository: Repository): Promise<string> {
  const time = Date.now();
  const [{ changed, gone, ignored }, modes] = await Promise.all([listChanges(repository), latestModes(repository)]);
  const { kept, refused } = await sift(repository.root, changed);
  await updateIndex(repository, ['--force-remove'], [...gone, ...refused]);
  await updateIndex(repository, ['--add', '--replace', '--remove'], [...kept.keys()]);

  for (const path of [...gone, ...changed]) modes.delete(path);
  for (const [path, mode] of kept) if (isUnusual(mode)) modes.set(path, mode);
  const leftOut = [...refused, ...ignored].map((path, count): [string, string] => [
    path,
    count < MAX_STAMPS ? stampOf(look(join(repository.root, path))) : '',
  ]);
  const details: Details = { time, modes: [...modes], leftOut };
  const tree = String(await git(repository, ['write-tree'])).trim();
  return String(await git(repository, ['commit-tree', tree], { input: JSON.stringify(details) })).trim();
}

async function latestModes(repository: Repository): Promise<Map<string, number>> {
  const head = (await readFile(join(repository.folder, 'HEAD'), 'utf8')).trim();
  return new Map(head.startsWith('ref:') ? [] : (await detailsOf(repository, head)).modes);
}

/** Parts the files that can be kept, with their modes, from those that cannot. */
async function sift(root: string, paths: string[]): Promise<{ kept: Map<string, number>; refused: string[] }> {
  const kept = new Map<string, number>();
  const refused: string[] = [];
  let total = 0;
  for (const [count, path] of paths.entries()) {
    // The synchronous calls are several times as fast, and the pauses let Stop through.
    if (count % 1_000 === 999) await breathe();
    const file = join(root, path);
    const stats = look(file);
    const fits = stats?.isSymbolicLink() || (stats?.isFile() && stats.size <= MAX_FILE_MB * MB && isReadable(file));
    if (stats && fits) kept.set(path, stats.mode);
    else refused.push(path);
    total += stats && fits ? stats.size : 0;
    if (total > MAX_NEW_MB * MB) throw new TooLarge('it holds more than 1 GB');
  }
  return { kept, refused };
}

function look(file: string): Stats | undefined {
  return lstatSync(file, { throwIfNoEntry: false });
}

function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch (error) {
    if (errorCode(error) !== 'EACCES' && existsSync(file)) throw error;
    return false;
  }
}

function isUnusual(mode: number): boolean {
  const isFile = (mode & constants.S_IFMT) === constants.S_IFREG;
  return isFile && mode !== usualMode((mode & 0o100) !== 0);
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.size} ${stats.mtimeMs}` : '';
}

async function updateIndex(repository: Repository, flags: string[], paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  await git(repository, ['update-index', ...flags, '-z', '--stdin'], { input: `${paths.join('\0')}\0` });
}
