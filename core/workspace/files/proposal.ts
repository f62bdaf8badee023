// A write, worked out without touching anything.

import type { Decoded } from '../../protocol/writes';
import type { DiffSummary } from '../../session/types';
import type { Machine } from '../host';
import { asSaved, type Contents } from './contents';
import { summariseDiff } from './diffSummary';
import { addsNonAscii, encodingOf, formatNamed, strayBytesError } from './encoding';
import type { Target } from './locate';
import { checkWritable } from './writer';

export interface Proposal {
  target: Target;
  before: Contents | undefined;
  content: Decoded;
  bytes: Buffer;
  hash: string;
  /** Both texts as the user sees them, with a replacement character for each stray byte. */
  shown: { before: string; after: string };
  diff: DiffSummary;
  newFolder?: string;
  /** For a file that is moved here. */
  mode?: number;
}

/** Works out a write without touching anything. Throws if it could not be done. */
export async function propose(
  machine: Machine,
  target: Target,
  before: Contents | undefined,
  text: string,
): Promise<Proposal> {
  const { newFolder } = await checkWritable(target.file);
  if (before?.format.strays && addsNonAscii(before.text, text)) {
    throw strayBytesError(before.format, 'new text beyond ASCII');
  }
  const content = { text, format: before?.format ?? formatNamed(await encodingOf(machine, target.file)) };
  const saved = await asSaved(content);
  const shown = { before: before?.text.toWellFormed() ?? '', after: text.toWellFormed() };
  return { target, before, content, ...saved, newFolder, shown, diff: await summariseDiff(shown.before, shown.after) };
}
