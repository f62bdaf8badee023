// Reads a journal of any version, and never changes it. The format is in docs/storage.md.

import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { version } from '../../package.json';
import { describeError } from '../base/errors';
import * as stored from '../session/schemas';
import type { Session } from '../session/types';
import { hashOf } from '../workspace/files/contents';
import { storeWhole } from '../workspace/files/storeWhole';
import { withTodaysNames } from './earlierVersions';
import { type Fact, factSchema } from './facts';
import { besideJournal } from './places';
import { blankSession, project } from './projection';
import { applyLine, blankState } from './version1';

const FINGERPRINT_BYTES = 4_096;
export const JOURNAL_VERSION = 3;

const NEWLINE = 0x0a;
const LINES_WORTH_CACHING = 500;

export interface Replayed {
  session: Session;
  /** Missing if the file has no readable header. */
  version?: number;
  /** Where the lines that were read whole end, in bytes. */
  length: number;
  /** The number of a line that could not be read. A torn last line is no damage. */
  damagedLine?: number;
}

class NewerJournalError extends Error {
  constructor(file: string) {
    super(`${file} was written by a newer version of Holdfast and is left untouched. Update Holdfast to open it`);
  }
}

/** Throws if the journal is missing or from a newer version. */
export function replayJournal(file: string, sessionId: string): Replayed {
  const bytes = readFileSync(file);
  const start = { session: blankSession(sessionId), length: bytes.indexOf(NEWLINE) + 1, lines: 1 };
  if (start.length === 0) return start;
  const version = versionIn(bytes.toString('utf8', 0, start.length));
  if (version === undefined) return { ...start, length: 0, damagedLine: 1 };
  if (version > JOURNAL_VERSION) throw new NewerJournalError(file);
  return { version, ...(version === 1 ? replayActions(file, bytes, start) : replayFacts(file, bytes, start, version)) };
}

function versionIn(header: string): number | undefined {
  try {
    return z.object({ version: z.number() }).parse(JSON.parse(header)).version;
  } catch {
    return undefined;
  }
}

function replayFacts(file: string, bytes: Buffer, start: Progress, version: number): Replayed {
  const isCurrent = version === JOURNAL_VERSION;
  const from = (isCurrent && loadReplayCache(file, bytes)) || start;
  const session = { ...from.session, id: start.session.id };
  const { length, lines, damagedLine } = readLines(bytes, from, (line) => {
    const records: unknown = JSON.parse(line);
    for (const fact of factsIn(isCurrent ? records : withTodaysNames(records), file)) project(session, fact);
  });
  if (isCurrent && damagedLine === undefined && lines - from.lines >= LINES_WORTH_CACHING) {
    saveReplayCache(file, bytes, { session, length, lines });
  }
  return { session, length, damagedLine };
}

function replayActions(file: string, bytes: Buffer, start: Progress): Replayed {
  const state = blankState();
  const { length, damagedLine } = readLines(bytes, start, (line) => applyLine(state, line));
  const { data, error } = stored.session().safeParse(withTodaysNames(state));
  if (error) throw new Error(`${file} is damaged at ${error.issues[0]?.path.join('.')}, and is left untouched`);
  return { session: { ...start.session, ...data }, length, damagedLine };
}

/** Goes on until the whole lines end, or until `read` throws. */
function readLines(bytes: Buffer, { length, lines }: Progress, read: (line: string) => void) {
  for (let end = bytes.indexOf(NEWLINE, length); end >= 0; end = bytes.indexOf(NEWLINE, length)) {
    try {
      read(bytes.toString('utf8', length, end));
    } catch (error) {
      if (error instanceof NewerJournalError) throw error;
      return { length, lines, damagedLine: lines + 1 };
    }
    length = end + 1;
    lines++;
  }
  return { length, lines };
}

let schemas: ReturnType<typeof buildSchemas> | undefined;

function buildSchemas() {
  const fact = factSchema();
  return {
    line: z.array(z.looseObject({ type: z.string(), optional: z.optional(z.boolean()) })),
    fact,
    knownTypes: new Set<string>(fact.def.options.flatMap(({ shape }) => shape.type.def.values)),
  };
}

/** All of a line's facts are checked before any is used, because they happened together. */
function factsIn(records: unknown, file: string): Fact[] {
  schemas ??= buildSchemas();
  const { line, fact, knownTypes } = schemas;
  return line.parse(records).flatMap((record) => {
    if (knownTypes.has(record.type)) return [fact.parse(record)];
    if (record.optional) return [];
    throw new NewerJournalError(file);
  });
}

// The result of replaying the start of a long journal, so that opening it costs the same as opening a short one.
// It is only a cache: one that is missing, damaged or from another version is ignored.

interface Progress {
  session: Session;
  /** How many bytes and lines of the journal gave this session. */
  length: number;
  lines: number;
}

export function replayCacheFile(journal: string): string {
  return besideJournal(journal, 'cache');
}

function loadReplayCache(journal: string, bytes: Buffer): Progress | undefined {
  if (!existsSync(replayCacheFile(journal))) return undefined;
  try {
    const stored: Progress & { fingerprint: string } = JSON.parse(readFileSync(replayCacheFile(journal), 'utf8'));
    return stored.fingerprint === fingerprint(bytes, stored.length) ? stored : undefined;
  } catch (error) {
    console.error(`Ignored the replay cache of ${journal}: ${describeError(error)}`);
    return undefined;
  }
}

function saveReplayCache(journal: string, bytes: Buffer, progress: Progress): void {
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
