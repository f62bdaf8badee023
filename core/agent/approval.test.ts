import fc from 'fast-check';
import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { hunksOf, withoutLeftOut } from '../session/revision';

const OLD = Array.from({ length: 30 }, (_, index) => `line ${index}.\r\n`).join('');
const shout = (text, ...lines) => lines.reduce((all, line) => all.replace(`line ${line}.`, `LINE ${line}.`), text);
const edits = [3, 15, 27].map((line) => ({ old_text: `line ${line}.`, new_text: `LINE ${line}.` }));
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
const write = (path) => call('write_file', { path, content: 'text\n' });

/** Proposes three hunks, and accepts after `revise` has given its intents. */
async function review(box, revise) {
  box.write('a', OLD);
  const turns = await box.serve(inOrder([call('read_file', { path: 'a' }), call('edit_file', { path: 'a', edits })]));
  const answer = ({ callId }) => {
    const leaveOut = (index) => ({ type: 'chooseHunk', before: user.asked[0].hunks[index].before, taken: false });
    for (const intent of revise(leaveOut)) void user.conversation.handle({ ...intent, callId });
    return { choice: 'accept' };
  };
  const user = startAgent(box, { settings: { approve: 'ask' }, answer });
  await user.send();
  return { told: turns[2].told, status: user.calls()[1].status };
}

test('a hunk that is left out is not written, and the model is told which', async ({ box }) => {
  const { told } = await review(box, (leaveOut) => [leaveOut(0), leaveOut(1), { ...leaveOut(0), taken: true }]);
  box.expectFile('a', shout(OLD, 3, 27));
  expect(told).toMatch(/left out these changes.*-line 15\.\n\+LINE 15\./s);
  expect(told).not.toMatch(/LINE 3|LINE 27|user edited/);
});

test('a hunk stays left out when an edit above moves it, and the model is told both', async ({ box }) => {
  const edited = `mine\n${shout(OLD, 3, 15, 27).replaceAll('\r', '')}`;
  const { told } = await review(box, (leaveOut) => [leaveOut(2), { type: 'editProposal', edited }]);
  box.expectFile('a', `mine\r\n${shout(OLD, 3, 15)}`);
  expect(told).toMatch(/user edited.*\+mine.*left out.*\+LINE 27/s);
});

test.for([
  ['leaving out every hunk', (leaveOut) => [0, 1, 2].map(leaveOut)],
  ['editing every change away', () => [{ type: 'editProposal', edited: OLD }]],
])('%s is a rejection', async ([, revise], { box }) => {
  expect(await review(box, revise)).toEqual({ status: 'canceled', told: expect.stringMatching(/rejected.*left out/) });
  box.expectFile('a', OLD);
});

test('leaving out all hunks gives the old text, whatever the two texts are', async () => {
  const text = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', 'd\n', '\n', 'e'), {
    minLength: 1,
    maxLength: 60,
    size: 'max',
  });
  const givesOld = async (oldLines, newLines) => {
    const [before, after] = [oldLines.join(''), newLines.join('')];
    const leftOut = (await hunksOf(before, after)).map((hunk) => hunk.before);
    expect(await withoutLeftOut(before, after, { leftOut })).toBe(before);
  };
  await fc.assert(fc.asyncProperty(text, text, givesOld), { seed: 1 });
});

test('Accept all covers the ordinary writes of one reply, and nothing else', async ({ box }) => {
  const command = call('run_command', { command: 'mkdir made' });
  const first = together(write('a'), write('b'), write('c'), command, write('.vscode/tasks.json'));
  await box.serve(inOrder([first, write('next')]));
  const answer = () => ({ choice: user.asked.length === 1 ? 'acceptAll' : 'reject' });
  const user = startAgent(box, { settings: { approve: 'ask' }, answer });
  await user.send();
  expect([box.list(), user.asked.length]).toEqual([['a', 'b', 'c'], 4]);
});
