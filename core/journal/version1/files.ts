// The files that lie beside a journal that version 1 wrote.
import { readFileSync, rmSync } from 'node:fs';
import { storeWhole } from '../../workspace/files/storeWhole';
import { besideJournal } from '../places';

const originalFile = (journal: string): string => besideJournal(journal, 'version1');
const cacheFile = (journal: string): string => besideJournal(journal, 'checkpoint');

/** Call under the lock, before the journal is written in the current format. */
export function keepOriginal(journal: string): void {
  storeWhole(originalFile(journal), [readFileSync(journal)], { flush: true });
  rmSync(cacheFile(journal), { force: true });
}

export function version1Files(journal: string): string[] {
  return [originalFile(journal), cacheFile(journal)];
}
