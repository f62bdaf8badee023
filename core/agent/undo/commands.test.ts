// What a command did is found by snapshots, and can be undone and redone.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, inOrder } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { treeOf } from '../../../test/support/tree';
import { changedFiles } from '../../service/changedFiles';

const COMMIT = 'git add -A && git -c user.name=t -c user.email=t@example.com commit -qm one';
const sh = (box, script) => String(execSync(script, { cwd: box.workspace }));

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
  ['read-only files', 'echo 1 > a; chmod 444 a', 'rm -f a; echo 2 > b; chmod 444 b'],
  ['links', 'echo 1 > a; ln -s a l; ln -s nowhere m', 'rm l a; ln -s m a; ln -sfn else m; echo 2 > l'],
  ['a folder and a file that change places', 'mkdir d; echo 1 > d/a; echo 2 > f', 'rm -r d f; mkdir f; touch d f/a'],
  ['a folder that becomes a link', 'mkdir d; echo 1 > d/a', 'mv d e; ln -s e d'],
  ['odd names', `touch -- '-n' 'a b' 'é"*' ':(top)x' 'tab\there' 'line\nbreak'`, 'rm -- *'],
  ['nested repositories', `git init -q a; cd a; echo 1 > f; ${COMMIT}; git init -q b; echo 2 > b/g`, 'rm a/f a/b/g'],
  [
    'files that the user has attributes and filters for',
    `git init -q; git config filter.x.clean 'touch ran'; echo '* text eol=lf ident filter=x' > .gitattributes; printf '$Id: 1 $\\r\\n' > a`,
    'rm a',
  ],
  ['an edit that keeps the size and the time', 'echo 1 > a; touch -r a stamp', 'echo 2 > a; touch -r stamp a'],
])('%s can be undone and redone', async ([, prepare, command], { box }) => {
  sh(box, prepare);
  const [before, names] = [treeOf(box.workspace), box.list()];
  const agent = await run(box, command);
  const after = treeOf(box.workspace);
  expect(after).not.toEqual(before);
  expect(await agent.undoAll(), agent.notes().join()).toBe('finished');
  expect([treeOf(box.workspace), box.list()]).toEqual([before, names]);
  expect(await agent.redo(), agent.notes().join()).toBe('finished');
  expect(treeOf(box.workspace)).toEqual(after);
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
  ['is no longer ignored', 'rm .gitignore', 'secret/key'],
  ['was moved out of an ignored folder', 'mv secret open', 'open/key'],
  ['was too large and has shrunk', 'echo small > large', 'large'],
])('Undo does not remove a file that %s, and says so', async ([, command, survivor], { box }) => {
  box.write('.gitignore', 'secret/\n');
  box.write('secret/key', 'only copy\n');
  box.write('large', '');
  truncateSync(box.path('large'), 26 * 1024 * 1024);
  const agent = await run(box, `${command}; touch new`);
  await agent.undoAll();
  expect([existsSync(box.path(survivor)), existsSync(box.path('new'))]).toEqual([true, false]);
  expect(agent.notes().at(-1)).toMatch(/left as they are, among them (secret|large)/);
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

test('a folder past the limit is refused by name, and the command still runs', async ({ box }) => {
  sh(box, 'for n in $(seq 41); do truncate -s 25M part$n; done');
  const agent = await run(box, 'touch a');
  expect(agent.session().warning).toBe(`Commands cannot be undone here, in ${box.workspace}: it holds more than 1 GB.`);
  expect(existsSync(box.path('a'))).toBe(true);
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

test('what the user saves while a command runs is not taken for its work', async ({ box }) => {
  const editor = { savedSince: async () => [box.path('mine')], unsavedText: async () => null };
  const agent = await run(box, 'touch mine its', { host: { editor } });
  await agent.undoAll();
  expect(box.list()).toEqual(['mine']);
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

test('old snapshots are pruned, and Undo does not need them', async ({ box }) => {
  box.write('a', 'first\n');
  const agent = await run(box, 'echo second > a');
  const [name] = readdirSync(join(box.home, 'snapshots'));
  const folder = join(box.home, 'snapshots', name);
  for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) utimesSync(join(folder, file), 1, 1);
  const holdsFirst = () => sh(box, `git --git-dir=${folder} cat-file --batch-all-objects --batch`).includes('first');
  expect(holdsFirst()).toBe(true);
  await run(box, 'true');
  expect(holdsFirst()).toBe(false);
  await agent.undoAll();
  box.expectFile('a', 'first\n');
});
