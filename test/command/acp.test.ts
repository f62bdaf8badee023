// `holdfast acp`, driven by the protocol's own SDK.
import { spawn } from 'node:child_process';
import { once as emitted } from 'node:events';
import * as fs from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { client, ndJsonStream } from '@agentclientprotocol/sdk';
import { expect } from 'vitest';
import { stdioEntry } from '../support/mcpServer';
import { call, DONE, inOrder, once, sampleFile, writer } from '../support/replies';
import { holdfastBin, test } from '../support/sandbox';

const FILE = sampleFile(3_000);
const write = (path, content) => call('write_file', { path, content });
const first = (kind) => (request) => request.options.find((option) => option.kind === kind);
const labelled = (name) => (request) => request.options.find((option) => option.name === name);

/** `buffers` is the client's unsaved text, by file. */
async function connect(box, { choose = first('allow_once'), buffers, mcpServers = [] } = {}) {
  const models = ['scripted', 'other'].map((model) => ({ baseUrl: box.model.url, model, contextLength: 1e6 }));
  box.write('../data/config.json', JSON.stringify({ models }));
  const env = { PATH: process.env.PATH, HOME: box.root, HOLDFAST_HOME: box.home };
  const child = spawn(process.execPath, [holdfastBin(), 'acp'], { cwd: box.root, env });
  box.child = child;
  const [updates, asked] = [[], []];
  const { agent } = client({ name: 'test' })
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', async ({ params }) => {
      asked.push(params);
      return { outcome: { outcome: 'selected', optionId: (await choose(params)).optionId } };
    })
    .onRequest('fs/read_text_file', ({ params: { path } }) => ({
      content: buffers[path] ?? fs.readFileSync(path, 'utf8'),
    }))
    .onRequest('fs/write_text_file', ({ params: { path, content } }) => {
      buffers[path] = content;
      return {};
    })
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  const offered = buffers && { readTextFile: true, writeTextFile: true };
  await agent.request('initialize', { protocolVersion: 1, clientCapabilities: { fs: offered } });
  const place = { cwd: box.workspace, mcpServers };
  const { sessionId, ...choices } = await agent.request('session/new', place);
  const ask = (method, params) => agent.request(method, { sessionId, ...params });
  return {
    ask,
    asked,
    choices,
    sessionId,
    load: (id) => ask('session/load', { ...place, sessionId: id }),
    say: async (text, ...more) =>
      (await ask('session/prompt', { prompt: [{ type: 'text', text }, ...more] })).stopReason,
    cancel: () => agent.notify('session/cancel', { sessionId }),
    got: (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind),
    leave: () => Promise.all([emitted(child, 'exit'), child.stdin.end()]),
  };
}

test('a turn streams with its plan and diffs, and a later process lists it, loads it and undoes it', async ({
  box,
}) => {
  const tasks = call('update_tasks', { tasks: [{ text: 'Write a', status: 'doing' }] });
  await box.serve(inOrder([{ reasoning: 'Hm.', ...tasks }, write('a', 'one\n')]));
  const editor = await connect(box);
  expect(await editor.say('Write a.')).toBe('end_turn');
  const diff = { type: 'diff', path: box.path('a'), newText: 'one\n' };
  expect(editor.asked).toMatchObject([
    { toolCall: { kind: 'edit', locations: [{ path: box.path('a') }], content: [diff] } },
  ]);
  expect(editor.got('agent_thought_chunk')[0].content.text).toBe('Hm.');
  await editor.leave();

  const later = await connect(box);
  expect((await later.ask('session/list', { cwd: box.workspace })).sessions).toMatchObject([
    { sessionId: editor.sessionId },
  ]);
  await later.load(editor.sessionId);
  expect(later.got('tool_call').at(-1)).toMatchObject({ status: 'completed', content: [diff, {}] });
  for (const each of [editor, later])
    expect(each.got('plan')).toMatchObject([{ entries: [{ content: 'Write a', status: 'in_progress' }] }]);
  await later.ask('session/prompt', { sessionId: editor.sessionId, prompt: [{ type: 'text', text: '/undo' }] });
  expect(box.list()).toEqual([]);
});

test('a client that refuses everything leaves a draft waiting, and Continue finishes it later', async ({ box }) => {
  await box.serve(writer('a.py', FILE, { room: once(2_000) }));
  const answers = [first('reject_once'), labelled('Continue'), labelled('Accept')];
  const editor = await connect(box, { choose: (request) => answers.shift()(request) });
  expect([await editor.say('Write it.'), box.list()]).toEqual(['max_tokens', []]);
  expect(editor.asked[0].options.map(({ name }) => name)).toEqual(['Continue', 'Decide later', 'Discard', 'Keep']);
  expect(await editor.say('')).toBe('end_turn');
  box.expectFile('a.py', FILE);
});

test('cancelling withdraws a question that the client never answers', async ({ box }) => {
  await box.serve(inOrder([write('a', 'x')]));
  const editor = await connect(box, { choose: () => new Promise(() => editor.cancel()) });
  expect([await editor.say('Write.'), await editor.say('Never mind.'), box.list()]).toEqual([
    'cancelled',
    'end_turn',
    [],
  ]);
});

test('what had arrived when the client went away is a draft', async ({ box }) => {
  const turns = await box.serve(writer('a.py', FILE, { room: once(2_000), cut: { end: 'hang' } }));
  const editor = await connect(box);
  const said = editor.say('Write it.').catch(() => 'closed');
  await expect.poll(() => editor.got('tool_call').length).toBe(1);
  await editor.leave();
  expect([await said, turns.length]).toEqual(['closed', 1]);
  await box.run({ last: true, prompt: '' });
  box.expectFile('a.py', FILE);
});

test('the mode and the model can be picked, and a wrong one is named', async ({ box }) => {
  const turns = await box.serve(inOrder([write('a', 'x')]));
  const editor = await connect(box);
  expect(editor.choices.configOptions.map(({ currentValue }) => currentValue)).toEqual(['ask', 'scripted']);
  await editor.ask('session/set_mode', { modeId: 'edits' });
  const { configOptions } = await editor.ask('session/set_config_option', { configId: 'model', value: 'other' });
  await editor.say('Write.');
  expect(configOptions.map(({ currentValue }) => currentValue)).toEqual(['edits', 'other']);
  expect([turns[0].body.model, editor.asked, box.list()]).toEqual(['other', [], ['a']]);
  await expect(editor.ask('session/set_mode', { modeId: 'yolo' })).rejects.toThrow('there is no mode "yolo"');
});

test("an edit goes into the client's unsaved buffer, and a link to the file shows that buffer", async ({ box }) => {
  box.write('a.txt', 'one\ntwo\n');
  const buffers = { [box.path('a.txt')]: 'one\ntwo\ntyped\n' };
  const turns = await box.serve(
    inOrder([call('edit_file', { path: 'a.txt', edits: [{ old_text: 'one', new_text: 'uno' }] })]),
  );
  const editor = await connect(box, { buffers });
  await editor.say('Edit', { type: 'resource_link', name: 'a.txt', uri: `${pathToFileURL(box.path('a.txt'))}` });
  expect([turns[0].told, buffers[box.path('a.txt')]]).toEqual([expect.stringContaining('typed'), 'uno\ntwo\ntyped\n']);
});

test("the client's MCP server and images are used, and Always allow is saved", async ({ box }) => {
  const turns = await box.serve(inOrder([call('mcp__sums__add', { a: 20, b: 22 })]));
  const { command, args, env = {} } = stdioEntry(box);
  const server = { name: 'sums', command, args, env: Object.entries(env).map(([name, value]) => ({ name, value })) };
  const editor = await connect(box, { mcpServers: [server], choose: first('allow_always') });
  await editor.say('Add.', { type: 'image', mimeType: 'image/png', data: 'AAAA' });
  expect([turns[0].rawBody.includes('base64,AAAA'), turns[1].told]).toEqual([true, '42']);
  expect(JSON.parse(box.read('../data/config.json')).allowedTools).toEqual(['mcp__sums__add']);
});

test("a failed turn is an error with the server's reason, and the next message works", async ({ box }) => {
  await box.serve(inOrder([{ status: 401, body: { error: { message: 'No such key' } } }, DONE]));
  const editor = await connect(box);
  await expect(editor.say('Hello.')).rejects.toThrow(/key/);
  expect(await editor.say('Again.')).toBe('end_turn');
});
