// Bedrock's events, as the bytes it sends.
import { EventStreamCodec } from '@smithy/eventstream-codec';

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

export function frame(fields, json) {
  const headers = Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, { type: 'string', value }]));
  return Buffer.from(codec.encode({ headers, body: Buffer.from(json ? JSON.stringify(json) : '') }));
}

export const event = (type, json) => frame({ ':message-type': 'event', ':event-type': type }, json);
export const exception = (type, message) =>
  frame({ ':message-type': 'exception', ':exception-type': type }, { message });
export const delta = (contentBlockIndex, delta) => event('contentBlockDelta', { contentBlockIndex, delta });
export const startCall = (contentBlockIndex, name) =>
  event('contentBlockStart', { contentBlockIndex, start: { toolUse: { toolUseId: `t${contentBlockIndex}`, name } } });
export const stop = (stopReason) => event('messageStop', { stopReason });
export const sends =
  (...frames) =>
  (response) =>
    response.end(Buffer.concat(frames));
