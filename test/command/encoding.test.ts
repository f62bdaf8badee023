import { expect } from 'vitest';
import { DONE } from '../support/replies';
import { test } from '../support/sandbox';

test.for(['klingon', 'base64', 'utf-16', ''])('--encoding %j is bad usage', async (encoding, { box }) => {
  await box.serve(() => DONE);
  expect(await box.run({ encoding, exit: 2 })).toContain('--encoding takes');
});

test('standard input is read in the named encoding, and bytes that do not decode are reported', async ({ box }) => {
  const turns = await box.serve(() => DONE);
  const piped = { prompt: '-', input: Buffer.from('café', 'latin1') };
  await box.run({ ...piped, encoding: 'latin1' });
  expect(JSON.stringify(turns[0])).toContain('café');
  expect(await box.run(piped)).toContain('not valid utf-8');
});
