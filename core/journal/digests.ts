// What the list of conversations shows of each journal. An index in each folder saves reading them all again.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describeError } from '../base/errors';
import { type Fields, fieldsOf, parseJson } from '../models/json';
import type { Status } from '../session/selectors';
import { allEntries, isEmpty, statusOf, titleOf } from '../session/selectors';
import { storeWhole } from '../workspace/files/storeWhole';
import { replayJournal } from './replay';
import type { StoredSession } from './sessions';

interface Digest {
  /** The time and size of the journal that it was made from. */
  stamp: string;
  title: string;
  status: Status;
  empty: boolean;
  unreadable?: boolean;
}

/** By journal. It is too much for the index, and is kept so that searching as you type reads nothing twice. */
export type Proses = Map<string, { stamp: string; prose: string }>;

export function withDigests(sessions: StoredSession[], proses: Proses): (StoredSession & { digest: Digest })[] {
  const indexes = new Map([...new Set(sessions.map(({ file }) => dirname(file)))].map((at) => [at, readIndex(at)]));
  const outdated = new Set<string>();
  const digested = sessions.map((session) => {
    const { id, file, stamp } = session;
    const known = indexes.get(dirname(file))?.[id];
    if (isDigest(known) && known.stamp === stamp) return { ...session, digest: known };
    outdated.add(dirname(file));
    return { ...session, digest: readDigest(session, proses) };
  });
  for (const folder of outdated) {
    const own = digested.filter(({ file, digest }) => dirname(file) === folder && !digest.unreadable);
    writeIndex(folder, Object.fromEntries(own.map(({ id, digest }) => [id, digest])));
  }
  return digested;
}

/** What the user and the model said. */
export function proseOf(session: StoredSession, proses: Proses): string {
  const { file, stamp } = session;
  if (proses.get(file)?.stamp !== stamp) readDigest(session, proses);
  return proses.get(file)?.prose ?? '';
}

/** The title of a deleted conversation must not stay behind. */
export function forgetDigest(file: string, id: string): void {
  const { [id]: forgotten, ...others } = readIndex(dirname(file));
  if (forgotten) writeIndex(dirname(file), others);
}

/** A journal that cannot be read is listed as such, so that it can be deleted and the others are still shown. */
function readDigest({ file, id, stamp }: StoredSession, proses: Proses): Digest {
  try {
    const { session, damagedLine } = replayJournal(file, id);
    const said = allEntries(session).map((entry) => (entry.kind === 'note' ? '' : entry.text));
    const empty = isEmpty(session);
    if (empty && damagedLine !== undefined) throw new Error(`line ${damagedLine} of ${file} is damaged`);
    proses.set(file, { stamp, prose: said.join(' ').replace(/\s+/g, ' ') });
    return { stamp, title: titleOf(session), status: statusOf({ ...session, running: false }), empty };
  } catch (error) {
    const title = `Cannot be opened: ${describeError(error)}`;
    return { stamp, title, status: 'idle', empty: false, unreadable: true };
  }
}

function isDigest(value: unknown): value is Digest {
  const { title, status, empty } = fieldsOf(value);
  return typeof title === 'string' && typeof status === 'string' && typeof empty === 'boolean';
}

function indexFile(folder: string): string {
  return join(folder, 'index.json');
}

/** It is only a cache, so the list does without it if it must. */
function readIndex(folder: string): Fields {
  try {
    return existsSync(indexFile(folder)) ? fieldsOf(parseJson(readFileSync(indexFile(folder), 'utf8'))) : {};
  } catch (error) {
    console.error(`Ignored the index of ${folder}: ${describeError(error)}`);
    return {};
  }
}

function writeIndex(folder: string, digests: Fields): void {
  try {
    storeWhole(indexFile(folder), [JSON.stringify(digests)]);
  } catch (error) {
    console.error(`Could not save the index of ${folder}: ${describeError(error)}`);
  }
}
