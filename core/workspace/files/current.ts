// A file as it stands now, in the editor or on disk.
import { withLineFeeds } from '../../base/text';
import type { Machine } from '../host';
import { type Contents, hashOnDisk, readContents } from './contents';
import { encodingOf } from './encoding';

export async function currentContents(machine: Machine, file: string): Promise<Contents | undefined> {
  const [encoding, unsavedText] = await Promise.all([encodingOf(machine, file), machine.unsavedText?.(file)]);
  return readContents(file, encoding, unsavedText);
}

/** A saved file as text for the model, with plain line feeds. Undefined if there is no file. */
export async function readText(machine: Machine, file: string): Promise<string | undefined> {
  const contents = await readContents(file, await encodingOf(machine, file));
  return contents && withLineFeeds(contents.text.toWellFormed());
}

/** Null if there is no file. A saved file need not be text in today's encoding to have a hash. */
export async function currentHash(machine: Machine, file: string): Promise<string | null> {
  const unsavedText = (await machine.unsavedText?.(file)) ?? null;
  return unsavedText === null ? hashOnDisk(file) : ((await currentContents(machine, file))?.hash ?? null);
}
