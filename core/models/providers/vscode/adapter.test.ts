import { expect, test } from 'vitest';
import { connect } from '../../connect';
import { gather } from '../../wire.test-support.mjs';

const tools = [
  { name: 'write_file', parameters: { required: ['path', 'content'] } },
  { name: 'list_files', parameters: {} },
];
const TEXT = { text: 'So far' };
const USAGE = { usage: '{"prompt_tokens":90,"completion_tokens":5}' };
const empty = (call) => ({ call, input: {} });

/** Each reply is a success, and has a connection of its own, as in a new turn. Gives the end of the last. */
async function endAfter(replies) {
  const lessons = new Map();
  const memory = { recall: (key) => lessons.get(key), remember: (key, value) => lessons.set(key, value) };
  let end: unknown;
  for (const parts of replies) {
    const send = async (_request, onPart) => {
      parts.forEach(onPart);
      return null;
    };
    const access = {
      config: { provider: 'vscode', model: 'copilot/m' },
      timeouts: { firstTokenSeconds: 50, idleSeconds: 50 },
      editorModels: { list: async () => [], send },
    };
    end = await gather(await connect(access, new AbortController().signal, memory), { request: { tools } });
  }
  return end;
}

test.each([
  ['prose that lacks the usage which the model gave before', [[TEXT, USAGE], [TEXT]]],
  ['a call that lacks it', [[TEXT, USAGE], [empty('list_files')]]],
  ['a first reply whose last call has lost its arguments', [[TEXT, empty('write_file')]]],
])('%s is cut', async (_, replies) => {
  expect(await endAfter(replies)).toMatchObject({ ending: { kind: 'outOfRoom' }, withheld: true });
});

test.each([
  ['a model that never gives its usage', [[TEXT], [TEXT]]],
  ['a call that needs no arguments', [[empty('list_files')]]],
  ['broken arguments in a reply with usage', [[empty('write_file'), USAGE]]],
  ['usage that cannot be read', [[TEXT, { usage: '{' }], [TEXT]]],
])('%s is no sign of a cut', async (_, replies) => {
  expect(await endAfter(replies)).toMatchObject({ ending: { kind: 'normal' } });
});
