import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { Failure } from '../failure';
import { parseJson } from '../json';
import { addressOf, streamFailure } from '../net/serverErrors';
import type { BodyReader } from '../net/transfer';
import type { IncomingReply } from './incomingReply';
import { MAX_EVENT_LENGTH, Oversized } from './incomingReply';

/**
 * Reads server-sent events whose data is JSON. A server that ignores `stream` and answers with one JSON body
 * gives one event.
 */
export function eventStream(
  url: URL,
  reply: IncomingReply,
  onJson: (json: unknown) => void,
  parse = parseJson,
): BodyReader {
  const decoder = new StringDecoder('utf8');
  let format: 'events' | 'json' | undefined;
  let body = '';
  let done = false;
  let ended = false;

  const deliver = (data: string): void => {
    const json = parse(data);
    if (json !== undefined) onJson(json);
    // Skipping an event would leave a hole in a file. Only the last may be torn, by the end of the stream.
    else if (!ended) throw new Failure('server', 'The server sent an event that is not JSON.');
  };
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent({ event, data }) {
      if (done) return;
      if (event === 'error') throw streamFailure(url, parseJson(data) ?? data);
      if (data.startsWith('[DONE]')) done = true;
      else if (data && event !== 'ping') deliver(data);
    },
    onError({ type, field, value = '' }) {
      if (type === 'max-buffer-size-exceeded') throw new Oversized('reply');
      // Some llama.cpp builds report an error in a field of that name.
      if (field === 'error') throw streamFailure(url, parseJson(value) ?? value);
    },
  });

  return {
    endsByItself: true,
    read(bytes) {
      let text = decoder.write(bytes);
      if (!format) {
        text = text.trimStart();
        if (text.startsWith('<')) throw notAnApi(url);
        if (text) format = text.startsWith('{') ? 'json' : 'events';
      }
      if (format === 'json') body += text;
      else reply.gathering(() => parser.feed(text));
      if (body.length > MAX_EVENT_LENGTH) throw new Oversized('reply');
      return done;
    },
    end() {
      if (format === 'json') return deliver(body);
      ended = true;
      parser.feed('\n\n');
    },
  };
}

function notAnApi(url: URL): Failure {
  const message =
    `${addressOf(url)} answered with an HTML page, not a model's reply. ` +
    'Check the base URL, and whether the network wants a sign-in.';
  return new Failure('notFound', message);
}
