// The versions of files that Undo and Redo need, stored by hash in the data folder.

import { existsSync, linkSync, statSync, utimesSync } from 'node:fs';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describeError, ifMissing } from '../../base/errors';
import { newId } from '../../base/ids';
import { type Contents, hashOf } from './contents';
import { makePrivateFolder, storeWhole } from './storeWhole';
import { copyInto, writeInto } from './versions';

const NOT_STORED = 'its earlier version is no longer stored';
const SAVED_AT_ONCE = 32;
const MAX_RECENT_BYTES = 32 * 1024 * 1024;
const MAX_RECENT_IMAGES = 200;

export type Image = Pick<Contents, 'bytes' | 'hash'>;

export class BeforeImages {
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
  }

  /** Saves what a file or a link holds now, whatever its size, and gives the hash. */
  saveFile(file: string): Promise<string> {
    makePrivateFolder(join(this.home, 'before'));
    return copyInto(join(this.home, 'before'), file);
  }

  /** For the thousands that one command may change: nothing waits for the disk. */
  saveQuickly(bytes: Buffer): string {
    return writeInto(join(this.home, 'before'), bytes);
  }

  /** Takes over a copy in the data folder that never changes. False if it is gone. */
  async adopt(copy: string, hash: string): Promise<boolean> {
    if (!existsSync(copy)) return false;
    makePrivateFolder(join(this.home, 'before'));
    try {
      if (!existsSync(this.fileOf(hash))) linkSync(copy, this.fileOf(hash));
    } catch {
      // Not every file system has hard links.
      await this.saveFile(copy);
    }
    utimesSync(this.fileOf(hash), new Date(), new Date());
    return true;
  }

  /** Throws if it is not stored. */
  sizeOf(hash: string): number {
    const stored = statSync(this.fileOf(hash), { throwIfNoEntry: false });
    const size = this.unsaved.get(hash)?.length ?? stored?.size ?? this.recent.get(hash)?.length;
    if (size === undefined) throw new Error(NOT_STORED);
    return size;
  }

  /** After the user has cleared the data folder's copies. */
  forget(): void {
    this.recent.clear();
  }

  /** Saves those of the images that the data folder lacks and this process still holds. */
  saveLost(hashes = [...this.unsaved.keys()]): void {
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
    if (!bytes) throw new Error(NOT_STORED);
    return bytes;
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
