import fc from 'fast-check';
import { expect, test } from 'vitest';
import { partialArgs } from './recover';
import { Scanner, scan } from './scanner';

const RUNS = { seed: 7, numRuns: 500 };
const escapeAll = (json: string) =>
  json.replace(/[^ -~\n]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const anyText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom('"', '\\', '\n', '😀', 'u', ' ') }),
);
const documents = fc
  .tuple(fc.dictionary(anyText, fc.oneof(fc.jsonValue({ maxDepth: 4 }), anyText)), fc.boolean(), fc.nat(2))
  .map(([value, escaped, indent]) => (escaped ? escapeAll : String)(JSON.stringify(value, null, indent)));

function scanInChunks(text: string, sizes: number[]) {
  const scanner = new Scanner();
  for (let at = 0, n = 0; at < text.length; at += sizes[n++ % sizes.length]) {
    scanner.push(text.slice(at, at + sizes[n % sizes.length]));
  }
  return scanner;
}
const chunkings = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

test('gives what JSON.parse gives, under any chunking', () => {
  fc.assert(
    fc.property(documents, chunkings, (json, sizes) => {
      const scanner = scanInChunks(json, sizes);
      expect(scanner.complete).toBe(true);
      expect(JSON.stringify(scanner.value)).toBe(JSON.stringify(JSON.parse(json)));
    }),
    RUNS,
  );
});

/** Escapes raw line breaks and stray backslashes, and drops trailing commas, without the scanner's help. */
function strictJson(text: string) {
  const inString = (mark: string) => (mark === '\\' ? '\\\\' : mark === '\n' ? '\\n' : mark);
  return text.replace(/"(?:[^"\\]|\\.)*"|,(?=\s*[}\]])/gs, (part) =>
    part === ',' ? '' : part.replace(/\\(?:["\\/bfnrt]|u[\da-fA-F]{4})?|\n/g, inString),
  );
}

test('calls damaged text complete exactly when JSON.parse accepts it, once its strings are respelt', () => {
  const damage = fc.constantFrom('', ',', '"', '}', ']', '\\', '\n', '0', 'e', ':', '-');
  fc.assert(
    fc.property(documents, fc.nat(), damage, chunkings, (json, place, inserted, sizes) => {
      const at = 1 + (place % (json.length - 1));
      const damaged = json.slice(0, at) + inserted + json.slice(at + 1);
      const { complete, value } = scanInChunks(damaged, sizes);
      if (complete) expect(JSON.stringify(value)).toBe(JSON.stringify(JSON.parse(strictJson(damaged))));
      else expect(() => JSON.parse(damaged)).toThrow();
    }),
    RUNS,
  );
});

test('at every cut the open string is a well-formed prefix that lacks at most one character', () => {
  fc.assert(
    fc.property(anyText, fc.boolean(), (content, escaped) => {
      const encode = (text: string) => (escaped ? escapeAll : String)(JSON.stringify({ content: text }));
      const json = encode(content);
      for (let cut = '{"content":"'.length; cut < json.length - 1; cut++) {
        const { open, error } = scan(json.slice(0, cut));
        expect(error).toBeUndefined();
        expect(content.startsWith(open.text) && open.text.isWellFormed()).toBe(true);
        expect(cut - (encode(open.text).length - 2)).toBeLessThan('\\ud83d\\ude00'.length);
      }
    }),
    { ...RUNS, numRuns: 150 },
  );
});

test.each([
  ['{"edits":[{"a":"1"},{"a":"x', { edits: [{ a: '1' }, { a: 'x' }] }],
  ['{"list":["a","b', { list: ['a', 'b'] }],
  ['{"n":12', {}],
  ['{"pa', {}],
  ['["a', {}],
])('a cut number or key is not a value yet: %s', (cut, expected) => {
  expect(partialArgs(scan(cut))).toEqual(expected);
});

test('"__proto__" is an ordinary key', () => {
  expect(partialArgs(scan('{"__proto__":{"path":"a"}}')).path).toBeUndefined();
});
