import { expect, test } from 'vitest';
import { simulate } from './run';

test('no invariant breaks in 120 random sessions', { timeout: 300_000 }, async () => {
  const { tally, violations } = await simulate(120);
  expect(violations).toEqual([]);
  // The runs prove little unless they reach these.
  const reached = ['continue', 'keep', 'discard', 'stop', 'crash', 'disk fault', 'incomplete', 'draft finished'];
  const slips = ['wrong piece', 'piece in prose', 'whole draft offered', 'continueKept', 'undoDiscard'];
  const readings = ['call as text', 'draft from text', 'respelt call', 'loose edit'];
  expect(Object.keys(tally)).toEqual(expect.arrayContaining([...reached, ...slips, ...readings]));
});
