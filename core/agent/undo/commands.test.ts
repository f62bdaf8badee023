// What a command did is found by snapshots, and can be undone and redone.
import { existsSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { commit, sh, stateOf } from '../../../test/support/gitState';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, inOrder } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { changedFiles } from '../../service/changedFiles';
import { announcing } from '../../workspace/checkout/marks';
import { clear, prune, spaceUsed } from '../../workspace/checkout/space';

const shell = (command) => call('run_command', { command });

async function run(box, command, options?) {
  await box.serve(inOrder([call('run_command', { command })]));
  const agent = startAgent(box, options);
  await agent.send();
  expect(agent.calls()[0].result.unsuccessful, agent.calls()[0].result.text).toBeFalsy();
  return agent;
}

test.for([
  [
    'a move, a removal and an edit',
    'echo 1 > a; echo 2 > b; echo 3 > c',
    'mkdir -p x/y; mv a x/y; rm b; sed -i s/3/4/ c',
  ],
  ['binary and empty files', "printf '\\0\\377' > a; touch b", "printf '\\0\\1' > a; rm b; touch c"],
  ['modes', 'touch a b c; chmod 755 a; chmod 600 b', 'chmod 644 a; rm b; chmod +x c'],
  ['empty folders and their modes', 'mkdir -m 700 a; mkdir -p b/c d', 'rmdir a; rm -r b; chmod 500 d; mkdir -p e/f'],
  ['ignored files', "echo '*' > .gitignore; echo 1 > a.db", 'gzip a.db'],
  ['two names of one file', 'echo 1 > a; ln a b', 'echo 2 >> a'],
  ['read-only files', 'echo 1 > a; chmod 444 a', 'rm -f a; echo 2 > b; chmod 444 b'],
  ['links', 'echo 1 > a; ln -s a l; ln -s nowhere m', 'rm l a; ln -s m a; ln -sfn else m; echo 2 > l'],
  ['a folder and a file that change places', 'mkdir d; echo 1 > d/a; echo 2 > f', 'rm -r d f; mkdir f; touch d f/a'],
  ['a folder that becomes a link', 'mkdir d; echo 1 > d/a', 'mv d e; ln -s e d'],
  ['a folder that becomes a link to itself', 'mkdir -p d/e; echo 1 > d/e/a', 'rm -r d; ln -s d/e d'],
  ['odd names', `touch -- '-n' 'a b' 'é"*' ':(top)x' 'tab\there' 'line\nbreak'`, 'rm -- *'],
  ['nested repositories', `git init -q a; cd a; echo 1 > f; ${commit()}; git init -q b; echo 2 > b/g`, 'rm a/f a/b/g'],
  [
    'files that the user has attributes and filters for',
    `git init -q; git config filter.x.clean 'touch ran'; echo '* text eol=lf ident filter=x' > .gitattributes; printf '$Id: 1 $\\r\\n' > a`,
    'rm a',
  ],
  ['an edit that keeps the size and the time', 'echo 1 > a; touch -r a stamp', 'echo 2 > a; touch -r stamp a'],
])('%s can be undone and redone', async ([, prepare, command], { box }) => {
  sh(box, prepare);
  const before = stateOf(box);
  const agent = await run(box, command);
  const after = stateOf(box);
  expect(after).not.toEqual(before);
  expect(await agent.undoAll(), agent.notes().join()).toBe('finished');
  expect(stateOf(box)).toEqual(before);
  expect(await agent.redo(), agent.notes().join()).toBe('finished');
  expect(stateOf(box)).toEqual(after);
});

test('the diffs show what a command changed', async ({ box }) => {
  sh(box, "echo 1 > a; echo 2 > b; printf '\\0' > c");
  const agent = await run(box, 'echo more >> a; rm b c');
  expect(agent.session().changes).toMatchObject([
    { path: 'a', added: 1, removed: 0 },
    { path: 'b', added: 0, removed: 1 },
    { path: 'c', after: null },
  ]);
  expect(await changedFiles(agent.conversation, {})).toEqual([
    { file: box.path('a'), before: '1\n' },
    { file: box.path('b'), before: '2\n', after: '' },
    { file: box.path('c'), before: '[A binary file of 1 byte]', after: '' },
  ]);
});

test.for([
  ['was made from a file too large to keep', 'head -c 9 large > part; rm large', 'part', 'large, part'],
  ['was too large and has shrunk', 'echo small > large', 'large', 'large'],
  ['was moved in from outside', 'mv ../outside moved', 'moved', 'moved'],
])('Undo does not remove a file that %s, and says so', async ([, command, survivor, named], { box }) => {
  sh(box, 'truncate -s 101M large; echo only copy > ../outside; echo 1 > a; sleep 0.1');
  const agent = await run(box, `${command}; echo 2 > a`);
  await agent.undoAll();
  expect([existsSync(box.path(survivor)), box.read('a')]).toEqual([true, '1\n']);
  expect(agent.notes().at(-1)).toContain(`Undo does not cover what a command did to ${named},`);
});

test('a file that a command makes too large to keep goes, and comes back', async ({ box }) => {
  box.write('a', 'small\n');
  const agent = await run(box, 'truncate -s 101M a b');
  await agent.undoAll();
  expect([box.list(), box.read('a')]).toEqual([['a'], 'small\n']);
  await agent.redo();
  expect(['a', 'b'].map((name) => statSync(box.path(name)).size)).toEqual([101 * 2 ** 20, 101 * 2 ** 20]);
});

test('a turn that Undo cannot take back is not passed over for an earlier one', async ({ box }) => {
  sh(box, 'mkdir -p node_modules/left');
  await box.serve(inOrder([shell('touch first'), DONE, shell('rm -r node_modules')]));
  const agent = startAgent(box);
  await agent.send();
  await agent.send();
  expect([await agent.conversation.handle({ type: 'undo' }), box.list()]).toEqual(['failed', ['first']]);
  expect(agent.notes()).toEqual([expect.stringContaining('does not cover what a command did to node_modules')]);
  expect([await agent.conversation.handle({ type: 'undo' }), box.list()]).toEqual(['finished', []]);
});

test('a folder does not lose its cover by being marked as a cache', async ({ box }) => {
  box.write('data/rows', 'only copy\n');
  await box.serve(inOrder([shell('touch data/CACHEDIR.TAG'), shell('rm data/rows')]));
  const agent = startAgent(box);
  await agent.send();
  await agent.undoAll();
  expect(box.list()).toEqual(['data', 'data/rows']);
});

test("the data folder inside the workspace, and git's variables, play no part", async ({ box }) => {
  vi.stubEnv('GIT_INDEX_FILE', join(box.root, 'index'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const agent = await run(box, 'touch a', { host: { home: box.path('my [data]') } });
  expect(agent.session().changes.map(({ path }) => path)).toEqual(['a']);
  expect([agent.calls()[0].notKept, existsSync(join(box.root, 'index'))]).toEqual([undefined, false]);
});

test('a turn that only reads takes no snapshot', async ({ box }) => {
  await box.serve(inOrder([call('list_files', {})]));
  await startAgent(box).send();
  expect(existsSync(join(box.home, 'snapshots'))).toBe(false);
});

test('without a snapshot, All mode runs the command and says that it cannot be undone', async ({ box }) => {
  box.write('../home/snapshots', 'in the way');
  const agent = await run(box, 'touch a', { host: { home: box.path('../home') } });
  expect([agent.calls()[0].warning, box.list()]).toEqual([
    expect.stringContaining('Undo could not take this back'),
    ['a'],
  ]);
});

test('a command that is stopped can be undone', async ({ box }) => {
  await box.serve(inOrder([call('run_command', { command: 'touch began; sleep 60' })]));
  const agent = startAgent(box);
  const turn = agent.send();
  await expect.poll(box.list).toEqual(['began']);
  await agent.conversation.handle({ type: 'stop' });
  await turn;
  await agent.undoAll();
  expect(box.list()).toEqual([]);
});

test('what the user saves while a command runs is theirs, and comes back if the command destroys it', async ({
  box,
}) => {
  await box.serve(inOrder([shell('touch its; until test -e ../go; do sleep 0.02; done; rm destroyed')]));
  const agent = startAgent(box);
  const turn = agent.send();
  await expect.poll(box.list).toEqual(['its']);
  for (const name of ['mine', 'destroyed'])
    await announcing(box.home, agent.conversation.host.images, [box.path(name)], () => box.write(name, 'typed\n'));
  box.write('../go', '');
  await turn;
  await agent.undoAll();
  expect([box.list(), box.read('destroyed')]).toEqual([['destroyed', 'mine'], 'typed\n']);
});

test('the user is warned of a command that changes a file with unsaved changes', async ({ box }) => {
  const agent = await run(box, 'touch a b', { host: { editor: { unsavedFiles: async () => [box.path('a')] } } });
  expect(agent.session().warning).toMatch(/changed a on disk, and you have unsaved changes/);
});

test('what two commands did at once is a conflict, which the user can overrule', async ({ box }) => {
  await box.serve(({ messages, told }) => (messages.at(-1).role === 'user' ? shell(told.split('\n')[0]) : DONE));
  const answers = [{ choice: 'reject' }, { choice: 'force' }];
  const [one, two] = [startAgent(box, { answer: () => answers.shift() }), startAgent(box)];
  const turn = one.send('touch ones; until test -e ../go; do sleep 0.02; done');
  await expect.poll(box.list).toEqual(['ones']);
  await two.send('touch twos');
  box.write('../go', '');
  await turn;
  expect([await one.undoAll(), box.list()]).toEqual(['failed', ['ones', 'twos']]);
  expect(one.notes()).toEqual([expect.stringContaining('twos: it is not known who changed it')]);
  expect([await one.undoAll(), box.list()]).toEqual(['finished', []]);
});

test("a background command's work goes with its turn, but what changes after the turn is a conflict", async ({
  box,
}) => {
  box.write('notes', 'mine\n');
  const command = 'echo ready; until test -e ../go; do sleep 0.02; done; rm notes; sleep 60';
  async function afterwards() {
    box.write('../go', '');
    await expect.poll(box.list).toEqual(['written']);
    return DONE;
  }
  const write = call('write_file', { path: 'written', content: 'text\n' });
  await box.serve(inOrder([call('run_command', { command, background: true }), write, afterwards]));
  const agent = startAgent(box, { answer: () => ({ choice: 'accept' }) });
  await agent.send();
  box.write('later', 'the user, in another program\n');
  await agent.conversation.handle({ type: 'undo' });
  expect(agent.requests).toMatchObject([{ kind: 'conflict', files: [{ path: 'later' }] }]);
  expect(box.list()).toEqual(['later', 'notes']);
});

test('two conversations can take snapshots of one folder at once', async ({ box }) => {
  await box.serve(({ messages }) =>
    messages.at(-1).role === 'user' ? call('run_command', { command: 'true' }) : DONE,
  );
  box.write('a', '1');
  const agents = [startAgent(box), startAgent(box), startAgent(box)];
  await Promise.all(agents.map((agent) => agent.send()));
  expect(agents.map((agent) => [agent.session().warning, agent.session().changes])).toEqual(
    agents.map(() => [undefined, []]),
  );
});

test('pruning spares what a stored conversation needs, and clearing does not', async ({ box }) => {
  box.write('a', 'first\n');
  const agent = await run(box, 'echo second > a');
  const { images } = agent.conversation.host;
  const unneeded = images.fileOf(images.saveQuickly(Buffer.from('of a deleted conversation')));
  for (const name of readdirSync(box.home, { recursive: true, encoding: 'utf8' }))
    utimesSync(join(box.home, name), 1, 1);
  expect(await prune(box.home, { snapshots: 0, images: 0 })).toBe('first\nsecond\n'.length);
  expect([readdirSync(join(box.home, 'snapshots')), existsSync(unneeded)]).toEqual([[], false]);
  await agent.undoAll();
  box.expectFile('a', 'first\n');
  await clear(box.home);
  expect(await spaceUsed(box.home)).toEqual({ snapshots: 0, images: 0 });
});

test('nothing in a snapshot is open to other users', async ({ box }) => {
  box.write('.env', 'KEY=dummy\n');
  await run(box, 'rm .env');
  expect(['snapshots', 'before'].map((name) => statSync(join(box.home, name)).mode & 0o077)).toEqual([0, 0]);
});
