// What opening a journal of an earlier version needs, besides the reader for version 1.
import { readFileSync, rmSync } from 'node:fs';
import { isObject } from '../base/values';
import { storeWhole } from '../workspace/files/storeWhole';
import { besideJournal } from './places';

const RENAMED_IN_VERSION_3 = new Map([
  ['setting', 'promptHash'],
  ['room', 'maxChars'],
  ['saw', 'fileSeen'],
]);

/** What a provider signed is its own, and stays as it is. `unset` lists fields by name. */
export function withTodaysNames(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => (key === 'unset' ? todaysName(item) : withTodaysNames(item)));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [
      todaysName(name),
      name === 'signed' ? inner : withTodaysNames(inner, name),
    ]),
  );
}

function todaysName(name: string): string {
  return RENAMED_IN_VERSION_3.get(name) ?? name;
}

/** Call under the lock, before the journal is written in the current format. */
export function keepOriginal(journal: string, version: number): void {
  storeWhole(besideJournal(journal, `version${version}`), [readFileSync(journal)], { flush: true });
  rmSync(besideJournal(journal, 'checkpoint'), { force: true });
}

export function earlierFiles(journal: string): string[] {
  return ['version1', 'version2', 'checkpoint'].map((ending) => besideJournal(journal, ending));
}
