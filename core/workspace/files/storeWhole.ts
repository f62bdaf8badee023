import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from '../../base/errors';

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
