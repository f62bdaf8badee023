import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../json';
import { chunkParser } from './parser';

const SHAPES = [
  (value) => `{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":${value}}}]}}]}`,
  (value) => `{"choices":[{"delta":{"tool_calls":[{"index":1,"function":{"arguments":${value}}}]}}]}`,
  (value) => `{"choices":[{"delta":{"tool_calls":[{"function":{"arguments": ${value}}}]},"finish_reason":"length"}]}`,
  (value) => `{"arguments":${value},"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"a"}}]}}]}`,
  (value) => `{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":${value},"arguments":"a"}}]}}]}`,
];
const VALUES = ['"a"', '""', '"\\"arguments\\":"', '"\\u00e9"', '"a","name":"b"', '"a', 'null', '{"a":1}', ''];

test('every chunk is read as if it were parsed whole', () => {
  const chunks = fc.array(fc.tuple(fc.constantFrom(...SHAPES), fc.constantFrom(...VALUES)), { minLength: 8 });
  const property = fc.property(chunks, (all) => {
    const parse = chunkParser();
    for (const [shape, value] of all) expect(parse(shape(value))).toEqual(parseJson(shape(value)));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
