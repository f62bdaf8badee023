import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connectTo, finish, gather, KEY, refuses, sends, serve, text } from '../models/wire.test-support.mjs';
import { modelMemory } from './modelMemory';

/** A server that refuses more than `cap` output tokens, and `stream_options`. Each turn connects afresh. */
async function setUp() {
  const home = mkdtempSync(join(tmpdir(), 'holdfast-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const state = { cap: 4096, window: undefined };
  const answer = (response) => {
    const { max_tokens, stream_options } = server.posts.at(-1).body;
    if (stream_options) return refuses(400, { error: { message: 'Unknown field stream_options' } })(response);
    if (max_tokens <= state.cap) return sends(text('Hi'), finish('stop'))(response);
    refuses(400, { error: { message: `max_tokens must be at most ${state.cap}` } })(response);
  };
  const models = (response) => response.end(JSON.stringify({ data: [{ id: 'm', max_model_len: state.window }] }));
  const server = await serve([answer], { '/models': models, '/v1/models': models });
  async function turn(given = {}) {
    const config = { maxOutputTokens: undefined, contextLength: undefined, ...given };
    const before = server.posts.length;
    const { ending } = await gather(await connectTo(server, { config, memory: modelMemory(home) }));
    expect(ending).toEqual({ kind: 'normal' });
    return server.posts.slice(before).map(({ body }) => body.max_tokens);
  }
  const file = () => join(home, 'learnt', readdirSync(join(home, 'learnt'))[0]);
  expect(await turn()).toEqual([16_384, 16_384, 4096]);
  return { home, state, turn, file };
}

test('a limit and a dialect are learnt once, for that model alone, and no key is stored', async () => {
  const { turn, file } = await setUp();
  expect(await turn()).toEqual([4096]);
  expect(readFileSync(file(), 'utf8')).not.toContain(KEY);
  expect(await turn({ model: 'other' })).toHaveLength(3);
});

test("the user's limit wins, and so does a new report from the server", async () => {
  const { turn, state } = await setUp();
  state.cap = 20_000;
  expect((await turn({ maxOutputTokens: 8000 })).at(-1)).toBe(8000);
  const other = await setUp();
  Object.assign(other.state, { cap: 20_000, window: 64_000 });
  expect((await other.turn()).at(-1)).toBe(16_384);
});

test('a lesson is forgotten after an hour, however often it was used', async () => {
  const { turn, state } = await setUp();
  state.cap = 20_000;
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now() + 40 * 60_000);
  expect(await turn()).toEqual([4096]);
  vi.setSystemTime(Date.now() + 40 * 60_000);
  expect((await turn()).at(-1)).toBe(16_384);
});

test('a damaged file is written again, and a folder that cannot be written does no harm', async () => {
  const { turn, file, home } = await setUp();
  writeFileSync(file(), '{"setUp');
  expect([(await turn()).length, (await turn()).length]).toEqual([3, 1]);
  rmSync(join(home, 'learnt'), { recursive: true });
  writeFileSync(join(home, 'learnt'), '');
  expect(await turn()).toHaveLength(3);
});

test.each([{ effort: 'high' }, { temperature: 0.7 }, { baseModel: 'other' }])(
  'what was learnt under other choices does not hold for %j',
  async (choice) => {
    const { turn } = await setUp();
    expect(await turn(choice)).toHaveLength(3);
  },
);

test("a window that was only guessed does not replace the user's on the next turn", async () => {
  const stored = new Map();
  const memory = { recall: (key) => stored.get(key), remember: (key, lessons) => stored.set(key, lessons) };
  const server = await serve([sends(text('Hi'), finish('stop'))]);
  const connect = () => connectTo(server, { config: { contextLength: 50_000 }, memory });
  const first = await connect();
  first.limits.window = { tokens: 9_000, source: 'guessed' };
  await gather(first);
  expect([stored.size, (await connect()).limits.window]).toEqual([1, { tokens: 50_000, source: 'user' }]);
});
