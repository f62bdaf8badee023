// What files held before Holdfast wrote them, stored by hash in the data folder.
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describeError, ifMissing } from '../../base/errors';
import { newId } from '../../base/ids';
import { type Contents, hashOf } from './contents';
import { storeWhole } from './storeWhole';

const MAX_TOTAL_BYTES = 512 * 1024 * 1024;
const MAX_IMAGES = 2_000;
const MAX_RECENT_BYTES = 32 * 1024 * 1024;

/** Images that the data folder would not take. They keep Undo working while this process lives. */
const unsaved = new Map<string, Buffer>();

/** The latest images that were saved, oldest first, in case the data folder is removed. Both maps are by file. */
const recent = new Map<string, Buffer>();

export function beforeImageFile(home: string, hash: string): string {
  return join(home, 'before', hash);
}

/** If this throws, the image is still held in memory. */
export async function saveBeforeImage(home: string, { bytes, hash }: Contents): Promise<void> {
  const file = beforeImageFile(home, hash);
  const temporary = `${file}.${newId()}`;
  unsaved.set(file, bytes);
  await mkdir(join(home, 'before'), { recursive: true, mode: 0o700 });
  try {
    await writeFile(temporary, bytes, { flush: true, mode: 0o600 });
    await rename(temporary, file);
  } finally {
    await rm(temporary, { force: true });
  }
  unsaved.delete(file);
  remember(file, bytes);
}

function remember(file: string, bytes: Buffer): void {
  recent.delete(file);
  if (bytes.length <= MAX_RECENT_BYTES) recent.set(file, bytes);
  let total = 0;
  for (const [held, { length }] of [...recent].reverse()) {
    total += length;
    if (total > MAX_RECENT_BYTES) recent.delete(held);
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
      // The journal, which is written next, may still fit.
      console.error(`Could not save ${file} again: ${describeError(error)}`);
    }
  }
}

export async function loadBeforeImage(home: string, hash: string): Promise<Buffer> {
  const file = beforeImageFile(home, hash);
  const bytes = unsaved.get(file) ?? (await readFile(file).catch(ifMissing)) ?? recent.get(file);
  if (!bytes) throw new Error('its earlier version is no longer stored');
  if (hashOf(bytes) !== hash) throw new Error('its stored earlier version is damaged');
  return bytes;
}

/** Removes the oldest images beyond the bounds. */
export async function pruneBeforeImages(home: string, maxBytes = MAX_TOTAL_BYTES): Promise<void> {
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
