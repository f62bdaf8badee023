import { expect, test } from 'vitest';
import { FIRST_CHARACTERS } from './openings';
import { beginningsOf, pattern } from './pattern';
import { DIALECTS } from './table';

test('the quick test passes over no dialect', () => {
  const first = Object.values(DIALECTS).flatMap(({ opening }) => beginningsOf(pattern(...opening), 1));
  expect(new Set(first)).toEqual(new Set(FIRST_CHARACTERS));
});
