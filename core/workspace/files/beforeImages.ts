// The versions of files that Undo and Redo need, stored by hash in the data folder.

import { existsSync } from 'node:fs';
import { readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describeError, ifMissing } from '../../base/errors';
import { newId } from '../../base/ids';
import { type Contents, hashOf } from './contents';
import { isPruningDue, makePrivateFolder, storeWhole } from './storeWhole';

const MAX_TOTAL_BYTES = 512 * 1024 * 1024;
const MAX_IMAGES = 50_000;
const PRUNE_EVERY_BYTES = 32 * 1024 * 1024;
const SAVED_AT_ONCE = 32;
const MAX_RECENT_BYTES = 32 * 1024 * 1024;
const MAX_RECENT_IMAGES = 200;

export type Image = Pick<Contents, 'bytes' | 'hash'>;

export class BeforeImages {
  private savedSincePruning = 0;
  /** Images that the data folder would not take. They keep Undo working while this process lives. */
  private readonly unsaved = new Map<string, Buffer>();
  /** The latest images that were saved, oldest first, in case the data folder is removed. Both maps are by hash. */
  private readonly recent = new Map<string, Buffer>();

  constructor(private readonly home: string) {}

  fileOf(hash: string): string {
    return join(this.home, 'before', hash);
  }

  /** If this throws, the images are still held in memory. */
  async save(images: Image[]): Promise<void> {
    if (images.length === 0) return;
    const distinct = [...new Map(images.map(({ hash, bytes }) => [hash, bytes]))];
    for (const [hash, bytes] of distinct) this.unsaved.set(hash, bytes);
    makePrivateFolder(join(this.home, 'before'));
    for (let at = 0; at < distinct.length; at += SAVED_AT_ONCE) {
      await Promise.all(distinct.slice(at, at + SAVED_AT_ONCE).map(([hash, bytes]) => this.store(hash, bytes)));
    }
    if (this.savedSincePruning > PRUNE_EVERY_BYTES || (await isPruningDue(join(this.home, 'pruned'))))
      await this.prune();
  }

  /** Saves those of the images that the data folder has lost and this process still holds. */
  saveLost(hashes: string[]): void {
    for (const hash of hashes) {
      const bytes = this.unsaved.get(hash) ?? this.recent.get(hash);
      if (!bytes || existsSync(this.fileOf(hash))) continue;
      try {
        storeWhole(this.fileOf(hash), [bytes], { flush: true });
      } catch (error) {
        // This does not throw, because the journal is written next and that may still succeed.
        console.error(`Could not save ${this.fileOf(hash)} again: ${describeError(error)}`);
      }
    }
  }

  async find(hash: string): Promise<Buffer | undefined> {
    const bytes =
      this.unsaved.get(hash) ?? (await readFile(this.fileOf(hash)).catch(ifMissing)) ?? this.recent.get(hash);
    if (bytes && hashOf(bytes) !== hash) throw new Error('its stored earlier version is damaged');
    return bytes;
  }

  async load(hash: string): Promise<Buffer> {
    const bytes = await this.find(hash);
    if (!bytes) throw new Error('its earlier version is no longer stored');
    return bytes;
  }

  /** Removes the oldest images beyond the bounds. */
  async prune(maxBytes = MAX_TOTAL_BYTES): Promise<void> {
    this.savedSincePruning = 0;
    const hashes = await readdir(join(this.home, 'before'));
    const images = await Promise.all(
      hashes.map(async (hash) => ({ hash, stats: await stat(this.fileOf(hash)).catch(ifMissing) })),
    );
    images.sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0));
    let total = 0;
    for (const [newer, { hash, stats }] of images.entries()) {
      total += stats?.size ?? 0;
      if (total <= maxBytes && newer < MAX_IMAGES) continue;
      this.recent.delete(hash);
      await rm(this.fileOf(hash), { force: true });
    }
  }

  private async store(hash: string, bytes: Buffer): Promise<void> {
    const temporary = `${this.fileOf(hash)}.${newId()}`;
    try {
      await writeFile(temporary, bytes, { flush: true, mode: 0o600 });
      await rename(temporary, this.fileOf(hash));
    } finally {
      await rm(temporary, { force: true });
    }
    this.unsaved.delete(hash);
    this.savedSincePruning += bytes.length;
    this.recent.delete(hash);
    // A copy, since the bytes may be a small part of a large buffer.
    if (bytes.length <= MAX_RECENT_BYTES) this.recent.set(hash, Buffer.from(bytes));
    let total = 0;
    for (const [newer, [held, { length }]] of [...this.recent].reverse().entries()) {
      total += length;
      if (total > MAX_RECENT_BYTES || newer >= MAX_RECENT_IMAGES) this.recent.delete(held);
    }
  }
}
