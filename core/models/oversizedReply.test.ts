import { expect, test } from 'vitest';
import { ask, call, delta, finish, sends, text } from './wire.test-support.mjs';

const MEGABYTE = 'x'.repeat(1 << 20);
const refusedFor = (limit) => ({ kind: 'refused', reason: expect.stringContaining(limit) });
const calls = (count) => Array.from({ length: count }, (_, n) => call(n, `c${n}`, 'write_file', '{}'));

const endless = (start, next) => (response) => {
  let count = 0;
  response.on('drain', () => response.write(next(count++)));
  response.write(start + next(count++));
};

test('200 calls are taken, and one more is too many', async () => {
  expect((await ask(sends(...calls(200), finish('tool_calls')))).ending).toEqual({ kind: 'normal' });
  const got = await ask(sends(...calls(201), finish('tool_calls')));
  expect([got.ending, got.calls.length]).toEqual([refusedFor('200'), 200]);
});

const mixed = (n) => text(MEGABYTE) + delta({ reasoning: MEGABYTE }) + call(n, `c${n}`, 'write_file', MEGABYTE);
const encrypted = () => delta({ reasoning_details: [{ type: 'reasoning.encrypted', data: MEGABYTE }] });

test.each([
  ['text, reasoning and calls', 'openai-compatible', '', mixed],
  ['encrypted reasoning', 'openai-compatible', '', encrypted],
  ['one event', 'openai-compatible', 'data: ', () => MEGABYTE],
  ['one event of many lines', 'openai-compatible', '', () => `data: ${MEGABYTE}\n`],
  ['one body', 'openai-compatible', '{', () => MEGABYTE],
  ['one line', 'ollama', '{', () => MEGABYTE],
])('%s without end: the connection is closed', { timeout: 60_000 }, async (_name, provider, start, next) => {
  const got = await ask(endless(start, next), { config: { provider } });
  expect(got.ending).toEqual(refusedFor('64 MB'));
  const kept = got.calls.reduce((sum, { args }) => sum + args.length, got.text.length + got.reasoning.length);
  expect(kept).toBeLessThanOrEqual(64 << 20);
  await expect.poll(() => got.server.closed).toBe(1);
});
