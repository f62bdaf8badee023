// A server may close the JSON of a cut call, so that it looks whole.
import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, inOrder, sampleFile } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { connect } from '../../models/connect';
import { calls, done, line, withholds } from '../../models/providers/ollama/wire.test-support.mjs';
import { event, sends, serve } from '../../models/wire.test-support.mjs';

const FILE = sampleFile(1_500);
const HALF = FILE.slice(0, FILE.indexOf('\n\n', 700) + 1);
const WHOLE = { name: 'write_file', args: { path: 'n.txt', content: 'hi' } };

const onLastLine = ({ name, args }) =>
  line({ message: { tool_calls: [{ function: { name, arguments: args } }] }, done: true, done_reason: 'length' });
const CUT_REPLIES = {
  ollama: (last) => [calls(WHOLE.name, WHOLE.args), onLastLine(last)],
  gemini: (last) => [
    event({ candidates: [{ content: { parts: [{ functionCall: WHOLE }, { functionCall: last }] } }] }),
    event({ candidates: [{ finishReason: 'MAX_TOKENS' }] }),
  ],
};

async function afterOneReply(box, provider: string, reply: string[]) {
  const { baseUrl } = await serve([sends(...reply)]);
  const config = { provider, baseUrl, model: 'm', contextLength: 90_000, maxOutputTokens: 1_000 };
  const access = { config, apiKey: 'dummy-key', timeouts: { firstTokenSeconds: 50, idleSeconds: 50 } };
  const model = () => connect(access, new AbortController().signal);
  const user = startAgent(box, { settings: { maxSteps: 1 }, host: { connect: model } });
  await user.send();
  return user;
}

test.for(Object.keys(CUT_REPLIES))(
  '%s: the last command does not run, and the call before it does',
  async (provider, { box }) => {
    const last = { name: 'run_command', args: { command: 'touch a' } };
    const user = await afterOneReply(box, provider, CUT_REPLIES[provider](last));
    expect([box.list(), user.calls().map(({ status }) => status)]).toEqual([['n.txt'], ['done', 'errored']]);
  },
);

test.for(Object.keys(CUT_REPLIES))(
  '%s: the last write is a draft, and is not called lost',
  async (provider, { box }) => {
    const last = { name: 'write_file', args: { path: 'a.py', content: HALF } };
    const user = await afterOneReply(box, provider, CUT_REPLIES[provider](last));
    expect([box.list(), user.session().drafts, user.notes()]).toMatchObject([
      ['n.txt'],
      [{ text: HALF, closed: false }],
      [],
    ]);
  },
);

test.for([
  ['tokens show a second call', [withholds('<tool_call>{"name": "write_file", "arguments": {"pa')], ['n.txt']],
  ['nothing shows what came after it', [], []],
])("Ollama's last parsed call runs only if another follows: %s", async ([, after, written], { box }) => {
  await afterOneReply(box, 'ollama', [calls(WHOLE.name, WHOLE.args), ...after, done('length')]);
  expect(box.list()).toEqual(written);
});

const inOnePiece = (name, args) => ({
  deltas: [{ tool_calls: [{ index: 0, id: 'c', function: { name, arguments: JSON.stringify(args) } }] }],
  finish: 'length',
});
const HALF_WRITE = { path: 'a.py', content: HALF };

test.for([
  ['came in one piece', () => inOnePiece('write_file', HALF_WRITE)],
  ['has a flag after its text', () => inOnePiece('write_file', { ...HALF_WRITE, more: false })],
  ['is called finished at the limit', ({ maxTokens }) => ({ ...call('write_file', HALF_WRITE), usage: maxTokens })],
])('the anchor alone does not finish a cut write that %s', async ([, cut], { box }) => {
  await box.serve(inOrder([cut, ({ anchor }) => call('continue_file', { path: 'a.py', content: anchor })]));
  const user = startAgent(box);
  await user.send();
  await user.choose('continue');
  expect([box.list(), user.session().drafts]).toMatchObject([[], [{ text: HALF }]]);
});

test.for([
  ['a path', 'write_file', { content: HALF, path: 'src/ma' }],
  ['the old text of an edit', 'edit_file', { path: 'a.py', edits: [{ new_text: HALF, old_text: 'def ma' }] }],
])('%s that came last may be cut short, and makes no draft', async ([, name, args], { box }) => {
  await box.serve(inOrder([inOnePiece(name, args)]));
  const user = startAgent(box);
  await user.send();
  expect([box.list(), user.session().drafts, user.calls()[0].status]).toEqual([[], [], 'errored']);
});
