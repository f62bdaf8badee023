// Review after the fact: the net difference from what the user last kept, by hunk and by file.
import { expect } from 'vitest';
import { commit, REPO, sh } from '../../test/support/gitState';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const TEXT = 'one\ntwo\nthree\nfour\nfive\n';
const edit = (...pairs: string[][]) =>
  call('edit_file', { path: 'a.txt', edits: pairs.map(([old_text, new_text]) => ({ old_text, new_text })) });
const BOTH = edit(['one', 'ONE'], ['three', 'THREE']);

function reviewing(box, agent) {
  const file = box.path('a.txt');
  const hunks = async () => (await agent.conversation.review.diffs(file))[0]?.hunks ?? [];
  return {
    ...agent,
    hunks,
    async rows() {
      await agent.conversation.handle({ type: 'listChanges' });
      return agent.session().unreviewed.files.map(({ path, added, removed }) => `${path} +${added} -${removed}`);
    },
    settle: async (choice, at?) =>
      agent.conversation.handle({
        type: 'review',
        choice,
        file,
        hunk: at === undefined ? undefined : (await hunks())[at],
      }),
  };
}

async function after(box, replies, options?) {
  await box.serve(inOrder(replies));
  const agent = startAgent(box, options);
  await agent.send();
  return reviewing(box, agent);
}

test('the list has the net difference, and no file that is as it was', async ({ box }) => {
  box.write('a.txt', TEXT);
  const scratch = call('run_command', { command: 'touch gone; printf "\\0" > binary' });
  const user = await after(box, [
    edit(['one', '1']),
    edit(['1', 'ONE']),
    scratch,
    call('run_command', { command: 'rm gone' }),
  ]);
  expect(await user.rows()).toEqual(['a.txt +1 -1', 'binary +0 -0']);
  box.write('a.txt', TEXT);
  expect(await user.rows()).toEqual(['binary +0 -0']);
});

test.for([
  ['plain', (text) => Buffer.from(text)],
  ['CRLF with a BOM', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('of two hunks a line apart, one is kept and one undone and redone: %s', async ([, saved], { box }) => {
  box.write('a.txt', saved(TEXT));
  const user = await after(box, [BOTH]);
  expect((await user.hunks()).map(({ from }) => from)).toEqual([0, 2]);
  await user.settle('keep', 0);
  expect(await user.rows()).toEqual(['a.txt +1 -1']);
  await user.settle('undo', 0);
  expect([box.bytes('a.txt'), await user.rows()]).toEqual([saved(TEXT.replace('one', 'ONE')), []]);
  await user.send('Go on.');
  expect(box.model.turns.at(-1).told).toMatch(/undid part of your work in a.txt.*-THREE\n\+three/s);
  await user.redo();
  expect(await user.rows()).toEqual(['a.txt +1 -1']);
});

test("a file's Undo leaves what was kept, also after a restart, and the turn's Undo takes all", async ({ box }) => {
  box.write('a.txt', TEXT);
  const first = await after(box, [BOTH]);
  await first.settle('keep', 1);
  await first.conversation.close();
  const user = reviewing(box, startAgent(box, { sessionId: first.session().id }));
  await user.settle('undo');
  expect(box.read('a.txt')).toBe(TEXT.replace('three', 'THREE'));
  await user.undoAll();
  expect([box.read('a.txt'), await user.rows()]).toEqual([TEXT, []]);
});

test("the user's own edits are not listed, and outlast an Undo", async ({ box }) => {
  box.write('a.txt', TEXT);
  const user = await after(box, [edit(['one', 'ONE']), DONE, edit(['three', 'THREE'])]);
  box.write('a.txt', box.read('a.txt').replace('two', 'two\nbetween'));
  await user.send();
  box.write('a.txt', `${box.read('a.txt')}since\n`);
  expect(await user.rows()).toEqual(['a.txt +2 -2']);
  await user.settle('undo');
  expect(box.read('a.txt')).toBe(`${TEXT.replace('two', 'two\nbetween')}since\n`);
});

test('a click on a hunk that is gone changes nothing', async ({ box }) => {
  box.write('a.txt', TEXT);
  const user = await after(box, [BOTH]);
  const intent = { type: 'review', choice: 'undo', file: box.path('a.txt'), hunk: (await user.hunks())[0] };
  await Promise.all([intent, intent].map((each) => user.conversation.handle(each)));
  expect(box.read('a.txt')).toBe(TEXT.replace('three', 'THREE'));
});

test("Keep all and the user's commit keep, but the model's own commit does not", async ({ box }) => {
  sh(box, REPO);
  const commits = call('run_command', { command: commit('auto') });
  const user = await after(box, [
    edit(['one', 'two']),
    commits,
    DONE,
    edit(['two', 'three']),
    DONE,
    edit(['three', 'four']),
  ]);
  expect(await user.rows()).toEqual(['a.txt +1 -1']);
  await user.conversation.handle({ type: 'keepAll' });
  expect(await user.rows()).toEqual([]);
  await user.send();
  sh(box, commit('mine'));
  expect(await user.rows()).toEqual([]);
  await user.send();
  await user.settle('undo');
  expect(box.read('a.txt')).toBe('three\n');
});

test.for([
  ['other lines', 'five', 'ONE\ntwo\nTHREE\nfour\nmine\n', 'done'],
  ['the same line', 'three', 'one\ntwo\nmine\nfour\nfive\n', 'errored'],
])('an edit that waits while the user changes %s', async ([, word, result, status], { box }) => {
  box.write('a.txt', TEXT);
  const answer = () => {
    box.write('a.txt', TEXT.replace(word, 'mine'));
    return { choice: 'accept' };
  };
  const user = await after(box, [BOTH], { settings: { approve: 'ask' }, answer });
  expect([box.read('a.txt'), user.calls()[0].status]).toEqual([result, status]);
  await user.undoAll();
  expect(box.read('a.txt')).toBe(TEXT.replace(word, 'mine'));
});
