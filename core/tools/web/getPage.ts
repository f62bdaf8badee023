// One request for a web page, bounded in size and time, by the same way out as the model's requests.

import type { IncomingMessage } from 'node:http';
import { withLineFeeds } from '../../base/text';
import { Failure, firstSentence } from '../../models/failure';
import { httpClient } from '../../models/net/http';
import type { BodyReader } from '../../models/net/transfer';
import type { Network } from '../../models/types';

const PATIENCE_SECONDS = 30;
const MAX_MB = 3;
const HEADERS = { accept: 'text/markdown, text/html;q=0.9, */*;q=0.5', 'accept-encoding': 'identity' };
const TEXT_TYPE = /^text\/|^application\/(?:[\w.-]+\+)?(?:json|xml|javascript|x?-?yaml|toml)\b/;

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
  const charset = /charset="?([\w-]+)/.exec(page.type)?.[1];
  const text = withLineFeeds(new TextDecoder(charset).decode(Buffer.concat(page.chunks)));
  return { text: page.type.includes('html') ? (await import('./html')).toMarkdown(text, url) : text };
}

class IncomingPage implements BodyReader {
  type = '';
  movedTo?: string;
  readonly chunks: Buffer[] = [];
  private size = 0;

  begin({ statusCode = 0, headers }: IncomingMessage): boolean {
    if (statusCode >= 300 && statusCode < 400) this.movedTo = headers.location;
    if (this.movedTo !== undefined) return true;
    if (statusCode >= 300) throw new Error(`the server answered HTTP ${statusCode}`);
    this.type = headers['content-type']?.toLowerCase() ?? 'text/plain';
    if (!TEXT_TYPE.test(this.type)) throw new Error(`it is not text, but ${this.type.slice(0, 80)}`);
    if ((headers['content-encoding'] ?? 'identity') !== 'identity')
      throw new Error('the server compressed it, although it was asked not to');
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
