import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { errorCode, ifMissing } from '../../base/errors';

const HOUR_MS = 3_600_000;

/** Writes a private file of the data folder, whole or not at all. With `flush`, that holds after a power cut too. */
export function storeWhole(file: string, parts: (string | Buffer)[], { flush = false } = {}): void {
  const temporary = `${file}.${process.pid}`;
  makePrivateFolder(dirname(file));
  const descriptor = openSync(temporary, 'w', 0o600);
  try {
    try {
      for (const part of parts) writeFileSync(descriptor, part);
      if (flush) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, file);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** A level at a time, because Node's recursive `mkdir` reports a read-only disk as a missing folder. */
export function makePrivateFolder(folder: string): void {
  if (existsSync(folder) || dirname(folder) === folder) return;
  makePrivateFolder(dirname(folder));
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    // Another process may have been quicker.
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

/** True once an hour, for all processes together. The `stamp` file holds the time of the last pruning. */
export async function isPruningDue(stamp: string): Promise<boolean> {
  const last = await stat(stamp).catch(ifMissing);
  if (last && Date.now() - last.mtimeMs < HOUR_MS) return false;
  await writeFile(stamp, new Date().toISOString());
  return true;
}
