import fc from 'fast-check';
import { expect, test } from 'vitest';
import { merge } from './merge';

const merged = async (...texts) =>
  (await merge(...texts.map((text) => Buffer.from(text, 'latin1'))))?.toString('latin1');

test.for([
  ['neighbouring lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n'],
  ['the same change on both sides', 'a\nb\nc\n', 'A\nb\nc\n', 'A\nb\nC\n', 'A\nb\nC\n'],
  ['an insertion beside a change', 'a\n', 'a\nb\n', 'A\n', 'A\nb\n'],
  ['bytes that are not UTF-8', '\xe9\r\nb\r\n', '\xe9\r\nB\r\n', '\xfc\r\nb\r\n', '\xfc\r\nB\r\n'],
  ['two changes to one line', 'a\n', 'b\n', 'c\n', undefined],
  ['two insertions in one place', 'a\n', 'a\nb\n', 'a\nc\n', undefined],
  ['an insertion into removed lines', 'a\nb\n', 'a\nx\nb\n', '', undefined],
  ['a line that would be joined to the next', 'a\n', 'a\nb\n', 'A', undefined],
  ['binary files', '\0\na\nb\n', '\0\nA\nb\n', '\0\na\nB\n', undefined],
])('%s', async ([, base, ours, theirs, expected]) => {
  expect([await merged(base, ours, theirs), await merged(base, theirs, ours)]).toEqual([expected, expected]);
});

test('a side that changed nothing gives the other side', () => {
  const text = fc.string({ unit: fc.constantFrom('a\n', 'b\n', '\n', 'c'), maxLength: 12 });
  const property = fc.asyncProperty(text, text, async (base, side) => (await merged(base, base, side)) === side);
  return fc.assert(property, { seed: 14 });
});
