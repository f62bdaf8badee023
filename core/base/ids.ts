import { randomBytes } from 'node:crypto';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789';

/** Nine letters and digits: the one shape of call id that every provider accepts. */
export function newId(): string {
  return Array.from(randomBytes(9), (byte) => ALPHABET[byte % ALPHABET.length]).join('');
}
