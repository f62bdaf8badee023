// Bubblewrap can only protect what exists. So a root without `.vscode` gets an empty one while commands run there:
// the sandbox cannot write in it, and whatever appears in it is the user's.

import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { storeWhole } from '../files/storeWhole';

/** The sticky bit tells it from the user's own folder, after a crash too. */
const STICKY = 0o1000;

export function placeholderIn(root: string): string {
  return join(root, '.vscode');
}

export function isPlaceholder(path: string, stats = lstatSync(path, { throwIfNoEntry: false })): boolean {
  return path.endsWith('.vscode') && stats?.isDirectory() === true && (stats.mode & STICKY) !== 0;
}

export function makePlaceholder(root: string): void {
  const path = placeholderIn(root);
  if (process.platform === 'linux' && !lstatSync(path, { throwIfNoEntry: false }))
    mkdirSync(path, { recursive: true, mode: STICKY | 0o777 });
}

/** If the user has put something in it, it becomes an ordinary folder. */
export function removePlaceholder(root: string): void {
  const path = placeholderIn(root);
  if (!isPlaceholder(path)) return;
  if (readdirSync(path).length === 0) rmdirSync(path);
  else chmodSync(path, lstatSync(path).mode & 0o777);
}

/** Gives a .gitignore that lists everything, for the sandbox to show in a placeholder. */
export function ignoreAllIn(folder: string): string {
  const file = join(folder, 'ignore-all');
  if (!existsSync(file)) storeWhole(file, ['*\n']);
  return file;
}
