import { randomBytes } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeError } from '../../base/errors';
import { scratchFolder } from '../sandbox/scratch';

const MAX_MB = 100;

/** Keeps all of an output in a file, once it has outgrown what a result can hold. */
export class Spill {
  private held = '';
  private length = 0;
  private saved?: { file: string; descriptor: number };
  private problem?: string;

  constructor(private readonly room: number) {}

  add(text: string): void {
    this.length += text.length;
    if (this.problem) return;
    this.held += text;
    if (this.length <= this.room) return;
    try {
      if (this.length > MAX_MB * 1024 * 1024) throw new Error(`it is larger than the limit of ${MAX_MB} MB`);
      this.saved ??= newFile();
      writeFileSync(this.saved.descriptor, this.held);
    } catch (error) {
      this.problem = describeError(error);
    }
    this.held = '';
  }

  /** A line that says where the output is. Empty if the result holds all of it. */
  close(): string {
    if (this.saved) closeSync(this.saved.descriptor);
    const where = this.saved ? ` Its start is in ${this.saved.file}` : '';
    if (this.problem) return `\n[Not all of the output could be saved: ${this.problem}.${where}]`;
    // Inside the sandbox, a command would find that file under another path.
    return this.saved ? `\n[Use read_file or search_files for all of the output in ${this.saved.file}]` : '';
  }
}

/** A sandboxed command can write in that folder too, so the file is held open and no link of its making is followed. */
function newFile(): { file: string; descriptor: number } {
  const file = join(scratchFolder(), `output-${randomBytes(4).toString('hex')}.txt`);
  return { file, descriptor: openSync(file, 'wx', 0o600) };
}
