import { isUtf8 } from 'node:buffer';
import { decodeWithStrays, encodeWithStrays, isMostlyUtf8, WITH_STRAY_BYTES } from './strayBytes';

/** How text is stored. A file's format is only ever one that gives its bytes back exactly. */
export interface Format {
  encoding: string;
  bom: boolean;
}

export interface Decoded {
  text: string;
  format: Format;
}

export const UTF8: Format = { encoding: 'utf-8', bom: false };

const BOM = '\ufeff';
const SAMPLE_BYTES = 8_192;

/** The text of a file, or undefined if it is binary. */
export async function decode(bytes: Buffer): Promise<Decoded | undefined> {
  for (const encoding of await likelyEncodings(bytes)) {
    const text = await toText(bytes, encoding);
    const exact = encoding === 'utf-8' || (text.isWellFormed() && (await toBytes(text, encoding)).equals(bytes));
    const bom = text.startsWith(BOM);
    if (exact && !text.includes('\0')) return { text: bom ? text.slice(1) : text, format: { encoding, bom } };
  }
  return undefined;
}

/** Throws, naming the character, if the encoding cannot hold the text. */
export async function encode(text: string, { encoding, bom }: Format): Promise<Buffer> {
  const marked = bom && !text.startsWith(BOM) ? BOM + text : text;
  if (await canHold(marked, encoding)) return toBytes(marked, encoding);
  for (const character of new Set(text)) {
    if (await canHold(character, encoding)) continue;
    const point = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    throw new Error(`its encoding, ${encoding}, cannot hold the character "${character.toWellFormed()}" (U+${point})`);
  }
  throw new Error(`its encoding, ${encoding}, cannot hold this text`);
}

export async function canHold(text: string, encoding: string): Promise<boolean> {
  if (encoding.startsWith('utf-')) return text.isWellFormed();
  return (await toText(await toBytes(text, encoding), encoding)) === text;
}

async function likelyEncodings(bytes: Buffer): Promise<string[]> {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return ['utf-16le'];
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return ['utf-16be'];
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (sample.includes(0)) return unmarkedUtf16(sample);
  if (isUtf8(bytes)) return ['utf-8'];
  if (sample.filter(isControl).length > sample.length / 20) return [];
  return [...(isMostlyUtf8(bytes) ? [WITH_STRAY_BYTES] : []), ...(await legacyEncodings(bytes))];
}

function isControl(byte: number): boolean {
  return byte < 9 || (byte > 13 && byte < 27);
}

/** Mostly Latin text in UTF-16 has a zero beside almost every letter. */
function unmarkedUtf16(sample: Buffer): string[] {
  const mostlyLetters = (low: number): boolean =>
    sample.filter((byte, at) => at % 2 === low && !isControl(byte) && sample[at ^ 1] === 0).length >
    sample.length * 0.4;
  return [...(mostlyLetters(0) ? ['utf-16le'] : []), ...(mostlyLetters(1) ? ['utf-16be'] : [])];
}

async function legacyEncodings(bytes: Buffer): Promise<string[]> {
  const raw = bytes.toString('latin1');
  // Latin-1 comes last because it fits any bytes.
  const western = /[\x80-\x9f]/.test(raw) ? ['windows-1252', 'latin1'] : ['latin1'];
  // Other scripts make runs of high bytes. Without those, a detector's guess is worse than none.
  if (!/[\x80-\xff]{4}/.test(raw)) return western;
  const [{ default: chardet }, { default: iconv }] = await Promise.all([import('chardet'), import('iconv-lite')]);
  const foreignLines = raw.split('\n').filter((line) => /[\x80-\xff]/.test(line));
  const guesses = chardet.analyse(Buffer.from(foreignLines.join('\n').slice(0, SAMPLE_BYTES), 'latin1'));
  const names = guesses.map(({ name }) => name.toLowerCase());
  return [...names.filter((name) => !name.startsWith('utf') && iconv.encodingExists(name)), ...western];
}

async function toText(bytes: Buffer, encoding: string): Promise<string> {
  if (encoding === 'utf-8') return bytes.toString();
  if (encoding === WITH_STRAY_BYTES) return decodeWithStrays(bytes);
  return (await import('iconv-lite')).default.decode(bytes, encoding, { stripBOM: false });
}

async function toBytes(text: string, encoding: string): Promise<Buffer> {
  if (encoding === 'utf-8') return Buffer.from(text);
  if (encoding === WITH_STRAY_BYTES) return encodeWithStrays(text);
  return (await import('iconv-lite')).default.encode(text, encoding);
}
