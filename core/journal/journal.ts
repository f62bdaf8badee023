// Writes a session to disk: a header line, then a line of facts for each step. The format is in docs/storage.md.
import { closeSync, existsSync, fdatasyncSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import type { Delta } from '../session/slice';
import type { Session } from '../session/types';
import { storeWhole } from '../workspace/files/storeWhole';
import type { Fact } from './facts';
import { blankSession } from './projection';
import { factsBetween } from './recording';
import { JOURNAL_VERSION } from './replay';

const HEADER = `${JSON.stringify({ format: 'holdfast-journal', version: JOURNAL_VERSION })}\n`;

/** What the file holds. Anything after `length` bytes is a torn line, and is written over. */
interface Saved {
  session: Session;
  length: number;
}

/** Keeps a file in step with a session. What the disk refuses is part of the next write. */
export class Journal {
  private descriptor: number | undefined;

  /** Without `saved`, the file is written afresh. `prepare` runs before that, and again if the file disappears. */
  constructor(
    private readonly file: string,
    private readonly prepare: (session: Session) => void,
    private saved?: Saved,
  ) {}

  /** `arrived` is the delta that led to this state, if one did. */
  save(session: Session, arrived?: Delta): void {
    this.saved =
      this.saved && existsSync(this.file) ? this.append(this.saved, session, arrived) : this.writeAfresh(session);
  }

  /** Makes all that was saved survive a power cut. */
  flush(): void {
    if (this.saved) fdatasyncSync(this.open(this.saved));
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private append(saved: Saved, session: Session, arrived?: Delta): Saved {
    const descriptor = this.open(saved);
    const facts = factsBetween(saved.session, session, arrived);
    const line = Buffer.from(facts.length > 0 ? lineOf(facts) : '');
    for (let written = 0; written < line.length; ) {
      written += writeSync(descriptor, line, written, line.length - written, saved.length + written);
    }
    return { session, length: saved.length + line.length };
  }

  private writeAfresh(session: Session): Saved {
    this.close();
    this.saved = undefined;
    this.prepare(session);
    const lines = [HEADER, ...factsBetween(blankSession(session.id), session).map((fact) => lineOf([fact]))];
    // A file that is replaced must not give way to one that a power cut could empty.
    storeWhole(this.file, lines, { flush: existsSync(this.file) });
    return { session, length: lines.reduce((length, line) => length + Buffer.byteLength(line), 0) };
  }

  private open({ length }: Saved): number {
    if (this.descriptor !== undefined) return this.descriptor;
    this.descriptor = openSync(this.file, 'r+');
    ftruncateSync(this.descriptor, length);
    return this.descriptor;
  }
}

function lineOf(facts: Fact[]): string {
  return `${JSON.stringify(facts)}\n`;
}
