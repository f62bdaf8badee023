// Undo merges round the user's work, or changes nothing. Redo and rewind keep files, drafts and chat in step.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { treeOf } from '../../test/support/tree';
import { keptFiles } from '../journal/keptFiles';
import { journalFile } from '../journal/places';
import { writeGuarded } from '../workspace/files/writer';

const LINES = 'one\r\ntwo\r\nthree\r\nfour\r\n';
const write = (path, content = 'text\n') => call('write_file', { path, content });
const edit = (old_text, new_text) => call('edit_file', { path: 'a.txt', edits: [{ old_text, new_text }] });
const CUT = { calls: [{ name: 'write_file', args: '{"path":"cut.txt","content":"half of' }], finish: 'length' };

const messages = (agent) => agent.session().history.filter(({ kind }) => kind === 'user');
const rewind = (agent, index, files = true) =>
  agent.conversation.handle({ type: 'rewind', messageId: messages(agent)[index].id, files });

async function edited(box, options?) {
  box.write('a.txt', LINES);
  const turns = await box.serve(inOrder([edit('two', 'TWO'), write('new.txt')]));
  const agent = startAgent(box, options);
  await agent.send();
  return { agent, turns };
}

test("Undo and Redo both leave the user's edits in place, and the model is told", async ({ box }) => {
  const { agent, turns } = await edited(box);
  box.write('a.txt', box.read('a.txt').replace('three', 'mine'));
  await agent.undoAll();
  box.expectFile('a.txt', 'one\r\ntwo\r\nmine\r\nfour\r\n');
  box.write('a.txt', `zero\r\n${box.read('a.txt')}`);
  await agent.redo();
  box.expectFile('a.txt', 'zero\r\none\r\nTWO\r\nmine\r\nfour\r\n');
  expect(await agent.redo()).toBeUndefined();
  await agent.send();
  expect(turns.at(-1).told).toMatch(/undid your changes to a.txt, new.txt.*brought back your changes/s);
});

test.for([
  ['a.txt', LINES.replace('two', 'mine'), 'the two changes cannot be parted'],
  ['new.txt', 'text\nand mine\n', 'it has been edited since it was created'],
])('a conflict in %s is named, and neither files nor chat change', async ([name, text, why], { box }) => {
  const { agent } = await edited(box);
  box.write(name, text);
  const before = treeOf(box.workspace);
  expect([await agent.undoAll(), await rewind(agent, 0)]).toEqual(['failed', 'failed']);
  expect(agent.notes()).toEqual(Array(2).fill(expect.stringMatching(`Nothing was undone.*\n${name}: .*${why}`)));
  expect([treeOf(box.workspace), messages(agent).length]).toEqual([before, 1]);
});

test.for([
  ['an Undo', (agent) => agent.undoAll()],
  ['a rewind', (agent) => rewind(agent, 0)],
])('whichever line of %s a crash falls on, a Redo brings files and chat back', async ([, takeBack], { box }) => {
  let { agent } = await edited(box);
  const { id: sessionId } = agent.session();
  const journal = journalFile(agent.conversation.host, sessionId);
  const lines = () => readFileSync(journal, 'utf8').split(/(?<=\n)/);
  const before = treeOf(box.workspace);
  // The first line announces the files, and is on the disk before any is touched.
  for (let kept = 1, written = 2; kept <= written; kept++) {
    const start = lines().length;
    await takeBack(agent);
    written = lines().length - start;
    await agent.conversation.close();
    writeFileSync(
      journal,
      lines()
        .slice(0, start + kept)
        .join(''),
    );
    agent = startAgent(box, { sessionId });
    await agent.conversation.recover();
    await agent.redo();
    expect([treeOf(box.workspace), messages(agent).length], `line ${kept}`).toEqual([before, 1]);
  }
});

test('a write that fails half-way through an Undo puts back the files before it', async ({ box }) => {
  let full = false;
  const write = (request) =>
    full && request.file.endsWith('a.txt') ? { ok: false, error: 'the disk is full' } : writeGuarded(request);
  const { agent } = await edited(box, { host: { write: async (request) => write(request) } });
  const before = treeOf(box.workspace);
  full = true;
  expect(await agent.undoAll()).toBe('failed');
  expect(agent.notes()).toEqual(['Nothing was undone. Cannot change a.txt: the disk is full.']);
  expect(treeOf(box.workspace)).toEqual(before);
});

test('a rewind can be taken back, with its files and its draft, after a restart too', async ({ box }) => {
  await box.serve(inOrder([write('a.txt'), DONE, call('run_command', { command: 'mv a.txt b.txt' }), CUT]));
  const first = startAgent(box);
  await first.send('One');
  await first.send('Two');
  const { history, drafts, id } = first.session();
  await rewind(first, 1);
  expect([box.list(), first.session().drafts, messages(first).length]).toEqual([['a.txt'], [], 1]);
  await first.conversation.close();

  const agent = startAgent(box, { sessionId: id });
  await agent.redo();
  expect([box.list(), agent.session().drafts, agent.session().history]).toEqual([['b.txt'], drafts, history]);
});

test('taking a rewind back keeps what was said since', async ({ box }) => {
  const { agent } = await edited(box);
  await rewind(agent, 0);
  await agent.send('Something else');
  await agent.redo();
  await agent.send('And now?');
  expect(messages(agent).map(({ text }) => text)).toEqual(['Do the task.', 'Something else', 'And now?']);
  expect([box.list(), box.model.faults]).toEqual([['a.txt', 'new.txt'], []]);
});

test('a rewind takes back the files of a turn that was resent, and of no earlier one', async ({ box }) => {
  await box.serve(inOrder([write('a'), DONE, write('b'), DONE, DONE, write('c')]));
  const agent = startAgent(box);
  await agent.send('One');
  await agent.send('Two');
  await agent.conversation.handle({ type: 'send', text: 'Two again', replaces: messages(agent)[1].id });
  await agent.send('Three');
  await rewind(agent, 2);
  expect(box.list()).toEqual(['a', 'b']);
  await rewind(agent, 1);
  expect(box.list()).toEqual(['a']);
});

test('a rewind does not forget that an earlier turn was undone', async ({ box }) => {
  const { agent, turns } = await edited(box);
  await agent.send('Two');
  await agent.undoAll();
  await rewind(agent, 1);
  await agent.send('Three');
  expect(turns.at(-1).told).toContain('The user undid your changes to a.txt');
});

test('a kept file that is undone and redone can still be continued', async ({ box }) => {
  await box.serve(inOrder([CUT]));
  const agent = startAgent(box);
  await agent.send();
  await agent.choose('keep');
  await agent.undoAll();
  expect(existsSync(box.path('cut.txt'))).toBe(false);
  await agent.redo();
  expect(await keptFiles(agent.conversation.host)).toMatchObject([{ file: box.path('cut.txt') }]);
});

test('a conflict can be skipped, and a message withdraws the question', async ({ box }) => {
  const answers = [undefined, { choice: 'accept' }];
  const { agent } = await edited(box, { answer: () => answers.shift() });
  box.write('new.txt', 'mine\n');
  const waiting = agent.undoAll();
  await expect.poll(() => agent.requests).toMatchObject([{ kind: 'conflict', files: [{ file: box.path('new.txt') }] }]);
  expect([await agent.send(), await waiting]).toEqual(['finished', 'failed']);
  expect([await agent.undoAll(), box.read('a.txt'), box.read('new.txt')]).toEqual(['finished', LINES, 'mine\n']);
});

test('a retry can take the files back first, so that its changes are not made twice', async ({ box }) => {
  box.write('log', '');
  await box.serve(({ index }) => (index % 2 ? DONE : call('run_command', { command: 'echo line >> log' })));
  const agent = startAgent(box);
  await agent.send();
  await agent.conversation.handle({ type: 'send', text: 'Again.', replaces: agent.session().turn, undoFirst: true });
  box.expectFile('log', 'line\n');
});
