// What files held before Holdfast wrote them, stored by hash in the data folder.
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '../../base/errors';
import { type Contents, hashOf } from './contents';

const MAX_TOTAL_BYTES = 512 * 1024 * 1024;
const MAX_IMAGES = 2_000;

/** Images that the data folder would not take. They keep Undo working while this process lives. */
const inMemory = new Map<string, Buffer>();

export function beforeImageFile(home: string, hash: string): string {
  return join(home, 'before', hash);
}

/** If this throws, the image is still held in memory. */
export async function saveBeforeImage(home: string, { bytes, hash }: Contents): Promise<void> {
  const file = beforeImageFile(home, hash);
  const temporary = `${file}.${process.pid}`;
  inMemory.set(hash, bytes);
  await mkdir(join(home, 'before'), { recursive: true, mode: 0o700 });
  await writeFile(temporary, bytes, { flush: true, mode: 0o600 });
  await rename(temporary, file);
  inMemory.delete(hash);
}

export async function loadBeforeImage(home: string, hash: string): Promise<Buffer> {
  const bytes = inMemory.get(hash) ?? (await readFile(beforeImageFile(home, hash)).catch(ifMissing));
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
    if (total > maxBytes || newer >= MAX_IMAGES) await rm(file, { force: true });
  }
}
