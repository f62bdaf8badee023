import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { announcesStep } from './stalls';

const read = (path: string) => call('read_file', { path });
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });

test.for([[['a']], [['a', 'b']]])('reading %j round and round gets a remark, then ends', async ([paths], { box }) => {
  for (const path of paths) box.write(path, 'text');
  const turns = await box.serve(({ index }) => read(paths[index % paths.length]));
  expect(await startAgent(box).send()).toBe('failed');
  expect(turns.findIndex(({ told }) => told.includes('three times'))).toBe(2 * paths.length + 1);
  expect(turns).toHaveLength(4 * paths.length + 1);
});

test('running the same failing test after each new edit is no loop', async ({ box }) => {
  const steps = [1, 2, 3, 4, 5, 6].flatMap((n) => [
    call('write_file', { path: 'a', content: `try ${n}` }),
    call('run_command', { command: 'exit 1' }),
  ]);
  await box.serve(inOrder(steps));
  const user = startAgent(box);
  expect([await user.send(), user.notes()]).toEqual(['finished', []]);
});

test('six failed calls in one reply are one failed step', async ({ box }) => {
  const turns = await box.serve(inOrder([together(...[...'uvwxyz'].map(read))]));
  expect(await startAgent(box).send()).toBe('finished');
  expect(turns).toHaveLength(2);
});

test('a call that comes twice in a row in one reply runs once', async ({ box }) => {
  const tally = (mark: string) => call('run_command', { command: `echo ${mark} >> tally` });
  await box.serve(inOrder([together(tally('x'), tally('x'), tally('y'), tally('x'))]));
  await startAgent(box).send();
  box.expectFile('tally', 'x\ny\nx\n');
});

test.for(['', 'Now I will write the file:'])('after %j the model is asked on', async (text, { box }) => {
  await box.serve(inOrder([{ text }, call('write_file', { path: 'a', content: 'x' })]));
  expect(await startAgent(box).send()).toBe('finished');
  box.expectFile('a', 'x');
});

test('a model that keeps announcing is asked on only once', async ({ box }) => {
  const turns = await box.serve(() => ({ text: 'Let me look at it.' }));
  await startAgent(box).send();
  expect(turns).toHaveLength(2);
});

test.for([
  'Done. Let me know if you need more.',
  'Shall I go on?',
  "I'll leave the rest as it is.",
  'The fix:\n```\nx = 1\n```',
])('%j is an answer', (text) => {
  expect(announcesStep(text)).toBe(false);
});
