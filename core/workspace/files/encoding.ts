// Bytes to text and back. No encoding is guessed: it is the BOM's, else the one that the user named.
import { isUtf8 } from 'node:buffer';
import type { Decoded, Format } from '../../protocol/writes';
import type { Machine } from '../host';

export const UTF8: Format = { encoding: 'utf-8', bom: false };

export const NAME_THE_ENCODING =
  'The user can name its encoding with the files.encoding setting in the editor, or with --encoding for the command.';

const BOM = '\ufeff';
const SAMPLE_BYTES = 8_192;
const ASCII = String.fromCharCode(...Array(128).keys());

const ENCODINGS_BY_BOM = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };

/** The editor spells these without hyphens. As it does, a new file in UTF-16 gets a BOM. */
const UNICODE_FORMATS = new Map<string, Format>([
  ['utf8', UTF8],
  ['utf8bom', { encoding: 'utf-8', bom: true }],
  ['utf16le', { encoding: 'utf-16le', bom: true }],
  ['utf16be', { encoding: 'utf-16be', bom: true }],
]);
const STAND_IN_BASE = 0xdc00;
const STAND_INS = /([\udc80-\udcff]+)/u;
/** No encoding uses a byte below 0x30 inside a character, so each such run decodes on its own. */
const RUN = /[\x80-\xff][\x30-\xff]*/g;
const HIGH_BYTE = /[\x80-\xff]/g;
const NOT_ASCII = /\P{ASCII}/gu;

/** The name of a file's encoding, unless its BOM says otherwise. */
export async function encodingOf(machine: Machine, file: string): Promise<string> {
  return (await machine.encodingOf?.(file)) ?? 'utf-8';
}

/** The format of a new file in the encoding of this name. */
export function formatNamed(name: string): Format {
  const encoding = name.toLowerCase();
  return UNICODE_FORMATS.get(encoding.replace(/[-_]/g, '')) ?? { encoding, bom: false };
}

/** The library also knows names such as "base64", in which no text file is stored. */
export async function isTextEncoding(name: string): Promise<boolean> {
  const { encoding } = formatNamed(name);
  if (['utf-8', 'utf-16le', 'utf-16be'].includes(encoding)) return true;
  const { default: iconv } = await import('iconv-lite');
  return iconv.encodingExists(encoding) && iconv.encode(ASCII, encoding).equals(Buffer.from(ASCII));
}

/** The format of a file that begins with these bytes. `named` is the encoding to use if there is no BOM. */
export function formatOf(bytes: Buffer, named: string): Format {
  const start = bytes.toString('hex', 0, 3);
  const marked = Object.entries(ENCODINGS_BY_BOM).find(([hex]) => start.startsWith(hex))?.[1];
  return { encoding: marked ?? formatNamed(named).encoding, bom: marked !== undefined };
}

/** For files that no choice of encoding may change the meaning of: UTF-8, unless a BOM says otherwise. */
export function decodeUnicode(bytes: Buffer): string {
  return new TextDecoder(formatOf(bytes, 'utf-8').encoding).decode(bytes);
}

/** The text of a file, or undefined if it is binary. */
export async function decode(bytes: Buffer, named: string): Promise<Decoded | undefined> {
  const format = formatOf(bytes, named);
  const { encoding } = format;
  const codec = await codecFor(encoding);
  const body = bytes.subarray(format.bom ? codec.encode(BOM).length : 0);
  const text = codec.decode(body);
  if (text.includes('\0')) return undefined;
  const unassigned = !encoding.startsWith('utf-') && text.includes('\ufffd');
  const isExact = encoding === 'utf-8' ? isUtf8(body) : text.isWellFormed() && codec.encode(text).equals(body);
  if (isExact && !unassigned) return { text, format };
  if (hasManyControlBytes(body)) return undefined;
  const withStrays = decodeWithStrays(body, codec);
  const exact = encodeWithStrays(withStrays, codec).equals(body);
  return exact ? { text: withStrays, format: { ...format, strays: true } } : undefined;
}

/** A text and a format that give these very bytes back, whatever they are. It is not meant to be read. */
export function verbatim(bytes: Buffer): Decoded {
  if (isUtf8(bytes)) return { text: bytes.toString(), format: UTF8 };
  return { text: bytes.toString('latin1'), format: { encoding: 'latin1', bom: false } };
}

/** Throws, naming the character, if the encoding cannot hold the text. */
export async function encode(text: string, { encoding, bom, strays }: Format): Promise<Buffer> {
  const marked = bom && !text.startsWith(BOM) ? BOM + text : text;
  const codec = await codecFor(encoding);
  if (strays) return encodeWithStrays(marked, codec);
  if (await canHold(marked, encoding)) return codec.encode(marked);
  for (const character of new Set(text)) {
    if (await canHold(character, encoding)) continue;
    const point = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    throw new Error(`its encoding, ${encoding}, cannot hold the character "${character.toWellFormed()}" (U+${point})`);
  }
  throw new Error(`its encoding, ${encoding}, cannot hold this text`);
}

export async function canHold(text: string, encoding: string): Promise<boolean> {
  if (encoding.startsWith('utf-')) return text.isWellFormed();
  const codec = await codecFor(encoding);
  return codec.decode(codec.encode(text)) === text;
}

/** Why a file with stray bytes cannot take `change`, and what to do about it. */
export function strayBytesError({ encoding }: Format, change: string): Error {
  return new Error(
    `some of its bytes are not valid ${encoding}, so ${change} could damage it. ` +
      `Edits that leave those bytes alone and add only ASCII work. ${NAME_THE_ENCODING}`,
  );
}

function hasManyControlBytes(bytes: Buffer): boolean {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  return sample.filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length > sample.length / 20;
}

/** UTF-8 is spared the time that the library takes to load. */
async function codecFor(encoding: string): Promise<Codec> {
  if (encoding === 'utf-8') return { decode: (bytes) => bytes.toString(), encode: (text) => Buffer.from(text) };
  const { default: iconv } = await import('iconv-lite');
  return {
    decode: (bytes) => iconv.decode(bytes, encoding, { stripBOM: false }),
    encode: (text) => iconv.encode(text, encoding),
  };
}

// Bytes that do not decode survive in the text as halves of surrogate pairs, which no real text holds.

export interface Codec {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

function decodeWithStrays(bytes: Buffer, codec: Codec): string {
  return bytes.toString('latin1').replace(RUN, (run) => {
    const stored = Buffer.from(run, 'latin1');
    const text = codec.decode(stored);
    // Some code pages of the library map U+FFFD back to one of their unassigned bytes.
    if (!text.includes('\ufffd') && codec.encode(text).equals(stored)) return text;
    return run.replace(HIGH_BYTE, (byte) => String.fromCharCode(STAND_IN_BASE + byte.charCodeAt(0)));
  });
}

function encodeWithStrays(text: string, codec: Codec): Buffer {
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
