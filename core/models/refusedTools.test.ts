import { expect, test } from 'vitest';
import { done, says } from './providers/ollama/wire.test-support.mjs';
import { ask, connectTo, finish, gather, refuses, sends, serve, text } from './wire.test-support.mjs';

const HELLO = sends(text('Hi'), finish('stop'));

test.each([
  [400, 'registry.example/m does not support tools'],
  [500, 'tools param requires --jinja flag'],
  [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
  [404, 'No endpoints found that support tool use.'],
  [400, 'Unrecognized request argument supplied: tools'],
])('after HTTP %i "%s" the prompt describes the tools', async (status, message) => {
  const { server, ...got } = await ask([refuses(status, { error: { message } }), HELLO]);
  expect(got).toMatchObject({ text: 'Hi', givenUp: [expect.stringContaining('described in the prompt')] });
  expect(server.posts[1].body.tools).toBeUndefined();
  expect(server.posts[1].body.messages[0].content).toMatch(/^Be brief.*"write_file".*<tool_call>/s);
});

test("a complaint about one tool's schema is not a refusal of tools", async () => {
  const { ending, server } = await ask(refuses(400, { error: { message: 'Unknown parameter: tools[0].strict' } }));
  expect([ending.kind, server.posts.length]).toEqual(['failed', 1]);
});

test('a server that refuses the request without tools too is not asked a third time', async () => {
  const { ending, server } = await ask(refuses(400, { error: { message: 'm does not support tools' } }));
  expect([ending.kind, server.posts.length]).toEqual(['failed', 2]);
});

test('the refusal is remembered, and earlier calls and results go as text', async () => {
  const server = await serve([refuses(400, { error: 'm does not support tools' }), sends(says('Hi'), done('stop'))]);
  const lessons = new Map();
  const memory = { recall: (key) => lessons.get(key), remember: (key, learnt) => lessons.set(key, learnt) };
  const connected = () => connectTo(server, { config: { provider: 'ollama' }, memory });
  await gather(await connected());
  const before = server.posts.length;

  const calls = [{ id: 'abcdefghi', name: 'list_files', args: '{}', result: 'a.txt', failed: false }];
  const messages = [
    { role: 'user', text: 'Go.' },
    { role: 'assistant', text: '', reasoning: '', calls },
    { role: 'user', text: 'And now?' },
  ];
  await gather(await connected(), { request: { messages } });
  const { body } = server.posts.at(-1);
  expect(server.posts.slice(before).filter(({ body }) => body.tools)).toEqual([]);
  expect(body.messages.slice(2)).toEqual([
    { role: 'assistant', content: '<tool_call>\n{"name": "list_files", "arguments": {}}\n</tool_call>' },
    { role: 'user', content: '<tool_response>\na.txt\n</tool_response>\n\nAnd now?' },
  ]);
});
