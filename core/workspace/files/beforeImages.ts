// The versions of files that Undo and Redo need, stored by hash in the data folder.
import { existsSync } from 'node:fs';
import { readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describeError, ifMissing } from '../../base/errors';
import { newId } from '../../base/ids';
import { type Contents, hashOf } from './contents';
import { isPruningDue } from './pruning';
import { makePrivateFolder, storeWhole } from './storeWhole';

const MAX_TOTAL_BYTES = 512 * 1024 * 1024;
const MAX_IMAGES = 50_000;
const PRUNE_EVERY_BYTES = 32 * 1024 * 1024;
const SAVED_AT_ONCE = 32;
const MAX_RECENT_BYTES = 32 * 1024 * 1024;
const MAX_RECENT_IMAGES = 200;

export type Image = Pick<Contents, 'bytes' | 'hash'>;

let savedSincePruning = 0;

/** Images that the data folder would not take. They keep Undo working while this process lives. */
const unsaved = new Map<string, Buffer>();

/** The latest images that were saved, oldest first, in case the data folder is removed. Both maps are by file. */
const recent = new Map<string, Buffer>();

export function beforeImageFile(home: string, hash: string): string {
  return join(home, 'before', hash);
}

/** If this throws, the images are still held in memory. */
export async function saveBeforeImages(home: string, images: Image[]): Promise<void> {
  if (images.length === 0) return;
  const files = [...new Map(images.map(({ hash, bytes }) => [beforeImageFile(home, hash), bytes]))];
  for (const [file, bytes] of files) unsaved.set(file, bytes);
  makePrivateFolder(join(home, 'before'));
  for (let at = 0; at < files.length; at += SAVED_AT_ONCE) {
    await Promise.all(files.slice(at, at + SAVED_AT_ONCE).map(([file, bytes]) => save(file, bytes)));
  }
  if (savedSincePruning > PRUNE_EVERY_BYTES || (await isPruningDue(join(home, 'pruned'))))
    await pruneBeforeImages(home);
}

async function save(file: string, bytes: Buffer): Promise<void> {
  const temporary = `${file}.${newId()}`;
  try {
    await writeFile(temporary, bytes, { flush: true, mode: 0o600 });
    await rename(temporary, file);
  } finally {
    await rm(temporary, { force: true });
  }
  unsaved.delete(file);
  savedSincePruning += bytes.length;
  remember(file, bytes);
}

function remember(file: string, bytes: Buffer): void {
  recent.delete(file);
  // A copy, since the bytes may be a small part of a large buffer.
  if (bytes.length <= MAX_RECENT_BYTES) recent.set(file, Buffer.from(bytes));
  let total = 0;
  for (const [newer, [held, { length }]] of [...recent].reverse().entries()) {
    total += length;
    if (total > MAX_RECENT_BYTES || newer >= MAX_RECENT_IMAGES) recent.delete(held);
  }
}

/** Saves those of the images that the data folder has lost and this process still holds. */
export function restoreBeforeImages(home: string, hashes: string[]): void {
  for (const file of hashes.map((hash) => beforeImageFile(home, hash))) {
    const bytes = unsaved.get(file) ?? recent.get(file);
    if (!bytes || existsSync(file)) continue;
    try {
      storeWhole(file, [bytes], { flush: true });
    } catch (error) {
      // This does not throw, because the journal is written next and that may still succeed.
      console.error(`Could not save ${file} again: ${describeError(error)}`);
    }
  }
}

export async function findBeforeImage(home: string, hash: string): Promise<Buffer | undefined> {
  const file = beforeImageFile(home, hash);
  const bytes = unsaved.get(file) ?? (await readFile(file).catch(ifMissing)) ?? recent.get(file);
  if (bytes && hashOf(bytes) !== hash) throw new Error('its stored earlier version is damaged');
  return bytes;
}

export async function loadBeforeImage(home: string, hash: string): Promise<Buffer> {
  const bytes = await findBeforeImage(home, hash);
  if (!bytes) throw new Error('its earlier version is no longer stored');
  return bytes;
}

/** Removes the oldest images beyond the bounds. */
export async function pruneBeforeImages(home: string, maxBytes = MAX_TOTAL_BYTES): Promise<void> {
  savedSincePruning = 0;
  const files = (await readdir(join(home, 'before'))).map((name) => beforeImageFile(home, name));
  const images = await Promise.all(files.map(async (file) => ({ file, stats: await stat(file).catch(ifMissing) })));
  images.sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0));
  let total = 0;
  for (const [newer, { file, stats }] of images.entries()) {
    total += stats?.size ?? 0;
    if (total <= maxBytes && newer < MAX_IMAGES) continue;
    recent.delete(file);
    await rm(file, { force: true });
  }
}
