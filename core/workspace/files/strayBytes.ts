// Bytes that do not decode survive in the text as halves of surrogate pairs, which no real text holds.

export interface Codec {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

const STAND_IN_BASE = 0xdc00;
const STAND_INS = /([\udc80-\udcff]+)/u;
/** No encoding uses a byte below 0x30 inside a character, so each such run decodes on its own. */
const RUN = /[\x80-\xff][\x30-\xff]*/g;
const HIGH_BYTE = /[\x80-\xff]/g;
const NOT_ASCII = /\P{ASCII}/gu;

export function decodeWithStrays(bytes: Buffer, codec: Codec): string {
  return bytes.toString('latin1').replace(RUN, (run) => {
    const stored = Buffer.from(run, 'latin1');
    const text = codec.decode(stored);
    // Some code pages of the library map U+FFFD back to one of their unassigned bytes.
    if (!text.includes('\ufffd') && codec.encode(text).equals(stored)) return text;
    return run.replace(HIGH_BYTE, (byte) => String.fromCharCode(STAND_IN_BASE + byte.charCodeAt(0)));
  });
}

export function encodeWithStrays(text: string, codec: Codec): Buffer {
  const original = (standIns: string): Buffer =>
    Buffer.from([...standIns].map((standIn) => standIn.charCodeAt(0) - STAND_IN_BASE));
  return Buffer.concat(text.split(STAND_INS).map((part, at) => (at % 2 ? original(part) : codec.encode(part))));
}

/** Whether `after` has some character beyond ASCII more often than `before` has. */
export function addsNonAscii(before: string, after: string): boolean {
  const counts = new Map<string, number>();
  for (const [character] of before.matchAll(NOT_ASCII)) counts.set(character, (counts.get(character) ?? 0) + 1);
  for (const [character] of after.matchAll(NOT_ASCII)) {
    const left = counts.get(character) ?? 0;
    if (left === 0) return true;
    counts.set(character, left - 1);
  }
  return false;
}
