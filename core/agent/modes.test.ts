import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const write = call('write_file', { path: 'a', content: 'one\ntwo\n' });

test.for(['plan', 'untrusted'] as const)(
  '%s: nothing can change, even with everything approved',
  async (readOnly, { box }) => {
    box.write('b', 'readable');
    const cut = { calls: [{ name: 'write_file', args: '{"path":"c","content":"half' }], finish: 'length' };
    const turns = await box.serve(
      inOrder([write, call('run_command', { command: 'touch c' }), call('read_file', { path: 'b' }), cut]),
    );
    const user = startAgent(box, { settings: { readOnly } });
    await user.send();
    await user.choose('continue');
    await user.choose('keep');
    expect([box.list(), turns.length]).toEqual([['b'], 4]);
    expect(turns.map(({ told }) => /nothing can be changed/.test(told))).toEqual([false, true, true, false]);
    expect(JSON.stringify(turns[0].body.tools)).not.toMatch(/"name":"(write_file|run_command)"/);
  },
);

test('turning plan mode on stops a call that was already awaiting approval', async ({ box }) => {
  await box.serve(inOrder([call('run_command', { command: 'touch a' })]));
  const answer = (callId: string) => {
    user.settings.readOnly = 'plan';
    return { type: 'accept', callId } as const;
  };
  const user = startAgent(box, { settings: { approve: 'ask' }, answer });
  await user.send();
  expect([box.list(), user.calls()[0].status]).toEqual([[], 'errored']);
});

test('a reason for rejecting reaches the model', async ({ box }) => {
  const turns = await box.serve(inOrder([write]));
  await startAgent(box, {
    settings: { approve: 'ask' },
    answer: (callId) => ({ type: 'reject', callId, reason: 'Use b.' }),
  }).send();
  expect(turns[1].told).toContain('Reason: Use b.');
});
