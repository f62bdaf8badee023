import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, escaped, inOrder, sampleFile } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

const FILE = sampleFile(3_000);
const cutWrite = {
  calls: [{ name: 'write_file', args: escaped({ path: 'a.py', content: FILE }).slice(0, 2_000) }],
  finish: 'length',
};

test('a long talk is compacted by itself, and no request outgrows the window', async ({ box }) => {
  const turns = await box.serve((turn) => ({ text: `Reply ${turn.index}. ${'Many words. '.repeat(200)}` }));
  const user = startAgent(box, { config: { contextLength: 8_000 } });
  for (let n = 0; n < 20; n++) await user.send(`Question ${n}.`);
  expect(Math.max(...turns.map(({ promptTokens }) => promptTokens))).toBeLessThanOrEqual((8_000 * 2) / 3);
  expect(turns.at(-1).rawBody).toMatch(/Summary\..*Reply 18\..*Question 19\./s);
  expect(user.session().history[0].text).toBe('Question 0.');
});

test('a waiting draft survives compaction and is finished', async ({ box }) => {
  const rest = (turn) => call('continue_file', { path: 'a.py', content: FILE.slice(FILE.indexOf(turn.anchor)) });
  const turns = await box.serve(inOrder([cutWrite, rest]));
  const user = startAgent(box);
  await user.send('Write the calculator.');
  await user.conversation.handle({ type: 'compact' });
  await user.choose('continue');
  expect(turns[1].messages.map(({ role }) => role)).toEqual(['system', 'user']);
  expect(turns[1].told).toContain('Write the calculator.');
  box.expectFile('a.py', FILE);
});

test('with the server down, compaction falls back to excerpts', async ({ box }) => {
  await box.serve(() => ({ text: 'The answer is 42.' }));
  const user = startAgent(box);
  await user.send('What is the answer?');
  box.model.close();
  await user.conversation.handle({ type: 'compact' });
  const turns = await box.serve(() => DONE);
  await user.send('Thanks.');
  expect(user.notes()).toEqual([expect.stringContaining('excerpts')]);
  expect(turns[0].told).toMatch(/summarised.*What is the answer\?.*is 42\..*Thanks\./s);
});
