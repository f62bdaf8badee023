// Random trees and git states, destructive commands in Auto, the user's own work in between, and a kill at any moment.
// SEED and RUNS choose other and more cases.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect } from 'vitest';
import { commit, GIT, sh, stateOf } from '../support/gitState';
import { testWith } from '../support/missing';
import { call, DONE } from '../support/replies';
import { holdfastBin, Sandbox } from '../support/sandbox';

const [SEED, RUNS] = [Number(process.env.SEED ?? 23), Number(process.env.RUNS ?? 3)];
const PATHS = ['a.txt', 'b.txt', 'data.db', 'src', 'src/c.txt', 'src/deep', 'src/deep/d.txt', 'empty'];

const path = fc.constantFrom(...PATHS);
const some = (...makers) =>
  fc.tuple(fc.constantFrom(...makers), path, path, fc.nat(99)).map(([make, ...args]) => make(...args));
const fill = (a, _b, n) => `mkdir -p $(dirname ${a}) && echo text ${n} > ${a}`;
const setUp = some(
  fill,
  fill,
  fill,
  (a) => `mkdir -p ${a}`,
  (a, b) => `ln -s ${b} ${a}`,
  (a, _b, n) => `chmod ${[700, 750, 755][n % 3]} ${a}`,
  (a) => `git add ${a}`,
  (_a, _b, n) => commit(`c${n}`),
  (_a, _b, n) => `git switch -c branch${n % 2}`,
  () => `${GIT} stash`,
  () => 'git gc -q',
);
const destructive = some(
  fill,
  (a) => `rm -rf ${a}`,
  (a, b) => `mv ${a} ${b}`,
  (a, b) => `rm -rf ${a}; ln -s ${b} ${a}`,
  (a) => `gzip ${a}`,
  (a) => `chmod -R u=rwx,go= ${a}`,
  (a, b) => `git mv ${a} ${b}`,
  (_a, _b, n) => commit(`auto${n}`),
  (_a, _b, n) => `git switch -f branch${n % 2}`,
  (_a, _b, n) => `git reset --hard HEAD~${n % 2}`,
  () => `${GIT} stash -u`,
  () => 'git clean -fdx',
  () => 'git stash clear; git branch -D branch0; git reflog expire --expire=now --all; git gc -q --prune=now',
  () => 'rm -rf .git',
);
const usersWork = some(
  (a, _b, n) => `test -f ${a} && echo user ${n} >> ${a}`,
  (_a, _b, n) => `echo user ${n} > mine.txt`,
  (_a, _b, n) => `echo user ${n} > mine.txt; git add mine.txt`,
  (_a, _b, n) => `echo user ${n} > mine.txt; ${commit('mine')}`,
  () => 'git status',
);
const sometimes = (arbitrary) => fc.option(arbitrary, { freq: 2, nil: undefined });
const cases = fc.record({
  start: fc.array(setUp, { minLength: 8, maxLength: 14 }),
  // Git is trusted only with files that are older than a second.
  aged: fc.boolean(),
  turns: fc.array(
    fc.record({
      commands: fc.array(destructive, { minLength: 1, maxLength: 3 }),
      user: sometimes(usersWork),
      kill: sometimes(fc.record({ during: fc.constantFrom('run', 'undo'), share: fc.nat(100) })),
    }),
    { minLength: 2, maxLength: 3 },
  ),
});

const usersLines = (state) => [
  ...new Set(
    Object.values(state)
      .join()
      .match(/user \d+/g),
  ),
];

/** Runs the command. With `killAt`, it is killed that many milliseconds after `begun`. */
async function holdfast(box, words, killAt?, begun?) {
  const child = spawn(process.execPath, [holdfastBin(), ...words], {
    cwd: box.workspace,
    env: { PATH: process.env.PATH, HOME: box.root, HOLDFAST_HOME: box.home },
  });
  let output = '';
  for (const pipe of [child.stdout, child.stderr])
    pipe.on('data', (bytes) => {
      output += bytes;
    });
  if (killAt !== undefined)
    void Promise.resolve(begun)
      .then(() => sleep(killAt))
      .then(() => child.kill('SIGKILL'));
  const [code] = await once(child, 'close');
  return { code, output };
}

async function play(box, { start, aged, turns }, count) {
  sh(box, `git init -qb main; echo '*.db' > .gitignore; ${commit()}; ${start.join('; ')}; sleep ${aged ? 1.1 : 0}`);
  let [replies, asked] = [[], () => {}];
  await box.serve(() => {
    asked();
    return replies.shift() ?? DONE;
  });
  const run = [
    'run',
    '--approve',
    'auto',
    '--base-url',
    box.model.url,
    '--model',
    'scripted',
    '--context-length',
    '100000',
    'Go.',
  ];
  // Opening the conversation settles what a kill has left, and this does nothing else.
  const reopen = () => holdfast(box, ['run', '--last']);
  for (const { commands, user, kill } of turns) {
    const before = stateOf(box);
    replies = commands.map((command) => call('run_command', { command }));
    const begun = new Promise((resolve) => {
      asked = resolve;
    });
    const ran = await holdfast(box, run, kill?.during === 'run' ? kill.share * commands.length * 2 : undefined, begun);
    if (ran.code === null) await sleep(100).then(reopen);
    const done = stateOf(box);
    if (user) sh(box, `${user}; true`);
    const after = stateOf(box);
    const isUsers = JSON.stringify(after) !== JSON.stringify(done);

    // A kill can leave a repository without some of its objects, and a Redo never removes those again.
    const isTorn = ran.code === null && after[''].includes('missing ');
    const redone = isTorn ? { ...after, '': expect.any(String) } : after;

    let undo = await holdfast(box, ['undo'], kill?.during === 'undo' ? 100 + kill.share * 3 : undefined);
    if (ran.code === null || undo.code === null) count(`killed in ${ran.code === null ? 'a run' : 'an undo'}`);
    if (undo.code === null) {
      await holdfast(box, ['redo']);
      expect(stateOf(box), 'an Undo that is killed is whole or absent').toEqual(redone);
      undo = await holdfast(box, ['undo']);
    }
    if (undo.output.includes('In the way')) {
      count('conflicts');
      expect([undo.code, stateOf(box)], 'a conflict touches nothing').toEqual([1, after]);
      expect(isUsers || ran.code === null, `nothing caused this conflict: ${undo.output}`).toBe(true);
      if (isUsers) continue;
      undo = await holdfast(box, ['undo', '--on-conflict', 'force']);
    }
    const undone = stateOf(box);
    if (!isUsers) expect(undone, undo.output).toEqual(before);
    const typedSince = usersLines(after).filter((line) => !usersLines(done).includes(line));
    expect(usersLines(undone), "the user's work stays").toEqual(expect.arrayContaining(typedSince));
    if (undo.code !== 0) continue;
    const redo = await holdfast(box, ['redo']);
    expect(stateOf(box), redo.output).toEqual(redone);
    count(isUsers ? "undone round the user's work" : 'undone exactly');
  }
}

testWith('sandbox').runIf(process.platform === 'linux')(
  'Undo and Redo are exact, or name a conflict and touch nothing',
  { timeout: RUNS * 60_000 },
  async () => {
    const counts = {};
    const count = (what) => {
      counts[what] = (counts[what] ?? 0) + 1;
    };
    const property = fc.asyncProperty(cases, async (each) => {
      const box = new Sandbox();
      await play(box, each, count).finally(() => box.dispose());
    });
    await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
    if (process.env.RUNS) console.log(counts);
    expect(counts['undone exactly']).toBeGreaterThan(0);
  },
);
