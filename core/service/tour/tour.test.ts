// The tour, cut at other places than its own.
import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { test } from '../../../test/support/sandbox';
import { TOUR_FILE } from './tourFile';

test('Stop during its resume keeps what had arrived, a typed message is answered, and the file ends whole', async ({
  box,
}) => {
  const agent = startAgent(box);
  await agent.conversation.handle({ type: 'choose', model: 'tour' });
  await agent.send('Show me.');
  const draft = () => agent.session().drafts[0].text;
  const cutAt = draft().length;
  const resuming = agent.choose('continue');
  await expect.poll(() => agent.session().reply?.calls[0]?.args.includes('level >= after'), { interval: 5 }).toBe(true);
  await agent.conversation.handle({ type: 'stop' });
  await resuming;
  expect([draft().length > cutAt, TOUR_FILE.startsWith(draft()), box.list()]).toEqual([true, true, []]);

  await agent.send('What is 2 + 2?');
  expect(agent.session().history.findLast(({ kind }) => kind === 'reply').text).toContain('only the script');
  await agent.choose('continue');
  box.expectFile('tides.py', TOUR_FILE);
});
