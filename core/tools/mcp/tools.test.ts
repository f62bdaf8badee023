import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { configureUser, serverLog, startMcp, stdioEntry } from '../../../test/support/mcpServer';
import { call, inOrder } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

const listing = (box, tools) => stdioEntry(box, { env: { TOOLS: JSON.stringify(tools) } });
const tool = (name, schema = {}) => ({ name, inputSchema: { type: 'object', ...schema } });

test('no name is invalid, too long or shared', async ({ box }) => {
  const names = ['a.b', 'a_b', 'a b', '日本', 'b__c', `${'x'.repeat(90)}1`, `${'x'.repeat(90)}2`];
  const listed = [...names, 'a_b'].map((name) => tool(name));
  configureUser(box, { a: listing(box, listed), a__b: listing(box, [tool('c')]) });
  const offered = (await startMcp(box).nextTurn()).map(({ name }) => name);
  expect(offered).toEqual([...new Set(offered)].sort());
  expect(offered.filter((name) => /^[\w-]{1,64}$/.test(name))).toHaveLength(names.length + 1);
});

test('each schema is really checked, and an odd one spoils only its own tool', async ({ box }) => {
  const pair = { type: 'array', prefixItems: [{ type: 'number' }], items: false };
  const listed = [
    tool('a', { $id: 'same', $schema: 'https://json-schema.org/draft/2020-12/schema', properties: { pair } }),
    tool('b', { $id: 'same', $async: true, anyOf: [{ required: ['x'] }, { required: ['y'] }] }),
    tool('dangling', { properties: { x: { $ref: '#/nowhere' } } }),
    { name: 'bare' },
    { ...tool('c'), outputSchema: { type: 'object', $ref: '#/nowhere' } },
  ];
  configureUser(box, { s: listing(box, listed) });
  const { mcp, nextTurn } = startMcp(box);
  const [a, b] = await nextTurn();
  const fits = ({ schema }, ...samples) => samples.map((args) => schema().safeParse(args).success);
  expect(fits(a, { pair: [1] }, { pair: ['1'] }, { pair: [1, 2] })).toEqual([true, false, false]);
  expect(fits(b, { y: 1 }, {})).toEqual([true, false]);
  expect(b.parameters).not.toHaveProperty('anyOf');
  expect(b.description).toContain('"anyOf"');
  expect(mcp.statuses()[0].detail).toMatch(/^3 tools\. Left out dangling: .*nowhere.*Left out bare: its inputSchema/);
});

test('no result is unbounded, silently dropped or mistaken for success', async ({ box }) => {
  configureUser(box, { s: stdioEntry(box) });
  const { nextTurn, use } = startMcp(box);
  await nextTurn();
  const reply = (content, rest = {}) => use('reply', { result: { content, ...rest } }, { maxChars: 202 });

  const long = await reply([{ type: 'text', text: '😀'.repeat(50_000) }]);
  expect([long.length < 300, long.isWellFormed(), long.includes('left out')]).toEqual([true, true, true]);
  expect(readFileSync(/\/\S+\w/.exec(long)[0], 'utf8')).toBe('😀'.repeat(50_000));
  expect(await reply([{ type: 'image', data: 'AAAA', mimeType: 'image/png' }])).toBe('[Not shown: image, image/png]');
  expect(await reply([{ type: 'resource', resource: { uri: 'a:b', text: 'body' } }])).toBe('[a:b]\nbody');
  expect(await reply([], { structuredContent: { n: 1 } })).toBe('{"n":1}');
  expect(await reply([])).toBe('[No output]');
  await expect(reply([{ type: 'text', text: 'No such row' }], { isError: true })).rejects.toThrow('No such row');
});

test('through the agent, only a valid and approved call arrives, and a death does not end the turn', async ({
  box,
}) => {
  configureUser(box, { s: stdioEntry(box) });
  const add = (a) => call('mcp__s__add', { a, b: 3 });
  const turns = await box.serve(inOrder([add('two'), add(2), call('mcp__s__die', {}), add(2)]));
  const { send, calls, asked } = startAgent(box, {
    mcp: startMcp(box).mcp,
    settings: { approve: 'edits' },
    answer: () => ({ choice: 'accept' }),
  });
  await send();
  expect(turns[0].body.tools.find((spec) => spec.function.name === 'mcp__s__add').function.parameters).toMatchObject({
    required: ['a', 'b'],
  });
  expect(calls().map(({ status, result }) => [status, result.text])).toEqual([
    ['errored', expect.stringContaining('a must be number')],
    ['done', '5'],
    ['errored', expect.stringContaining('out of cheese')],
    ['errored', expect.stringContaining('the call was not sent')],
  ]);
  expect([asked.length, turns.length, serverLog(box), box.model.faults]).toEqual([3, 5, ['started', 'added'], []]);
});
