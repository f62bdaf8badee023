import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { replayJournal } from '../../core/journal/replay';
import { actions } from '../../core/session/slice';
import { hashOf } from '../../core/workspace/files/contents';
import { startAgent } from '../support/inProcess';
import { UNDER_WINE } from '../support/launch';
import { call, DONE, inOrder, once, sampleFile, writer } from '../support/replies';
import { test } from '../support/sandbox';

const FILE = sampleFile(3_000);
const journalOf = (box) =>
  join(
    box.home,
    fs.readdirSync(box.home, { recursive: true }).find((name) => name.endsWith('.jsonl')),
  );
const CARRY_ON = { last: true, prompt: '' };

async function leaveDraft(box) {
  await box.serve(writer('a.py', FILE, { room: once(2_000) }));
  await box.run({ 'on-cutoff': 'ask', exit: 3 });
}

test('text survives kill -9, and the dead owner of the lock is no obstacle', async ({ box }) => {
  const journalled = () => expect.poll(() => fs.readFileSync(journalOf(box), 'utf8')).toContain('drag_12');
  const onSent = () => journalled().then(() => box.child.kill('SIGKILL'));
  const turns = await box.serve(writer('a.py', FILE, { room: once(2_000), cut: { end: 'hang', onSent } }));
  await box.run({ exit: 'SIGKILL' });
  await box.run(CARRY_ON);
  expect(turns[1].told).toContain('crashed');
  box.expectFile('a.py', FILE);
});

test('a torn last line is dropped, and the journal stays readable', async ({ box }) => {
  await leaveDraft(box);
  fs.appendFileSync(journalOf(box), '[{"type":"entry","ind');
  await box.run(CARRY_ON);
  box.expectFile('a.py', FILE);
  expect(await box.run({ last: true })).not.toContain('warning');
});

test('a damaged journal is left as it is, and the chat goes on in a copy', async ({ box }) => {
  await leaveDraft(box);
  const file = journalOf(box);
  fs.appendFileSync(file, '\0\0\0\n[]\n');
  const damaged = fs.readFileSync(file);
  expect(await box.run(CARRY_ON)).toContain('is damaged');
  box.expectFile('a.py', FILE);
  expect(fs.readFileSync(file)).toEqual(damaged);
});

test('a journal from a newer version is left untouched, with a message', async ({ box }) => {
  await leaveDraft(box);
  const newer = '{"format":"holdfast-journal","version":999}\n{"torn';
  fs.writeFileSync(journalOf(box), newer);
  expect(await box.run({ last: true, exit: 1 })).toContain('newer version');
  expect(fs.readFileSync(journalOf(box), 'utf8')).toBe(newer);
});

test('with a data folder that cannot be written, the chat goes on with a warning', async ({ box }) => {
  fs.writeFileSync(box.home, 'a file, not a folder');
  box.write('a', 'old');
  await box.serve(inOrder([call('read_file', { path: 'a' }), call('write_file', { path: 'a', content: 'new' })]));
  expect(await box.run()).toMatch(/not being saved.*(ENOTDIR|ENOENT)/);
  box.expectFile('a', 'new');
});

test('what could not be saved is saved once the data folder is back', async ({ box }) => {
  fs.writeFileSync(box.home, '');
  await box.serve(() => DONE);
  const user = startAgent(box);
  await user.send('While it was broken.');
  fs.rmSync(box.home);
  await user.send('After.');
  expect(user.session().warning).toBeUndefined();
  expect(fs.readFileSync(journalOf(box), 'utf8')).toMatch(/While it was broken.*After/s);
});

test('a session that a live process owns is not written by another', async ({ box }) => {
  await box.serve(() => ({ text: 'Thinking.', end: 'hang' }));
  const owning = box.run({ exit: 'SIGKILL' });
  const owner = box.child;
  await expect.poll(() => fs.readFileSync(journalOf(box), 'utf8')).toContain('Thinking.');
  const before = fs.readFileSync(journalOf(box));
  expect(await box.run({ last: true, exit: 1 })).toContain('in use');
  expect(fs.readFileSync(journalOf(box))).toEqual(before);
  owner.kill('SIGKILL');
  await owning;
});

test('recovery removes the temporary file and the folder of a write that never landed', async ({ box }) => {
  const first = startAgent(box);
  const write = { id: 'w', turn: '', path: 'new/a', file: box.path('new/a'), newFolder: box.path('new') };
  first.conversation.store.dispatch(
    actions.writeStarted({ ...write, before: null, after: hashOf('x'), added: 1, removed: 0 }),
  );
  first.conversation.store.close();
  box.write('new/.holdfast-w.tmp', 'x');
  const second = startAgent(box, { sessionId: first.session().id });
  await second.conversation.recover();
  expect([box.list(), second.session().changes]).toEqual([[], []]);
});

test('a draft that could not be saved is said to be lost, not waiting', async ({ box }) => {
  fs.writeFileSync(box.home, '');
  await box.serve(writer('a.py', FILE, { room: once(2_000) }));
  const output = await box.run({ 'on-cutoff': 'ask', exit: 3 });
  expect(output).toMatch(/draft of a.py could not be saved, and will be lost.*HOLDFAST_HOME/);
  expect(output).not.toContain('--last');
});

// It mixes an agent in this process with the command.
test.skipIf(UNDER_WINE)(
  'a data folder removed in mid-run gets its journal, lock and before-images again',
  async ({ box }) => {
    box.write('a', 'old');
    const remove = () => {
      fs.rmSync(box.home, { recursive: true });
      return DONE;
    };
    await box.serve(
      inOrder([call('read_file', { path: 'a' }), call('write_file', { path: 'a', content: 'new' }), remove]),
    );
    const user = startAgent(box);
    await user.send();
    expect(replayJournal(journalOf(box), user.session().id).session).toEqual(user.stored());
    expect(fs.readdirSync(join(dirname(journalOf(box)), 'locks'))).toHaveLength(1);
    expect(fs.readFileSync(join(box.home, 'before', hashOf('old')), 'utf8')).toBe('old');
    expect(await box.run({ last: true, exit: 1 })).toContain('in use');
  },
);
