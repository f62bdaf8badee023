import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** Writes a private file of the data folder, whole or not at all. With `flush`, that holds after a power cut too. */
export function storeWhole(file: string, parts: (string | Buffer)[], { flush = false } = {}): void {
  const temporary = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const descriptor = openSync(temporary, 'w', 0o600);
  try {
    try {
      for (const part of parts) writeFileSync(descriptor, part);
      if (flush) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
}
