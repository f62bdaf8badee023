// The result of replaying the start of a long journal, so that opening it costs the same as opening a short one.
// It is only a cache: one that is missing, damaged or from another version is ignored.
import { existsSync, readFileSync } from 'node:fs';
import { version } from '../../package.json';
import { describeError } from '../base/errors';
import type { Session } from '../session/types';
import { hashOf } from '../workspace/files/contents';
import { storeWhole } from '../workspace/files/storeWhole';
import { besideJournal } from './places';

const FINGERPRINT_BYTES = 4_096;

export interface Progress {
  session: Session;
  /** How many bytes and lines of the journal gave this session. */
  length: number;
  lines: number;
}

export function replayCacheFile(journal: string): string {
  return besideJournal(journal, 'cache');
}

export function loadReplayCache(journal: string, bytes: Buffer): Progress | undefined {
  if (!existsSync(replayCacheFile(journal))) return undefined;
  try {
    const stored: Progress & { fingerprint: string } = JSON.parse(readFileSync(replayCacheFile(journal), 'utf8'));
    return stored.fingerprint === fingerprint(bytes, stored.length) ? stored : undefined;
  } catch (error) {
    console.error(`Ignored the replay cache of ${journal}: ${describeError(error)}`);
    return undefined;
  }
}

export function saveReplayCache(journal: string, bytes: Buffer, progress: Progress): void {
  try {
    storeWhole(replayCacheFile(journal), [
      JSON.stringify({ ...progress, fingerprint: fingerprint(bytes, progress.length) }),
    ]);
  } catch (error) {
    console.error(`Could not save the replay cache of ${journal}: ${describeError(error)}`);
  }
}

/** A journal only grows, so its first 4 kB and the 4 kB before `length` identify what was replayed. */
function fingerprint(bytes: Buffer, length: number): string {
  const ends = [bytes.subarray(0, FINGERPRINT_BYTES), bytes.subarray(Math.max(0, length - FINGERPRINT_BYTES), length)];
  return `${version} ${hashOf(Buffer.concat(ends))}`;
}
