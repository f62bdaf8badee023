import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, inOrder, numbered, together } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

const SMALL = { config: { contextLength: 8_192 } };
const read = (path, page = {}) => call('read_file', { path, ...page });
const code = (name, count) =>
  Array.from(
    { length: count },
    (_, n) => `function ${name}${n}() {\n  return compute(${n}, "a row of code");\n}\n`,
  ).join('');

test('results that do not fit are paged, and the model can read on from exactly there', async ({ box }) => {
  for (const name of 'abc') box.write(`${name}.js`, code(name, 95));
  const offsetIn = ({ told }) => Number(/offset (\d+)/.exec(told)[1]);
  const turns = await box.serve(
    inOrder([together(read('a.js'), read('b.js'), read('c.js')), (turn) => read('a.js', { offset: offsetIn(turn) })]),
  );
  const user = startAgent(box, SMALL);
  await user.send();
  for (const name of 'abc') expect(turns[1].told).toContain(`${name}30()`);
  expect(turns[1].told.split('\n[No more', 1)[0] + turns[2].told).toContain(numbered(code('a', 95)));
  expect(user.notes()).toContainEqual(expect.stringContaining('only part of: a.js, b.js, c.js'));
});

test('a file that was paged away cannot be replaced', async ({ box }) => {
  box.write('a.js', code('a', 400));
  const turns = await box.serve(inOrder([call('write_file', { path: 'a.js', content: code('b', 400) })]));
  await startAgent(box, SMALL).send('Rewrite @a.js');
  expect(turns[1].told).toContain('you have not seen');
  box.expectFile('a.js', code('a', 400));
});

test('one more read evicts the oldest, to an outline with line numbers', async ({ box }) => {
  for (const name of 'abcde') box.write(`${name}.js`, code(name, 100));
  const turns = await box.serve(inOrder([...'abcde'].map((name) => read(`${name}.js`))));
  const user = startAgent(box, { config: { contextLength: 17_000 } });
  await user.send();
  const results = turns[5].messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  expect(results[0]).toContain('298: function a99() {');
  expect(results.slice(2)).toEqual([...'cde'].map((name) => numbered(code(name, 100))));
  expect(user.notes()).toEqual([expect.stringContaining('outline')]);
});

test('an oversized paste is paged, and does not fail the next message', async ({ box }) => {
  const turns = await box.serve(() => DONE);
  const user = startAgent(box, SMALL);
  await user.send(`What fails here?\n${'a line of a log\n'.repeat(20_000)}the last line`);
  await user.send(`And here?\n${'another line\n'.repeat(300)}the end`);
  expect(turns[0].told).toMatch(/^What fails here\?.*left out.*the last line/s);
  expect(turns[1].told).toContain(`${'another line\n'.repeat(300)}the end`);
  for (const { promptTokens } of turns) expect(promptTokens).toBeLessThan((8_192 * 2) / 3);
  expect(user.notes()[0]).toContain('only part of: your message');
});

test.for([
  ['names no window', 'prompt is too long'],
  ['gives no cause', 'Bad request'],
])('a server that %s is not asked too much twice', async ([, message], { box }) => {
  for (let n = 0; n < 12; n++) box.write(`${n}.js`, code(`f${n}_`, 150));
  let step = 0;
  const turns = await box.serve(({ promptTokens }) => {
    if (promptTokens > 12_000) return { status: 400, body: { error: { message } } };
    return step < 12 ? read(`${step++}.js`) : DONE;
  });
  const assumed = { 'context-length': undefined, 'max-output-tokens': undefined };
  expect(await box.run(assumed)).toContain('a smaller one is assumed');
  expect(turns.filter(({ promptTokens }) => promptTokens > 12_000).length).toBeLessThanOrEqual(4);
  const asked = turns.length;
  await box.run({ ...assumed, last: true, prompt: `Also this. ${code('g', 900)}` });
  expect(turns).toHaveLength(asked + 1);
});
