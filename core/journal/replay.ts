// Reads a journal of any version, and never changes it. The format is in docs/storage.md.
import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import type { Session } from '../session/types';
import { type Fact, factSchema } from './facts';
import { blankSession, project } from './projection';
import { loadReplayCache, type Progress, saveReplayCache } from './replayCache';
import * as stored from './schemas';
import { applyLine, blankState } from './version1/reader';

export const JOURNAL_VERSION = 2;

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
  return { version, ...(version === 1 ? replayActions(file, bytes, start) : replayFacts(file, bytes, start)) };
}

function versionIn(header: string): number | undefined {
  try {
    return z.object({ version: z.number() }).parse(JSON.parse(header)).version;
  } catch {
    return undefined;
  }
}

function replayFacts(file: string, bytes: Buffer, start: Progress): Replayed {
  const from = loadReplayCache(file, bytes) ?? start;
  const session = { ...from.session, id: start.session.id };
  const { length, lines, damagedLine } = readLines(bytes, from, (line) => {
    for (const fact of factsIn(line, file)) project(session, fact);
  });
  if (damagedLine === undefined && lines - from.lines >= LINES_WORTH_CACHING) {
    saveReplayCache(file, bytes, { session, length, lines });
  }
  return { session, length, damagedLine };
}

function replayActions(file: string, bytes: Buffer, start: Progress): Replayed {
  const state = blankState();
  const { length, damagedLine } = readLines(bytes, start, (line) => applyLine(state, line));
  const { data, error } = stored.session().safeParse(state);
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
function factsIn(text: string, file: string): Fact[] {
  schemas ??= buildSchemas();
  const { line, fact, knownTypes } = schemas;
  return line.parse(JSON.parse(text)).flatMap((record) => {
    if (knownTypes.has(record.type)) return [fact.parse(record)];
    if (record.optional) return [];
    throw new NewerJournalError(file);
  });
}
