import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

test('after a crash, a whole command that was awaiting approval is not said to be cut off', async ({ box }) => {
  const turns = await box.serve(inOrder([call('run_command', { command: 'touch a' }), DONE]));
  const first = startAgent(box, { settings: { approve: 'ask' }, answer: () => ({ type: 'withdraw', messageId: '' }) });
  void first.send();
  await expect.poll(() => first.asked.length).toBe(1);
  first.conversation.store.close();

  const second = startAgent(box, { sessionId: first.session().id });
  await second.conversation.recover();
  expect(second.calls()).toMatchObject([
    { status: 'canceled', result: { summary: expect.stringMatching(/^Not run/) } },
  ]);
  expect(second.notes()).toEqual(['Interrupted. Holdfast was closed or crashed.']);
  await second.send();
  expect([turns[1].told.includes('cut off'), box.list()]).toEqual([false, []]);
});
