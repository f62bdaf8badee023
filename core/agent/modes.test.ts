import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { testWith } from '../../test/support/missing';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const write = call('write_file', { path: 'a', content: 'one\ntwo\n' });

testWith('sandbox').for(['plan', 'untrusted'] as const)(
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
    const refused = turns.map(({ told }) => /nothing can be changed|sandbox of plan mode/.test(told));
    expect(refused).toEqual([false, true, true, false]);
    const offered = turns[0].body.tools.map((tool) => tool.function.name);
    expect([offered.includes('write_file'), offered.includes('run_command')]).toEqual([false, readOnly === 'plan']);
  },
);

testWith('sandbox').for([
  [write, { status: 'errored' }],
  [call('run_command', { command: 'touch a' }), { sandbox: 'readOnly' }],
])(
  'turning plan mode on holds for a call that was already awaiting approval: %#',
  async ([reply, outcome], { box }) => {
    await box.serve(inOrder([reply]));
    const answer = () => {
      user.settings.readOnly = 'plan';
      return { choice: 'accept' };
    };
    const user = startAgent(box, { settings: { approve: 'ask' }, answer });
    await user.send();
    expect([box.list(), user.calls()[0]]).toMatchObject([[], outcome]);
  },
);

test('a reason for rejecting reaches the model', async ({ box }) => {
  const turns = await box.serve(inOrder([write]));
  await startAgent(box, {
    settings: { approve: 'ask' },
    answer: () => ({ choice: 'reject', text: 'Use b.' }),
  }).send();
  expect(turns[1].told).toContain('Reason: Use b.');
});
