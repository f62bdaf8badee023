import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ask, call, delta, finish, KEY, sends, text } from './wire.test-support.mjs';

const _ = undefined;
const W = 'write_file';
const A = '{"path":"a","content":"{x}{y}"}';
const B = '{"path":"b","content":"yy"}';
const writes = (...args) => args.map((args) => ({ name: W, args }));
const prefixes = (whole) => [...whole].map((_character, at) => whole.slice(0, at + 1));
const closed = (content) => JSON.stringify({ path: 'a', content });

test.each([
  ['no ids', [call(0, _, W, A), call(1, _, W, B)], [A, B]],
  ['no indexes', [call(_, 'c', W, A), call(_, 'd', W, B)], [A, B]],
  ['neither', [call(_, _, W, A), call(_, _, W, B)], [A, B]],
  ['neither, names first', [call(_, _, W, ''), call(_, _, _, A), call(_, _, W, ''), call(_, _, _, B)], [A, B]],
  ['a shared index', [call(0, 'c', W, ''), call(0, _, _, A), call(0, 'd', W, ''), call(0, _, _, B)], [A, B]],
  ['a shared id', [call(0, 'c', W, A), call(1, 'c', W, B)], [A, B]],
  ['a shared id and index', [call(0, 'c', W, A), call(0, 'c', W, B)], [A, B]],
  ['the same call twice', [call(0, 'c', W, A), call(0, 'd', W, A)], [A, A]],
  ['indexes from 3', [call(3, 'c', W, A), call(7, 'd', W, B)], [A, B]],
  ['interleaving', [call(0, 'c', W, '{'), call(1, 'd', W, B), call(0, _, _, A.slice(1))], [A, B]],
  ['interleaving by id', [call(_, 'c', W, '{'), call(_, 'd', W, B), call(_, 'c', _, A.slice(1))], [A, B]],
  ['a name on every delta', [...A, ''].map((piece) => call(0, 'c', W, piece)), [A]],
  ['a new id on every delta', [...A].map((piece, at) => call(0, `c${at}`, at ? _ : W, piece)), [A]],
  ['a new id and a name on every delta', ['', ...A, ''].map((piece, at) => call(0, `c${at}`, W, piece)), [A]],
  ['a late name', [call(0, 'c', _, A), call(0, _, W, _)], [A]],
  ['a name in pieces', [call(0, 'c', 'write', _), call(0, _, '_file', A)], [A]],
  ['objects', [call(0, 'c', W, JSON.parse(A)), call(1, 'd', W, JSON.parse(B))], [A, B]],
  ['snapshots', [...prefixes(A), A].map((snapshot) => call(0, 'c', W, snapshot)), [A]],
  ['closed snapshots', ['', 'x', 'xy'].map((content) => call(0, 'c', W, closed(content))), [closed('xy')]],
  ['pieces, then the whole', [...A, A].map((piece) => call(0, 'c', W, piece)), [A]],
  ['a placeholder first', [call(0, 'c', W, '{}'), ...[...A].map((piece) => call(0, _, _, piece))], [A]],
  ['a piece like a snapshot', [call(0, 'c', W, '{"a":'), call(0, _, _, '{"a":1}}')], ['{"a":{"a":1}}']],
  ['two such pieces', ['{"a":', '{"a":1', '}}'].map((piece) => call(0, 'c', W, piece)), ['{"a":{"a":1}}']],
  ['double encoding', [call(0, 'c', W, JSON.stringify(A))], [A]],
  ['the old function_call', [delta({ function_call: { name: W, arguments: A } })], [A]],
])('calls with %s', async (_name, deltas, args) => {
  const got = await ask(sends(...deltas, finish('tool_calls')));
  expect(got.calls).toEqual(writes(...args));
  expect(got.ending).toEqual({ kind: 'normal' });
});

test('cut snapshots leave an exact prefix, wherever the cut falls', async () => {
  for (const arrived of prefixes(A)) {
    const got = await ask(sends(...prefixes(arrived).map((snapshot) => call(0, 'c', W, snapshot)), finish('length')));
    expect(got.calls).toEqual(writes(arrived));
  }
});

test('double encoding is not undone after a cut', async () => {
  const got = await ask(sends(call(0, 'c', W, JSON.stringify(A)), finish('length')));
  expect(got.calls).toEqual(writes(JSON.stringify(A)));
});

test.each([
  ['reasoning_content', [delta({ reasoning_content: 'Hm' }), text('Hi')], 'Hm', 'Hi'],
  ['two names at once', [delta({ reasoning: 'Hm', reasoning_details: [{ text: 'Hm' }] })], 'Hm', ''],
  ['parts', [text([{ thinking: [{ text: 'Hm' }] }, { text: 'Hi' }])], 'Hm', 'Hi'],
  ['tags, split anywhere', [...'\n<think>a < b</think>\n\nHi <think>'].map(text), 'a < b', 'Hi <think>'],
  ['tags never closed', [text('<think>Hm</thi')], 'Hm</thi', ''],
  ['text that only begins like a tag', [text('<th')], '', '<th'],
])('reasoning in %s', async (_name, deltas, reasoning, text) => {
  expect(await ask(sends(...deltas, finish('stop')))).toMatchObject({ reasoning, text, ending: { kind: 'normal' } });
});

test('characters and CRLF survive being split between packets', async () => {
  const got = await ask(async (response) => {
    for (const byte of Buffer.from(`\uFEFF${text('é😀')}`.replaceAll('\n', '\r\n'))) {
      response.write(Buffer.of(byte));
      await sleep(1);
    }
    response.end(finish('stop'));
  });
  expect(got.text).toBe('é😀');
});

test('a server that ignores "stream" is understood', async () => {
  const tool_calls = [A, B].map((args) => ({ function: { name: W, arguments: args } }));
  const choices = [{ message: { content: 'Hi', tool_calls }, finish_reason: 'tool_calls' }];
  const got = await ask(sends(JSON.stringify({ choices }, null, 2)));
  expect(got).toMatchObject({ text: 'Hi', calls: writes(A, B), ending: { kind: 'normal' } });
});

test('a request has a limit, asks for usage, and returns reasoning only to a server that sent it', async () => {
  const { signed } = await ask(sends(delta({ reasoning_content: 'Hm' }), finish('stop')));
  const step = (id, signed?) => ({
    role: 'assistant',
    text: '',
    reasoning: 'Hm',
    signed,
    calls: [{ id, name: W, args: A, result: 'Done' }],
  });
  const messages = [{ role: 'user', text: 'Gö.' }, step('c', signed), step('d')];
  const [{ url, headers, body }] = (await ask(sends(finish('stop')), { request: { messages } })).server.posts;
  const sent = (id, reasoning_content?) => [
    {
      role: 'assistant',
      content: null,
      reasoning_content,
      tool_calls: [{ id, type: 'function', function: { name: W, arguments: A } }],
    },
    { role: 'tool', tool_call_id: id, content: 'Done' },
  ];
  expect([url, headers.authorization]).toEqual(['/v1/chat/completions', `Bearer ${KEY}`]);
  expect(body).toMatchObject({ model: 'm', stream: true, max_tokens: 1000, stream_options: { include_usage: true } });
  expect(body.messages).toEqual([
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Gö.' },
    ...sent('c', 'Hm'),
    ...sent('d'),
  ]);
});

test('arguments that extend the last ones are another call only for a tool that changes nothing', async () => {
  const both = ['{"path":"a"}', '{"path":"a.txt"}'];
  const argsOf = async (name) => {
    const answer = sends(...both.map((args) => call(0, 'c', name, args)), finish('tool_calls'));
    return (await ask(answer, { request: { readOnlyTools: ['list_files'] } })).calls.map(({ args }) => args);
  };
  expect([await argsOf('list_files'), await argsOf(W)]).toEqual([both, both.slice(1)]);
});
