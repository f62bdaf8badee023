import { expect, test } from 'vitest';
import { summariseDiff } from './diffSummary';

test.each(['', 'old\n'])('whatever a summary leaves out is marked, with %j before', async (before) => {
  const { lines } = await summariseDiff(before, `${'x'.repeat(199)}😀; rm -rf data\n${'more\n'.repeat(60)}`);
  expect(lines.find(({ kind }) => kind === 'added').text).toBe(`${'x'.repeat(199)}… [15 more characters]`);
  expect(lines.at(-1)).toEqual({ kind: 'gap', text: `${before ? 22 : 21} more lines` });
});
