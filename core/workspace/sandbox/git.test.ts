// In the sandbox git works wholly or not at all, and sees no change that the sandbox has made.

import { describe, expect } from 'vitest';
import { commit, GIT, REPO, sh, stateOf } from '../../../test/support/gitState';
import { inAuto, shell } from '../../../test/support/inAuto';
import { allNeed } from '../../../test/support/missing';
import { test } from '../../../test/support/sandbox';

const CLEAN = '[No output]\n[Exit code 0]';
const differingIn = (file) =>
  `mkdir -p web $(dirname ${file}) && echo 1 | tee ${file} web/a && ${REPO} && git switch -qc other && echo 2 | tee ${file} web/a && ${commit('two')} && git switch -q main`;

describe.skipIf(process.platform === 'win32')('git', () => {
  allNeed('sandbox');

  test.for([
    ['.vscode/settings.json', 'git switch other', '.'],
    ['.husky/pre-push', 'git merge other', '.'],
    ['.envrc', 'git switch other 2>/dev/null', '.'],
    ['outside.txt', 'git switch other', 'web'],
  ])('that meets %s in "%s" is taken back whole, and runs once approved', async ([file, command, root], { box }) => {
    sh(box, differingIn(file));
    const [before, host] = [stateOf(box), { roots: [box.path(root)] }];
    const refused = await inAuto(box, command, { host });
    expect([refused.asked[0].cautions[0], stateOf(box)]).toEqual([expect.stringContaining(file), before]);
    const approved = await inAuto(box, command, { host, answer: () => ({ choice: 'accept' }) });
    expect([approved.asked.length, box.read(file), sh(box, 'git status --porcelain')], approved.told).toEqual([
      1,
      '2\n',
      '',
    ]);
  });

  test('keeps what an approved switch did, while a sandboxed server runs', async ({ box }) => {
    sh(box, differingIn('.envrc'));
    await inAuto(box, [shell('echo up; sleep 60', { background: true }), 'git switch other'], {
      answer: () => ({ choice: 'accept' }),
    });
    expect(sh(box, 'git branch --show-current; cat .envrc')).toBe('other\n2\n');
  });

  test.for([
    ['true', 0],
    ['touch .git/hooks/pre-commit', 1],
  ])("asks about a hook manager's settings only once it is installed: %s", async ([install, questions], { box }) => {
    sh(box, `${differingIn('.pre-commit-config.yaml')} && ${install}`);
    expect((await inAuto(box, 'git switch other')).asked).toHaveLength(questions);
  });

  test('commits a protected file that the user has changed, unasked', async ({ box }) => {
    sh(box, `echo 1 > .envrc && ${REPO} && echo 2 > .envrc`);
    expect(await inAuto(box, commit('two'))).toMatchObject({ told: CLEAN, asked: [] });
  });

  test("switches to a remote's branch, unasked", async ({ box }) => {
    sh(box, `${REPO} && git remote add origin ../none && git update-ref refs/remotes/origin/topic HEAD`);
    expect(await inAuto(box, 'git switch -q topic')).toMatchObject({ told: CLEAN, asked: [] });
  });

  test('commits in a linked worktree, whose hooks and settings stay protected', async ({ box }) => {
    sh(box, `${REPO} && git worktree add -q ../feature`);
    const plant = `cd ${box.path('.git')}; echo x > hooks/pre-commit; echo x >> config; echo x > worktrees/feature/commondir`;
    const { results } = await inAuto(box, [`touch new && ${commit('two')}`, plant], {
      host: { roots: [box.path('../feature')] },
    });
    expect([results[0], results[1].match(/Read-only|not permitted/g).length]).toEqual([CLEAN, 3]);
  });

  test.runIf(process.platform === 'linux')('takes no hidden file for changed, and commits none', async ({ box }) => {
    box.write('.holdfastignore', 'private/\nnotes.txt\n');
    sh(
      box,
      `mkdir private && echo 1 | tee private/a notes.txt .env && touch -d yesterday private/a notes.txt && ${REPO}`,
    );
    sh(box, 'echo mine >> private/a; echo KEY=dummy > .env.local; echo two > a.txt');
    const { results } = await inAuto(box, [
      'git status --short',
      `${GIT} stash -qu && git stash pop -q && ${commit('two')}`,
    ]);
    expect(results).toEqual([' M a.txt\n[Exit code 0]', CLEAN]);
    expect(sh(box, 'git show --format= --name-only; git status --short')).toBe('a.txt\n M private/a\n?? .env.local\n');
  });
});
