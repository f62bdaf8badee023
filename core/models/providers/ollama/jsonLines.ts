import { StringDecoder } from 'node:string_decoder';
import { isObject } from '../../../base/values';
import { Failure } from '../../failure';
import { type Fields, parseJson } from '../../json';
import { addressOf } from '../../net/serverErrors';
import type { BodyReader } from '../../net/transfer';
import { MAX_EVENT_LENGTH, Oversized } from '../../reply/incomingReply';

/** Reads one JSON object a line, until `onLine` returns true. */
export function jsonLines(url: URL, onLine: (line: Fields) => boolean): BodyReader {
  const decoder = new StringDecoder('utf8');
  let partial = '';
  let begun = false;

  const deliver = (line: string): boolean => {
    if (!line.trim()) return false;
    const json = parseJson(line);
    // Skipping a line would leave a hole in a file.
    if (!isObject(json)) throw begun ? new Failure('server', 'Ollama sent a line that is not JSON.') : notOllama(url);
    begun = true;
    return onLine(json);
  };

  return {
    read(bytes) {
      const lines = decoder.write(bytes).split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      if (partial.length > MAX_EVENT_LENGTH) throw new Oversized('reply');
      return lines.some(deliver);
    },
    end() {
      const torn = partial.startsWith('{') && parseJson(partial) === undefined;
      if (!torn) deliver(partial);
    },
  };
}

function notOllama(url: URL): Failure {
  return new Failure('notFound', `${addressOf(url)} did not answer as Ollama does. Check the base URL.`);
}
