// Lists the folders of a checkout, and finds the files whose content is not known yet.

import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { basename, sep } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { ifInReach } from '../../base/errors';
import { isInGit } from '../../session/changes';
import { contains } from '../files/paths';
import { isShut, type ShutFolders } from '../files/shutFolders';
import { stampOf, unreadOf } from '../files/versions';
import { isPlaceholder } from '../sandbox/placeholder';
import type { Entry, Folder, Tree } from './tree';

const MAX_ENTRIES = 1_000_000;
const READ_AND_ENTER = 0o500;
/** In a folder with a longer path, the system may be unable to name a file. A copy that runs in circles gets there. */
const MAX_FOLDER_BYTES = (process.platform === 'darwin' ? 1_024 : 4_096) - 257;
const CACHES = '__pycache__ .next .nuxt .svelte-kit .angular .turbo .parcel-cache .gradle .tox'.split(' ');
const MARKS_OF_PACKAGES = ['pyvenv.cfg', 'conda-meta'];

export interface Fresh {
  file: string;
  entry: Entry;
  /** It changed within the last second, which is too fine for git's times. */
  isRecent: boolean;
}

export interface Scanning {
  places: string[];
  /** The data folder, which may lie in a workspace. */
  skip: string;
  previous: Tree;
  /** By folder, the names that git has seen change. Without it, every file is looked at. */
  touched?: Map<string, Set<string>>;
  /** Whether a file that has not changed counts as fresh all the same. */
  judgeAgain(file: string): boolean;
  /** A folder with a tracked file is never taken for one that a tool rebuilds. */
  hasTrackedFiles(folder: string): boolean;
  shut: ShutFolders;
  signal?: AbortSignal;
}

export async function scan(scanning: Scanning): Promise<{ tree: Tree; fresh: Fresh[] }> {
  const { places, skip, previous, shut, signal } = scanning;
  const tree: Tree = new Map();
  const fresh: Fresh[] = [];
  const queue = [...places];
  let [count, pauseAt] = [0, 0];
  for (const path of queue) {
    // The synchronous calls are several times as fast, and the pauses let Stop and git's output through.
    if (performance.now() > pauseAt) pauseAt = (await breathe(0, { signal })) + performance.now() + 3;
    const stats = path === skip ? undefined : look(path);
    if (!stats?.isDirectory()) continue;
    const known = previous.get(path);
    // A folder that is covered stays so, even if a command shuts it.
    if (known && known.entries.length + known.folders.length > 0 && isShut(stats.mode, READ_AND_ENTER)) shut.open(path);
    // Git passes over what it cannot reach.
    const wasShut = shut.modes.size > 0 && [...shut.modes.keys()].some((each) => contains(each, path));
    const found = folderAt(path, stats, known, wasShut ? { ...scanning, touched: undefined } : scanning, fresh);
    const folder: Folder = shut.modes.has(path) ? { ...found, obscure: true } : found;
    if (isPlaceholder(path, stats) && folder.entries.length + folder.folders.length === 0) continue;
    tree.set(path, folder);
    for (const name of folder.folders) queue.push(inside(path, name));
    count += folder.entries.length;
    if (count > MAX_ENTRIES) throw new Error('it has more than a million files');
  }
  return { tree, fresh };
}

function folderAt(path: string, stats: Stats, known: Folder | undefined, scanning: Scanning, fresh: Fresh[]): Folder {
  const [stamp, touched] = [stampOf(stats), scanning.touched];
  const touchedHere = touched?.get(path);
  const isAsItWas = (entry: Entry): boolean => Boolean(entry.watchedByGit && touched && !touchedHere?.has(entry.name));
  const current = (name: string, entry?: Entry): Entry | undefined => {
    if (entry && isAsItWas(entry)) return entry;
    const file = inside(path, name);
    return entryAt(file, name, entry && !scanning.judgeAgain(file) ? entry : undefined, fresh);
  };

  // On Windows, not every file system changes a folder's times with its names.
  if (known?.stamp && known.stamp === stamp && process.platform !== 'win32') {
    if (known.entries.every(isAsItWas)) return known;
    const entries = known.entries.flatMap((entry) => current(entry.name, entry) ?? []);
    return known.entries.every((entry, index) => entry === entries[index]) ? known : { ...known, entries };
  }
  const { mode } = stats;
  const listed = Buffer.byteLength(path) > MAX_FOLDER_BYTES ? undefined : list(path);
  // After `chmod -R 644`, a folder shows its names and nothing behind them.
  const isSealed = (mode & 0o111) !== 0o111 && !look(inside(path, '.'));
  if (!listed || isSealed) return { mode, entries: [], folders: [], obscure: true };
  // A folder that is covered stays so, whatever a command puts in it.
  const mayBeRebuilt = (!known || known.rebuilt) && !scanning.places.includes(path);
  const rebuilt = mayBeRebuilt ? rebuiltKind(path, listed) : undefined;
  if (rebuilt && !scanning.hasTrackedFiles(path)) return { mode, stamp, entries: [], folders: [], rebuilt };

  const byName = new Map(known?.entries.map((entry) => [entry.name, entry]));
  const passing = isInGit({ path }) ? /\.lock$|^tmp_/ : /^\.holdfast-.*\.tmp$/;
  const files = listed.filter((each) => !each.isDirectory() && !passing.test(each.name));
  return {
    mode,
    stamp,
    entries: files.flatMap(({ name }) => current(name, byName.get(name)) ?? []),
    folders: listed.filter((each) => each.isDirectory()).map(({ name }) => name),
    // A name that is not valid UTF-8 cannot be spelt again.
    obscure: listed.some(({ name }) => name.includes('\ufffd') && !look(inside(path, name))) || undefined,
  };
}

function entryAt(file: string, name: string, known: Entry | undefined, fresh: Fresh[]): Entry | undefined {
  const stats = look(file);
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return undefined;
  const stamp = stampOf(stats);
  if (known?.stamp && known.stamp === stamp) return known;
  const { mode, size, ino: inode, nlink, ctimeMs } = stats;
  const entry = { name, mode, size, inode, links: nlink > 1 ? nlink : undefined, stamp, unread: unreadOf(stats) };
  fresh.push({ file, entry, isRecent: Date.now() - ctimeMs < 1_050 });
  return entry;
}

function rebuiltKind(path: string, listed: Dirent[]): Folder['rebuilt'] {
  if (isInGit({ path })) return undefined;
  if (basename(path) === 'node_modules' || listed.some(({ name }) => MARKS_OF_PACKAGES.includes(name)))
    return 'packages';
  return CACHES.includes(basename(path)) || listed.some(({ name }) => name === 'CACHEDIR.TAG') ? 'cache' : undefined;
}

/** Several times as fast as `join`. */
function inside(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}

function look(path: string): Stats | undefined {
  return ifInReach(() => lstatSync(path, { throwIfNoEntry: false }));
}

function list(folder: string): Dirent[] | undefined {
  return ifInReach(() => readdirSync(folder, { withFileTypes: true }));
}
