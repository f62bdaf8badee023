import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { sandboxHost } from '../../test/support/inProcess';
import { latch } from '../../test/support/latch';
import { call, DONE, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { journalFile } from '../journal/places';
import { CHANGED_MEANWHILE, writeGuarded } from '../workspace/files/writer';
import { Registry } from './registry';
import { Shared } from './shared';

function startRegistry(box, overrides = {}) {
  const { host } = sandboxHost(box, { host: overrides });
  const open = new Set();
  const onActivity = (activity) => (activity.open ? open.add(activity.sessionId) : open.delete(activity.sessionId));
  const registry = new Registry(new Shared({ ...host, onActivity }));
  const tell = (id, intent) => registry.use(id, (conversation) => conversation.handle(intent));
  const send = (id, text = id) => tell(id, { type: 'send', text });
  const locks = () => readdirSync(box.home, { recursive: true }).filter((name) => name.includes('@'));
  return { registry, host, tell, send, locks, open: () => [...open] };
}

/** A model that writes the user's message into one and the same file. */
const writesItsName = ({ messages, told }) =>
  messages.some(({ role }) => role === 'tool') ? DONE : call('write_file', { path: 'shared.txt', content: told });

test('of two conversations that write one file at once, the later meets the stale-file guard', async ({ box }) => {
  const turns = await box.serve(writesItsName);
  let [writing, mostAtOnce] = [0, 0];
  const { send } = startRegistry(box, {
    async write(request) {
      mostAtOnce = Math.max(mostAtOnce, ++writing);
      // Long enough for the other write to arrive, were nothing holding it back.
      await expect.poll(() => turns.length).toBeGreaterThan(1);
      await sleep(300);
      return writeGuarded(request).finally(() => writing--);
    },
  });
  await Promise.all([send('one'), send('two')]);
  const results = turns.slice(2).map(({ told }) => told);
  expect(mostAtOnce).toBe(1);
  expect(results).toEqual([expect.stringContaining('Created'), expect.stringContaining(CHANGED_MEANWHILE)]);
  expect(turns[2].messages.find(({ role }) => role === 'user').content).toBe(box.read('shared.txt'));
});

test('a write that waits its turn is dropped by Stop', async ({ box }) => {
  await box.serve(writesItsName);
  const mayEnd = latch();
  const asked = [];
  const { registry, send, tell } = startRegistry(box, {
    async write({ content }) {
      asked.push(content.text);
      await mayEnd.released;
      return { ok: false, error: 'the disk is full' };
    },
  });
  const first = send('one');
  await expect.poll(() => asked).toHaveLength(1);
  const second = send('two');
  await expect.poll(() => registry.use('two', ({ store }) => store.session.writing)).toBeDefined();
  await tell('two', { type: 'stop' });
  mayEnd.release();
  await Promise.all([first, second]);
  expect(asked).toHaveLength(1);
});

test('a conversation stays open while it runs or is shown, and comes back whole afterwards', async ({ box }) => {
  const mayEnd = latch();
  const turns = await box.serve(inOrder([{ text: 'First answer.', onSent: () => mayEnd.released }]));
  const { registry, send, locks, open } = startRegistry(box);
  const shown = await registry.view('shown');
  const hidden = send('hidden');
  await expect.poll(() => turns.length).toBe(1);
  expect([open(), locks().length]).toEqual([['shown', 'hidden'], 1]);
  mayEnd.release();
  await hidden;
  await expect.poll(open).toEqual(['shown']);
  await send('hidden', 'Again.');
  expect(turns[1].rawBody).toContain('First answer.');
  shown.leave();
  await expect.poll(() => [open(), locks()]).toEqual([[], []]);
  expect(registry.list('')).toMatchObject([{ id: 'hidden', status: 'idle' }]);
});

test('a Stop that follows a message at once finds its turn, though the conversation is not open yet', async ({
  box,
}) => {
  await box.serve(() => ({ text: 'Endless', end: 'hang' }));
  const { send, tell } = startRegistry(box);
  expect(await Promise.all([send('one'), tell('one', { type: 'stop' })])).toEqual(['stopped', undefined]);
});

test('a conversation that cannot be saved stays in memory and in the list', async ({ box }) => {
  await box.serve(() => DONE);
  writeFileSync(box.home, 'a file where the data folder should be');
  const { registry, send, open } = startRegistry(box);
  await send('one');
  expect(await registry.use('one', ({ store }) => store.session.history.length)).toBe(2);
  expect([open(), registry.list('').map(({ id }) => id)]).toEqual([['one'], ['one']]);
});

test('a journal from a newer version gives way to a new conversation that says why', async ({ box }) => {
  const { registry, host } = startRegistry(box);
  const file = journalFile(host, 'future');
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, '{"format":"holdfast-journal","version":99}\n');
  const { conversation, leave } = await registry.view('future');
  expect(conversation.store.session.id).not.toBe('future');
  expect(conversation.store.session.warning).toMatch(/newer version/);
  leave();
});
