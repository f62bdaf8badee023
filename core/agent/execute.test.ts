import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { test } from '../../test/support/sandbox';
import { actions } from '../session/slice';
import { writeFile } from '../tools/writeTools';
import { execute } from './execute';

test('the executor refuses a call that the gate kept out, though its arguments are sound', async ({ box }) => {
  const { host, store } = startAgent(box).conversation;
  const args = { path: 'a', content: 'x' };
  store.dispatch(actions.replyStarted({ id: 'reply', model: 'scripted' }));
  store.dispatch(actions.replyGrew({ calls: [{ id: 'call', name: 'write_file', args: JSON.stringify(args) }] }));
  store.dispatch(actions.replyEnded({ ending: { kind: 'outOfRoom', cause: 'output' } }));
  store.dispatch(actions.setToolGenerated({ id: 'call' }));

  const model = { limits: { window: { tokens: 100_000 }, output: { tokens: 10_000 } } };
  const turn = { host, store, model, signal: new AbortController().signal };
  await expect(execute(turn, 'call', writeFile, args)).rejects.toThrow('Only a whole call runs');
  expect(box.list()).toEqual([]);
});
