const ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789';

/** Nine letters and digits: the one shape of call id that every provider accepts. It is unique, but no secret. */
export function newId(): string {
  return Array.from({ length: 9 }, () => ALPHABET[Math.floor(Math.random() * ALPHABET.length)]).join('');
}
