// One request for a web page, bounded in size and time, by the same way out as the model's requests.

import type { IncomingMessage } from 'node:http';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { withLineFeeds } from '../../base/text';
import { Failure, firstSentence } from '../../models/failure';
import { httpClient } from '../../models/net/http';
import type { BodyReader } from '../../models/net/transfer';
import type { Network } from '../../models/types';
import { decode } from '../../workspace/files/encoding';

const PATIENCE_SECONDS = 30;
const MAX_MB = 3;
const MAX_UNPACKED_MB = 10;
const HEADERS = { accept: 'text/markdown, text/html;q=0.9, */*;q=0.5', 'accept-encoding': 'gzip, br' };
const TEXT_TYPE = /^text\/|^application\/(?:[\w.-]+\+)?(?:json|xml|javascript|x?-?yaml|toml)\b/;

type Unpack = (bytes: Buffer, limit: { maxOutputLength: number }) => Buffer;

const UNPACKERS = new Map<string, Unpack>([
  ['identity', (bytes) => bytes],
  ['gzip', unzipSync],
  ['deflate', unzipSync],
  ['br', brotliDecompressSync],
]);

export async function getPage(
  url: URL,
  network: Network | undefined,
  stop: AbortSignal,
): Promise<{ text: string } | { movedTo: string }> {
  const page = new IncomingPage();
  const patience = AbortSignal.timeout(PATIENCE_SECONDS * 1_000);
  try {
    await httpClient({ config: {}, network }).exchange(
      { url, headers: HEADERS },
      page,
      AbortSignal.any([stop, patience]),
    );
  } catch (error) {
    if (patience.aborted) throw new Error(`it did not arrive in ${PATIENCE_SECONDS} seconds`);
    // The rest of such a message is advice on setting up a model.
    throw error instanceof Failure ? new Error(firstSentence(error.message)) : error;
  }
  if (page.movedTo !== undefined) return { movedTo: page.movedTo };
  const bytes = page.unpack(Buffer.concat(page.chunks), { maxOutputLength: MAX_UNPACKED_MB * 1024 * 1024 });
  const declared = page.type.includes('html') && /<meta[^>]*charset=[^>]*/i.exec(bytes.toString('latin1', 0, 2_048));
  const charset = /charset=["']?([\w-]+)/i.exec(`${page.type} ${declared}`)?.[1];
  // The decoder knows the web's names for encodings, but in Node 20 it misreads windows-1252.
  const decoded = await decode(bytes, new TextDecoder(charset).encoding);
  if (!decoded) throw new Error('it is not text');
  const text = withLineFeeds(decoded.text.toWellFormed());
  return { text: page.type.includes('html') ? (await import('./html')).toMarkdown(text, url) : text };
}

class IncomingPage implements BodyReader {
  type = '';
  movedTo?: string;
  unpack: Unpack = (bytes) => bytes;
  readonly chunks: Buffer[] = [];
  private size = 0;

  begin({ statusCode = 0, headers }: IncomingMessage): boolean {
    if (statusCode >= 300 && statusCode < 400) this.movedTo = headers.location;
    if (this.movedTo !== undefined) return true;
    if (statusCode >= 300) throw new Error(`the server answered HTTP ${statusCode}`);
    this.type = headers['content-type']?.toLowerCase() ?? 'text/plain';
    if (!TEXT_TYPE.test(this.type)) throw new Error(`it is not text, but ${this.type.slice(0, 80)}`);
    const packing = headers['content-encoding']?.toLowerCase() ?? 'identity';
    const unpack = UNPACKERS.get(packing);
    if (!unpack) throw new Error(`it is compressed with ${packing.slice(0, 40)}, which cannot be read`);
    this.unpack = unpack;
    return false;
  }

  read(bytes: Buffer): boolean {
    this.size += bytes.length;
    if (this.size > MAX_MB * 1024 * 1024) throw new Error(`it is larger than the limit of ${MAX_MB} MB`);
    this.chunks.push(bytes);
    return false;
  }

  end(): void {}
}
