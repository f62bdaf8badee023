// A session on disk: a header line, then one action a line. The format is in docs/safety.md.
import {
  closeSync,
  constants,
  fdatasyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { emptySession, type SessionAction, sessionSlice } from '../session/slice';
import type { Session } from '../session/types';
import { loadCheckpoint, saveCheckpoint } from './replayCache';

const JOURNAL_VERSION = 1;

const NEWLINE = 0x0a;
const LINES_BETWEEN_CHECKPOINTS = 2_000;

export interface Replayed {
  session: Session;
  /** The lines that were read whole. */
  readable: Buffer;
  /** The number of a line that could not be read. A torn last line is no damage. */
  damagedLine?: number;
}

class NewerJournalError extends Error {}

export function replayJournal(file: string, sessionId: string): Replayed {
  const bytes = readFileSync(file);
  const from = loadCheckpoint(file, bytes) ?? { session: emptySession(sessionId), length: 0, lines: 0 };
  const { session } = from;
  let { length, lines } = from;
  for (let end = bytes.indexOf(NEWLINE, length); end >= 0; end = bytes.indexOf(NEWLINE, length)) {
    try {
      const record = JSON.parse(bytes.toString('utf8', length, end));
      if (lines === 0) checkHeader(record, file);
      else apply(session, record);
    } catch (error) {
      if (error instanceof NewerJournalError) throw error;
      return { session, readable: bytes.subarray(0, length), damagedLine: lines + 1 };
    }
    length = end + 1;
    lines++;
  }
  if (lines - from.lines >= LINES_BETWEEN_CHECKPOINTS) saveCheckpoint(file, bytes, { session, length, lines });
  return { session, readable: bytes.subarray(0, length) };
}

function checkHeader({ version }: { version?: unknown }, file: string): void {
  if (typeof version !== 'number') throw new Error('no header');
  if (version > JOURNAL_VERSION) {
    throw new NewerJournalError(
      `${file} was written by a newer version of Holdfast and is left untouched. Update Holdfast to open it`,
    );
  }
}

/** Case reducers change the state they are given, so replay can skip making a copy for every action. */
function apply(session: Session, action: SessionAction): void {
  const name = action.type.slice(sessionSlice.name.length + 1) as keyof typeof sessionSlice.caseReducers;
  (sessionSlice.caseReducers[name] as (state: Session, action: SessionAction) => void)(session, action);
}

/** Appends to a journal. What the disk refuses stays queued, and the next write tries it again. */
export class Journal {
  private descriptor: number | undefined;
  private queued: Buffer[] = [];

  /** `length` is where the whole lines end; anything after it is a torn line, and is written over. */
  constructor(
    private readonly file: string,
    private length: number,
    copied?: Buffer,
  ) {
    const header = Buffer.from(`${JSON.stringify({ format: 'holdfast-journal', version: JOURNAL_VERSION })}\n`);
    if (length === 0) this.queued.push(copied?.length ? copied : header);
  }

  append(action: SessionAction): void {
    this.queued.push(Buffer.from(`${JSON.stringify(action)}\n`));
    this.writeQueued();
  }

  /** Makes all that was appended survive a power cut. */
  flush(): void {
    fdatasyncSync(this.writeQueued());
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private writeQueued(): number {
    const descriptor = this.descriptor ?? this.open();
    for (let line = this.queued[0]; line; line = this.queued[0]) {
      for (let written = 0; written < line.length; ) {
        written += writeSync(descriptor, line, written, line.length - written, this.length + written);
      }
      this.length += line.length;
      this.queued.shift();
    }
    return descriptor;
  }

  private open(): number {
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    this.descriptor = openSync(this.file, constants.O_WRONLY | constants.O_CREAT, 0o600);
    ftruncateSync(this.descriptor, this.length);
    return this.descriptor;
  }
}
