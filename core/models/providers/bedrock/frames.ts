// Reads AWS's binary event stream: frames that begin with their length and end with a checksum.
import { EventStreamCodec } from '@smithy/eventstream-codec';
import { describeError } from '../../../base/errors';
import { isObject } from '../../../base/values';
import { Failure } from '../../failure';
import { type Fields, fieldsOf, parseJson, textOf } from '../../json';
import { addressOf, streamFailure } from '../../net/serverErrors';
import type { BodyReader } from '../../net/transfer';

const LENGTH_BYTES = 4;
/** More than the format allows. Any text, read as a length, is larger still. */
const MAX_FRAME_BYTES = 32 * 1024 * 1024;

/** The status that each exception has when it comes before the stream. Any other is the server's own fault. */
const EXCEPTION_STATUSES = new Map([
  ['validationException', 400],
  ['throttlingException', 429],
  ['serviceUnavailableException', 503],
]);

const textOfBytes = (bytes: Uint8Array): string => Buffer.from(bytes).toString();
const codec = new EventStreamCodec(textOfBytes, (text) => Buffer.from(text));

export function frameStream(url: URL, onEvent: (type: string, event: Fields) => void): BodyReader {
  let held: Buffer[] = [];
  let size = 0;
  let needed = LENGTH_BYTES;
  let started = false;

  function deliver(frame: Buffer): void {
    const { headers, body } = decode(frame);
    const header = (name: string): string => textOf(headers[name]?.value);
    const json = parseJson(textOfBytes(body));
    started = true;
    if (header(':message-type') !== 'event') {
      const type = header(':exception-type') || header(':error-code');
      const message = textOf(fieldsOf(json).message) || header(':error-message') || type;
      throw streamFailure(url, { message, status: EXCEPTION_STATUSES.get(type) });
    }
    // Skipping an event would leave a hole in a file.
    if (!isObject(json)) throw damaged('An event is not JSON.');
    onEvent(header(':event-type'), json);
  }

  function nextLength(bytes: Buffer): number {
    if (bytes.length < LENGTH_BYTES) return LENGTH_BYTES;
    const length = bytes.readUInt32BE();
    if (length <= MAX_FRAME_BYTES) return length;
    if (started) throw damaged('A frame has an impossible length.');
    const message = `${addressOf(url)} did not answer with Bedrock's event stream. Check the base URL, and whether the network wants a sign-in.`;
    throw new Failure('notFound', message);
  }

  return {
    read(bytes) {
      held.push(bytes);
      size += bytes.length;
      if (size < needed) return false;
      let rest = Buffer.concat(held);
      for (needed = nextLength(rest); rest.length >= needed; needed = nextLength(rest)) {
        deliver(rest.subarray(0, needed));
        rest = rest.subarray(needed);
      }
      held = [rest];
      size = rest.length;
      return false;
    },
    // A frame torn by the end of the stream has no checksum to vouch for it, so it is dropped.
    end() {},
  };
}

function decode(frame: Buffer): ReturnType<EventStreamCodec['decode']> {
  try {
    return codec.decode(frame);
  } catch (error) {
    throw damaged(describeError(error));
  }
}

function damaged(said: string): Failure {
  return new Failure('server', 'The reply was damaged on its way. Try again.', { said });
}
