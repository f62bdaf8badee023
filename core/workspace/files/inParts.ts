// Reading a file's text without holding all of it.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { withLineFeeds } from '../../base/text';
import type { Format } from '../../protocol/writes';
import type { Machine } from '../host';
import { notText, sizeOf } from './contents';
import { currentContents } from './current';
import { encodingOf, formatOf } from './encoding';

const WHOLE_UP_TO_BYTES = 4 * 1024 * 1024;

interface Read {
  hash: string;
  format: Format;
}

/** Gives `take` the text as the user sees it, with plain line feeds. Undefined if there is no file. */
export async function readInParts(
  machine: Machine,
  file: string,
  take: (text: string) => void,
): Promise<Read | undefined> {
  const isLarge = ((await sizeOf(file)) ?? 0) > WHOLE_UP_TO_BYTES;
  if (isLarge && typeof (await machine.unsavedText?.(file)) !== 'string')
    return stream(file, await encodingOf(machine, file), take);
  const contents = await currentContents(machine, file);
  if (contents) take(withLineFeeds(contents.text).toWellFormed());
  return contents;
}

async function stream(file: string, encoding: string, take: (text: string) => void): Promise<Read> {
  const { default: iconv } = await import('iconv-lite');
  const format = formatOf(Buffer.concat(await createReadStream(file, { end: 3 }).toArray()), encoding);
  const decoder = iconv.getDecoder(format.encoding);
  const hash = createHash('sha256');
  let carried = '';
  for await (const bytes of createReadStream(file)) {
    hash.update(bytes);
    const text = carried + decoder.write(bytes);
    if (text.includes('\0')) throw notText(encoding);
    if (text.includes('\ufffd')) format.strays = true;
    // A carriage return may be half of a line ending.
    carried = text.endsWith('\r') ? '\r' : '';
    take(withLineFeeds(carried ? text.slice(0, -1) : text));
  }
  take(withLineFeeds(carried + (decoder.end() ?? '')));
  return { hash: hash.digest('hex'), format };
}
