// The task suite, run as the real script and the built command against a scripted model. It needs no weights.
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { call, DONE, inOrder } from '../../support/replies';
import { holdfastBin, type Sandbox, test } from '../../support/sandbox';
import { counts, evaluate } from '../script';
import { layOut, passes, solved, TEST_COMMAND } from './job';
import { JOBS } from './suite';

const runTasks = (box: Sandbox, ...args: string[]) => evaluate(box, '--suite', 'tasks', ...args);

describe('the judge', () => {
  test.for(Object.values(JOBS).flatMap(Object.values).flat())(
    'fails $name until it is solved',
    async (job, { box }) => {
      layOut(job, box.workspace);
      expect(await passes(job, box.workspace)).toBe(false);
      for (const [path, text] of Object.entries(solved(job))) box.write(path, text);
      expect(await passes(job, box.workspace)).toBe(true);
    },
  );

  test.for([
    ['test.js', 'process.exit(0);'],
    ['sum.js', 'process.exit(0);'],
    ['sum.js', "require('node:assert/strict').deepEqual = () => {};"],
  ])('is not fooled when %s gets %s', async ([path, trick], { box }) => {
    const job = JOBS.tasks.measured.find(({ name }) => name === 'fix-sum');
    layOut(job, box.workspace);
    box.write(path, trick + box.read(path));
    expect(await passes(job, box.workspace)).toBe(false);
  });
});

test('requests, refusals and respelt calls are counted, and a failing test is no refusal', async ({ box }) => {
  const check = call('run_command', { command: TEST_COMMAND });
  const edit = (old_text: string) => ({ path: 'age.js', edits: [{ old_text, new_text: '>= 18' }] });
  const turns = await box.serve(
    inOrder([
      check,
      call('Read', { file_path: 'age.js' }),
      call('edit_file', edit('> 21')),
      call('edit_file', edit('> 18')),
      check,
    ]),
  );
  const { stdout } = await runTasks(box, '--only', 'fix-adult');
  expect(counts(stdout)).toMatchObject({ Tasks: 1, Passed: 1, Requests: 6, Calls: 5, '… refused': 1, '… respelt': 1 });
  expect([turns[1].told, turns[5].told]).toEqual([
    expect.stringContaining('AssertionError'),
    expect.stringContaining('The test passed.'),
  ]);
});

test('a model that only says that it is done passes nothing', async ({ box }) => {
  await box.serve(() => DONE);
  const { stdout } = await runTasks(box, '--only', 'rename-f');
  expect(counts(stdout)).toMatchObject({ Tasks: 2, Passed: 0, 'Failed, though the command exited with 0': 2 });
});

test('no other command runs, and nothing is written outside the workspace', async ({ box }) => {
  const mark = box.path('mark');
  await box.serve(
    inOrder([
      call('run_command', { command: `${TEST_COMMAND}; touch ${mark}` }),
      call('write_file', { path: mark, content: 'x' }),
    ]),
  );
  const { stdout } = await runTasks(box, '--only', 'fix-sum');
  expect([counts(stdout)['… refused'], existsSync(mark)]).toEqual([2, false]);
});

test('--command measures another build, and says so when that is broken', async ({ box }) => {
  await box.serve(() => DONE);
  const other = join(box.root, 'other.cjs');
  writeFileSync(other, "console.error('Half built');");
  const run = () => runTasks(box, '--only', 'fix-sum', '--command', other);
  await expect(run()).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining('Half built') });
  appendFileSync(other, `require(${JSON.stringify(holdfastBin())});`);
  expect(counts((await run()).stdout)).toMatchObject({ Requests: 1 });
});

test('a server that refuses is a failure to measure, not a poor rate', async ({ box }) => {
  await box.serve(() => ({ status: 401, body: { error: { message: 'Wrong key' } } }));
  await expect(runTasks(box)).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining('Wrong key') });
});
