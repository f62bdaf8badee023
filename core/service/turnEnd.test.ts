// What a turn leaves for the user: its receipt, a plan to carry out, or the offer to wait for a usage limit.
import { expect, vi } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder, once, sampleFile, writer } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const shell = (command) => call('run_command', { command });
const edit = (old_text, new_text) => call('edit_file', { path: 'a.txt', edits: [{ old_text, new_text }] });
const receipts = (agent) => agent.session().history.flatMap(({ receipt }) => receipt ?? []);

async function turn(box, replies, options?) {
  await box.serve(inOrder(replies));
  const agent = startAgent(box, options);
  await agent.send();
  return agent;
}

test('the receipt has the net change, the commands, and what is left to check', async ({ box }) => {
  const tasks = call('update_tasks', { tasks: [{ text: 'Test it', status: 'todo' }] });
  const create = call('write_file', { path: 'a.txt', content: 'one\ntwo\n' });
  const agent = await turn(box, [tasks, create, shell('mkdir node_modules; exit 4'), edit('one', 'uno')]);
  expect(receipts(agent)).toMatchObject([
    {
      files: [{ path: 'a.txt', added: 2, removed: 0 }],
      commands: [{ exitCode: 4 }],
      ranAfterLastEdit: false,
      openTasks: 1,
      notUndoable: ['node_modules'],
    },
  ]);
});

test.for([
  [[edit('nowhere', 'two'), { text: 'Done.' }], true],
  [[{ text: 'I have updated a.txt.' }], true],
  [[{ text: 'It holds one line.' }], false],
])('the terminal says that nothing was changed, if that is news: %#', async ([replies, isNews], { box }) => {
  box.write('a.txt', 'one\n');
  await box.serve(inOrder(replies));
  expect((await box.run()).includes('Receipt: No file was changed')).toBe(isNews);
});

test('a turn that is continued after a cut has one receipt', async ({ box }) => {
  await box.serve(writer('a.py', sampleFile(3_000), { room: once(2_000) }));
  const agent = startAgent(box);
  await agent.send();
  await agent.choose('continue');
  expect(receipts(agent)).toMatchObject([{ files: [{ path: 'a.py' }] }]);
});

test('a plan is carried out once, in the mode that is picked', async ({ box }) => {
  const turns = await box.serve(inOrder([{ text: 'First write a.' }, call('write_file', { path: 'a', content: 'x' })]));
  const agent = startAgent(box, { settings: { approve: 'ask' } });
  await agent.conversation.handle({ type: 'choose', mode: 'plan' });
  await agent.send();
  const { id: replyId, isPlan } = agent.session().history.at(-1);
  await Promise.all([1, 2].map(() => agent.conversation.handle({ type: 'carryOut', replyId, mode: 'edits' })));
  expect([isPlan, box.list(), agent.asked, turns.length]).toEqual([true, ['a'], [], 3]);
});

test('a usage limit can be waited out, and Stop ends the wait', async ({ box }) => {
  const limited = { status: 429, body: { error: { message: 'Usage limit reached.', resets_in_seconds: 3_600 } } };
  const agent = await turn(box, [limited, DONE]);
  const { id: noteId, retryAt } = agent.session().history.at(-1);
  const wait = async () => {
    const done = agent.conversation.handle({ type: 'goOn', noteId, waits: true });
    await expect.poll(() => agent.session().wait?.until).toBe(retryAt);
    return { done };
  };
  const stopped = await wait();
  await agent.conversation.handle({ type: 'stop' });
  expect([await stopped.done, box.model.turns.length]).toEqual(['stopped', 1]);
  const waited = await wait();
  const clock = vi.spyOn(Date, 'now').mockReturnValue(retryAt);
  expect(await waited.done.finally(() => clock.mockRestore())).toBe('finished');
});

test("the terminal's receipt shows that a command goes on past its line", async ({ box }) => {
  await box.serve(inOrder(['true', 'true\nfalse'].map((command) => call('run_command', { command }))));
  expect(await box.run()).toContain('  $ true: Exit code 0\n  $ true…: Exit code 1');
});
