import { createHash } from 'node:crypto';
import { readFileSync, type Stats, statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { sha256 } from '@noble/hashes/sha2.js';
import { ifMissing } from '../../base/errors';
import { remembered } from '../../base/values';
import type { Decoded } from '../../protocol/writes';
import { canHold, decode, encode, formatNamed, UTF8 } from './encoding';

const MAX_FILE_MB = 128;

export interface Contents extends Decoded {
  bytes: Buffer;
  hash: string;
}

/** The hash of the parts as if they were joined. */
export function hashOf(...parts: (Buffer | string)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
}

/**
 * For the name of a file or folder that stands for this short text. It is the start of `hashOf`, worked out without
 * node:crypto, whose loading is a twentieth of a run that writes nothing.
 */
export function shortHash(text: string): string {
  const hash = shortHashes.get(text) ?? Buffer.from(sha256(Buffer.from(text))).toString('hex', 0, 8);
  shortHashes.set(text, hash);
  return hash;
}

const shortHashes = new Map<string, string>();

/** A text as it will be on disk. The command plans and writes in one process, and so encodes it only once. */
export const asSaved = remembered(async ({ text, format }: Decoded) => {
  const bytes = await encode(text, format);
  return { bytes, hash: hashOf(bytes) };
});

/** Undefined if there is no file. Refuses what reading could hang on or run out of memory with. */
export async function sizeOf(file: string): Promise<number | undefined> {
  const stats = await stat(file).catch(ifMissing);
  return stats && readableSize(stats);
}

/** For settings in a repository, where any name may be a link to a pipe or a device. */
export function readBytesSync(file: string): Buffer {
  readableSize(statSync(file));
  return readFileSync(file);
}

function readableSize(stats: Stats): number {
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'it is a folder (EISDIR)' : 'it is not a regular file');
  if (stats.size > MAX_FILE_MB * 1024 * 1024) throw new Error(`it is larger than the limit of ${MAX_FILE_MB} MB`);
  return stats.size;
}

export async function readBytes(file: string): Promise<Buffer | undefined> {
  return (await sizeOf(file)) === undefined ? undefined : readFile(file);
}

export function notText(encoding: string): Error {
  return new Error(`it is a binary file, or not in ${encoding}`);
}

export async function hashOnDisk(file: string): Promise<string | null> {
  const bytes = await readBytes(file);
  return bytes ? hashOf(bytes) : null;
}

/**
 * A text file as the user sees it. An unsaved buffer is the truth; it is hashed as it would be saved,
 * so that merely saving it does not make an earlier read stale.
 */
export async function readContents(
  file: string,
  encoding: string,
  unsavedText: string | null = null,
): Promise<Contents | undefined> {
  const bytes = await readBytes(file);
  const decoded = bytes && (await decode(bytes, encoding));
  if (unsavedText !== null) {
    const format = decoded?.format ?? formatNamed(encoding);
    // A buffer that its encoding cannot hold can still be read. It is writing it that is refused.
    const saved = await encode(unsavedText, (await canHold(unsavedText, format.encoding)) ? format : UTF8);
    return { text: unsavedText, format, bytes: saved, hash: hashOf(saved) };
  }
  if (bytes && !decoded) throw notText(encoding);
  return bytes && decoded && { ...decoded, bytes, hash: hashOf(bytes) };
}
