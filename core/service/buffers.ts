// Unsaved files, for a host that can only read and replace the whole text that its user sees.

import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { describeError } from '../base/errors';
import { withLineFeeds } from '../base/text';
import type { WriteRequest, WriteResult } from '../protocol/writes';
import { readContents } from '../workspace/files/contents';
import { look } from '../workspace/files/versions';
import { CHANGED_MEANWHILE, writeGuarded } from '../workspace/files/writer';

const MAX_BYTES = 5_000_000;

export interface Buffers {
  /** The file as the user sees it, saved or not. Undefined if the host cannot tell. */
  read(file: string): Promise<string | undefined>;
  write(file: string, text: string): Promise<void>;
}

/** Null unless it differs from the disk. Only UTF-8 is compared, since the host may decode the rest otherwise. */
export async function unsavedIn(buffers: Buffers, file: string): Promise<string | null> {
  const stats = await look(file);
  const bytes = stats?.isFile() && stats.size <= MAX_BYTES ? await readFile(file) : undefined;
  if (!bytes || !isUtf8(bytes) || bytes.includes(0)) return null;
  const [saved, shown] = [new TextDecoder().decode(bytes), (await buffers.read(file))?.replace(/^\ufeff/, '')];
  if (shown === undefined || withLineFeeds(shown) === withLineFeeds(saved)) return null;
  return saved.includes('\r\n') ? shown.replace(/\r?\n/g, '\r\n') : shown;
}

/** A file with unsaved changes is written through its buffer, and any other to the disk. */
export async function writeThrough(buffers: Buffers, request: WriteRequest): Promise<WriteResult> {
  const { file, content, expected } = request;
  const hashWith = async (text: string | null): Promise<string | null> =>
    (await readContents(file, content?.format.encoding ?? 'utf-8', text))?.hash ?? null;
  try {
    const unsaved = await unsavedIn(buffers, file);
    if (unsaved === null) return await writeGuarded(request);
    if (!content) throw new Error('it has unsaved changes');
    if ((await hashWith(unsaved)) !== expected) throw new Error(CHANGED_MEANWHILE);
    await buffers.write(file, content.text);
    return { ok: true, hash: await hashWith(await unsavedIn(buffers, file)) };
  } catch (error) {
    return { ok: false, error: describeError(error) };
  }
}
