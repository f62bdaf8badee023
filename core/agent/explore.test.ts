import { expect, vi } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder, together } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const explore = (question) => call('explore', { question });
const isSubagent = ({ messages }) => messages[0].content.includes('for another agent');

/** The main agent sends `first` and is then done. The subagents' replies are counted among themselves. */
function withSubagents(first, subagent) {
  let index = 0;
  return (turn) => {
    if (isSubagent(turn)) return subagent({ ...turn, index: index++ });
    return turn.index === 0 ? first : DONE;
  };
}

test('a subagent only reads, asks nobody, starts no other, and is paid for', async ({ box }) => {
  box.write('a.txt', 'what it read');
  box.write('.env', 'PASSWORD=dummy-secret');
  const tries = together(
    call('read_file', { path: 'a.txt' }),
    call('read_file', { path: '.env' }),
    call('write_file', { path: 'b.txt', content: 'x' }),
    call('run_command', { command: 'touch c.txt' }),
    explore('Deeper?'),
  );
  const turns = await box.serve(withSubagents(explore('What is in a?'), inOrder([tries, { text: 'The answer.' }])));
  const user = startAgent(box, { settings: { approve: 'edits' } });
  await user.send();

  expect(turns.at(-1).told).toBe('The answer.');
  expect(turns.at(-1).rawBody).not.toContain('what it read');
  expect(turns.map(({ rawBody }) => rawBody).join()).not.toContain('dummy-secret');
  expect([box.list(), user.asked]).toEqual([['.env', 'a.txt'], []]);
  expect(user.calls()[0].steps.map(({ failed }) => failed)).toEqual([false, true, true, true, true]);
  expect(user.session().spent.input).toBe(turns.reduce((sum, { promptTokens }) => sum + promptTokens, 0));
});

test.for([
  [4, 3],
  [1, 1],
])('on a server with %i slots, %i subagents run at once', async ([slots, atOnce], { box }) => {
  let [open, most] = [0, 0];
  const subagent = async ({ told }) => {
    most = Math.max(most, ++open);
    await vi.waitUntil(() => most >= atOnce, 10_000);
    return { text: `About ${told}`, pace: 5, onSent: () => open-- };
  };
  const first = together(explore('A'), explore('B'), explore('C'));
  const turns = await box.serve(withSubagents(first, subagent), { props: { total_slots: slots } });
  await startAgent(box).send();
  expect([most, turns.at(-1).told]).toEqual([atOnce, 'About A\nAbout B\nAbout C']);
});

test("a subagent's cut call does not run, and its cut answer is finished", async ({ box }) => {
  const cutRead = { ...call('read_file', { path: 'a.txt' }), finish: 'length' };
  const replies = [cutRead, { text: 'It is in ', finish: 'length' }, { text: 'a.txt.' }];
  const turns = await box.serve(withSubagents(explore('Where?'), inOrder(replies)));
  const user = startAgent(box);
  await user.send();
  expect(user.calls()[0].steps).toMatchObject([{ failed: true }]);
  expect(turns.at(-1).told).toBe('It is in a.txt.');
});

test('a subagent that fails gives the cause, and the turn goes on', async ({ box }) => {
  const turns = await box.serve(withSubagents(explore('Where?'), () => ({ status: 404, body: {} })));
  expect(await startAgent(box).send()).toBe('finished');
  expect(turns.at(-1).told).toMatch(/did not finish.*404/);
});

test('Stop ends every subagent quietly', async ({ box }) => {
  const turns = await box.serve(
    withSubagents(together(explore('A'), explore('B')), () => ({ text: 'So', end: 'hang' })),
  );
  const user = startAgent(box);
  const sent = user.send();
  await vi.waitUntil(() => turns.length === 3, 10_000);
  await user.conversation.handle({ type: 'stop' });
  expect(await sent).toBe('stopped');
  expect([user.calls().map(({ status }) => status), user.notes()]).toEqual([['canceled', 'canceled'], []]);
  await vi.waitUntil(() => turns.every(({ closedAt }) => closedAt), 10_000);
});

test('after a crash a subagent is not run again, and the conversation goes on', async ({ box }) => {
  const crash = () => ({ text: 'So', end: 'hang', onSent: () => box.child.kill('SIGKILL') });
  await box.serve(withSubagents(together(explore('A'), explore('B')), crash));
  await box.run({ exit: 'SIGKILL' });
  const turns = await box.serve(() => DONE);
  await box.run({ last: true });
  expect(turns.map(isSubagent)).toEqual([false]);
});
