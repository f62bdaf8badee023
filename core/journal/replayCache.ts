// The result of replaying the start of a long journal, so that opening it costs the same as opening a short one.
// It is only a cache: one that is missing, damaged or from another version is ignored.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { version } from '../../package.json';
import { describeError } from '../base/errors';
import type { Session } from '../session/types';
import { hashOf } from '../workspace/files/contents';

const FINGERPRINT_BYTES = 4_096;

export interface Checkpoint {
  session: Session;
  /** How many bytes and lines of the journal gave this session. */
  length: number;
  lines: number;
}

export function checkpointFile(journal: string): string {
  return journal.replace(/\.jsonl$/, '.checkpoint');
}

export function loadCheckpoint(journal: string, bytes: Buffer): Checkpoint | undefined {
  if (!existsSync(checkpointFile(journal))) return undefined;
  try {
    const stored: Checkpoint & { fingerprint: string } = JSON.parse(readFileSync(checkpointFile(journal), 'utf8'));
    return stored.fingerprint === fingerprint(bytes, stored.length) ? stored : undefined;
  } catch (error) {
    console.error(`Ignored the checkpoint of ${journal}: ${describeError(error)}`);
    return undefined;
  }
}

export function saveCheckpoint(journal: string, bytes: Buffer, checkpoint: Checkpoint): void {
  const temporary = `${checkpointFile(journal)}.${process.pid}`;
  try {
    writeFileSync(temporary, JSON.stringify({ ...checkpoint, fingerprint: fingerprint(bytes, checkpoint.length) }), {
      mode: 0o600,
    });
    renameSync(temporary, checkpointFile(journal));
  } catch (error) {
    console.error(`Could not save a checkpoint of ${journal}: ${describeError(error)}`);
  }
}

/** A journal only grows, so its header and the bytes up to `length` identify what was replayed. */
function fingerprint(bytes: Buffer, length: number): string {
  const ends = [bytes.subarray(0, FINGERPRINT_BYTES), bytes.subarray(Math.max(0, length - FINGERPRINT_BYTES), length)];
  return `${version} ${hashOf(Buffer.concat(ends))}`;
}
