// UTF-8 with a few bytes that are not. Each stray byte stands in the text as a private-use character, and so survives.
import { isUtf8 } from 'node:buffer';

export const WITH_STRAY_BYTES = 'utf-8 with stray bytes';

const STAND_IN_BASE = 0xf700;
const STAND_IN = /([\uf780-\uf7ff])/;
const SEQUENCE_OR_BYTE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

export function isMostlyUtf8(bytes: Buffer): boolean {
  const parts = bytes.toString('latin1').match(SEQUENCE_OR_BYTE) ?? [];
  const inSequences = parts.reduce((sum, { length }) => sum + (length > 1 ? length : 0), 0);
  return inSequences > parts.filter(({ length }) => length === 1).length * 1.5;
}

export function decodeWithStrays(bytes: Buffer): string {
  return bytes.toString('latin1').replace(SEQUENCE_OR_BYTE, (part) => {
    const sequence = Buffer.from(part, 'latin1');
    return isUtf8(sequence)
      ? sequence.toString()
      : String.fromCharCode(...[...sequence].map((byte) => STAND_IN_BASE + byte));
  });
}

export function encodeWithStrays(text: string): Buffer {
  const parts = text.split(STAND_IN);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - STAND_IN_BASE) : Buffer.from(part))),
  );
}
