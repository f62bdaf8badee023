// Files, index and HEAD go back in step, and what has been committed, pushed or built on stays.
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { commit, GIT, REPO, sh, stateOf } from '../../../test/support/gitState';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, inOrder } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { spaceUsed } from '../../workspace/checkout/space';

const shell = (command) => call('run_command', { command });
const TWO = `echo two > a.txt && ${commit('two')}`;
const OTHER = `${REPO} && git switch -qc other && echo new > b.txt && ${TWO} && git switch -q main`;

async function run(box, commands, options?) {
  await box.serve(inOrder([commands].flat().map(shell)));
  const agent = startAgent(box, options);
  await agent.send();
  for (const { result } of agent.calls()) expect(result.unsuccessful, result.text).toBeFalsy();
  return agent;
}

test.for([
  ['git mv and a commit', REPO, ['git mv a.txt b.txt', commit('moved')]],
  ['a switch', OTHER, 'git switch -q other'],
  ['a merge that only moves the branch', OTHER, 'git merge -q other'],
  ['a stash', `${REPO} && echo two > a.txt && touch new`, `${GIT} stash -qu`],
  [
    'a dropped stash and gc',
    `${OTHER} && echo 3 > a.txt && ${GIT} stash -q`,
    'git stash clear; git branch -qD other; git reflog expire --expire=now --all; git gc -q --prune=now',
  ],
  [
    'an amended commit on packed refs',
    `${REPO} && git gc -q`,
    `echo two > a.txt && ${GIT} commit -qa --amend -m again`,
  ],
  ['an expired reflog', OTHER, 'git reflog expire --expire=now --all'],
  ['a new repository', 'true', [REPO, TWO]],
  ['a deleted repository', OTHER, 'rm -rf .git'],
  [
    'a commit of what was staged, in a repository that is then deleted',
    `${REPO} && echo two > a.txt && git add a.txt`,
    [`${GIT} commit -qm two`, 'rm -rf .git'],
  ],
  [
    'objects overwritten in place',
    REPO,
    'chmod -R u+w .git; for object in .git/objects/??/*; do echo x > $object; done',
  ],
])('%s is undone and redone, whatever git status did in between', async ([, prepare, commands], { box }) => {
  sh(box, prepare);
  const before = stateOf(box);
  const agent = await run(box, commands);
  const after = stateOf(box);
  const refresh = () => sh(box, 'touch -c -d yesterday *.txt; git status || true');
  refresh();
  expect([await agent.undoAll(), stateOf(box)], agent.notes().join()).toEqual(['finished', before]);
  refresh();
  expect([await agent.redo(), stateOf(box)], agent.notes().join()).toEqual(['finished', after]);
});

test('a commit in a linked worktree, or from a subfolder, is undone', async ({ box }) => {
  sh(box, `mkdir web && echo page > web/index && ${REPO} && git worktree add -q ../feature`);
  for (const folder of [box.path('../feature'), box.path('web')]) {
    const before = stateOf({ workspace: folder });
    const agent = await run(box, `echo new > new && ${commit('two')}`, { host: { roots: [folder] } });
    expect([await agent.undoAll(), stateOf({ workspace: folder })], agent.notes().join()).toEqual(['finished', before]);
  }
});

test('git status changes nothing that Undo would offer', async ({ box }) => {
  sh(box, `${REPO} && touch -d yesterday a.txt`);
  expect((await run(box, 'git status')).session().changes).toEqual([]);
});

test('what the user has staged since stays staged', async ({ box }) => {
  sh(box, REPO);
  const agent = await run(box, 'git mv a.txt b.txt');
  sh(box, 'echo mine > mine.txt && git add mine.txt');
  await agent.undoAll();
  expect(sh(box, 'git status --porcelain')).toBe('A  mine.txt\n');
});

test.for([
  [
    'pushed',
    'git init -q --bare ../origin && git remote add origin ../origin && git push -q origin main',
    'pushed to origin/main',
  ],
  ['built on', `echo more > b.txt && ${commit('mine')}`, 'refs/heads/main: it has changed since'],
  ['tagged', 'git tag v1', 'refs/tags/v1 builds on'],
  ['packed', 'git gc -q', 'refs/heads/main: it has been deleted since|packed its refs'],
])('a commit that has been %s stays, and so do its files', async ([, since, why], { box }) => {
  sh(box, REPO);
  const answers = [{ choice: 'reject' }, { choice: 'accept' }];
  const agent = await run(box, ['echo two > a.txt', commit('two'), 'touch loose'], { answer: () => answers.shift() });
  sh(box, `echo loose > .git/info/exclude && ${since}`);
  const { loose, ...rest } = stateOf(box);
  expect([await agent.undoAll(), stateOf(box)]).toEqual(['failed', { loose, ...rest }]);
  expect(agent.notes()[0]).toMatch(new RegExp(`git's state: .*(${why})`));
  expect([await agent.undoAll(), stateOf(box)]).toEqual(['finished', rest]);
});

test("a file's Undo goes back only as far as the user's commit", async ({ box }) => {
  sh(box, REPO);
  const edit = (old_text, new_text) => call('edit_file', { path: 'a.txt', edits: [{ old_text, new_text }] });
  await box.serve(inOrder([edit('one', 'two'), DONE, edit('two', 'three')]));
  const agent = startAgent(box);
  await agent.send();
  sh(box, commit('mine'));
  await agent.send();
  expect([await agent.undoAll(), box.read('a.txt')]).toEqual(['finished', 'two\n']);
  expect([await agent.undoAll(), box.read('a.txt')]).toEqual(['failed', 'two\n']);
  expect(agent.notes().at(-1)).toContain('a.txt: a commit has changed it since');
});

test('Redo brings back a commit that git has dropped meanwhile', async ({ box }) => {
  sh(box, REPO);
  const agent = await run(box, TWO);
  const after = stateOf(box);
  await agent.undoAll();
  sh(box, 'git prune --expire=now');
  expect([await agent.redo(), stateOf(box)]).toEqual(['finished', after]);
});

test('clean files and large objects are not copied, and come back exactly without the repository', async ({ box }) => {
  const files = "head -c 3000000 /dev/urandom > big; printf 'a\\r\\n' > crlf.txt; echo abc > rot; echo old > assumed";
  const attributes =
    "printf '*.txt text\\nrot filter=rot\\n' > .gitattributes; git config filter.rot.clean 'tr a-c b-d'";
  const hidden = 'git update-index --assume-unchanged assumed; echo new > assumed';
  // Git is trusted only with files that are older than a second.
  sh(box, `git init -q; ${files}; ${attributes}; ${commit()}; git gc -q; ${hidden}; sleep 1.2; git status`);
  const before = stateOf(box);
  await run(box, 'true');
  expect((await spaceUsed(box.home)).snapshots).toBeLessThan(2_000_000);
  const agent = await run(box, ['chmod 600 big', 'rm -rf .git big crlf.txt rot assumed']);
  expect(existsSync(box.path('big'))).toBe(false);
  expect([await agent.undoAll(), stateOf(box)]).toEqual(['finished', before]);
});
