// A file as it stands now, and the write that would change it.

import { withLineFeeds } from '../../base/text';
import type { Decoded } from '../../protocol/writes';
import type { DiffSummary } from '../../session/types';
import type { Machine } from '../host';
import { asSaved, type Contents, hashOnDisk, readContents } from './contents';
import { summariseDiff } from './diffSummary';
import { encodingOf, formatNamed, strayBytesError } from './encoding';
import type { Target } from './paths';
import { addsNonAscii } from './strayBytes';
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
}

export async function currentContents(machine: Machine, file: string): Promise<Contents | undefined> {
  const [encoding, unsavedText] = await Promise.all([encodingOf(machine, file), machine.editor?.unsavedText(file)]);
  return readContents(file, encoding, unsavedText);
}

/** A saved file as text for the model, with plain line feeds. Undefined if there is no file. */
export async function readText(machine: Machine, file: string): Promise<string | undefined> {
  const contents = await readContents(file, await encodingOf(machine, file));
  return contents && withLineFeeds(contents.text.toWellFormed());
}

/** Null if there is no file. A saved file need not be text in today's encoding to have a hash. */
export async function currentHash(machine: Machine, file: string): Promise<string | null> {
  const unsavedText = (await machine.editor?.unsavedText(file)) ?? null;
  return unsavedText === null ? hashOnDisk(file) : ((await currentContents(machine, file))?.hash ?? null);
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
