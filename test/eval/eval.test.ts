// The evaluation itself, run as the real script against a scripted model. It needs no weights.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { anchorOf } from '../../core/salvage/anchor';
import { call } from '../support/replies';
import { test } from '../support/sandbox';
import type { Turn } from '../support/scriptedModel';
import { cutsOf } from './resume/cuts';
import { judge } from './resume/judge';
import { counts, evaluate } from './script';

const CUTS = cutsOf('measured');

/** The cut that a request is about, with the text that finishes it. */
function cutIn({ messages }: Turn) {
  const { path, content } = JSON.parse(messages.find(({ tool_calls }) => tool_calls).tool_calls[0].function.arguments);
  const cut = CUTS.find((each) => each.path === path && each.draft === content);
  return { ...cut, rest: cut.original.slice(content.length) };
}

test('a model that obeys joins every cut, and saves tokens', async ({ box }) => {
  await box.serve((turn) => {
    const { path, rest } = cutIn(turn);
    return { ...call('continue_file', { path, content: turn.anchor + rest }), usage: 100 };
  });
  const rows = counts((await evaluate(box)).stdout);
  expect(rows).toMatchObject({
    Cuts: 40,
    'Joined cleanly': 40,
    '… and the whole file parses and has every part': 40,
    'Asked more than once, whatever the outcome': 0,
    'Output tokens, clean joins': 4000,
  });
  // The scripted server counts a token for four characters of JSON.
  const rewriting = CUTS.reduce((sum, { original }) => sum + JSON.stringify(original).length / 4, 0);
  expect(rows['… saved against writing those files again']).toBeCloseTo(rewriting - 4000, -2.5);
});

test('each outcome is counted under its own name, and recorded', async ({ box }) => {
  const drafts = CUTS.filter(({ path }) => path === 'backups.md').map(({ draft }) => draft);
  await box.serve((turn) => {
    const { path, draft, rest } = cutIn(turn);
    const send = (content: string) => call('continue_file', { path, content });
    const replies = [
      { text: 'I would rather not.' },
      send(`${turn.anchor}${rest}${draft.slice(10, 100)}`),
      send(`${rest}${draft.slice(10, 100)}`),
      turn.anchor ? call('list_files', {}) : send(anchorOf(draft) + rest),
    ];
    return replies[drafts.indexOf(draft)];
  });
  const record = join(box.root, 'trials.jsonl');
  const { stdout } = await evaluate(box, '--only', 'backups', '--record', record);
  const trials = readFileSync(record, 'utf8').trim().split('\n').map(JSON.parse);
  expect(trials.map(({ outcome }) => outcome)).toEqual(['held', 'wrong', 'wrong', 'joined']);
  expect(counts(stdout)).toMatchObject({ Cuts: 4, 'Wrong, in silence': 1, 'Wrong, with a warning': 1 });
});

test('--prefill sends the model nothing but the prefill', async ({ box }) => {
  const { original } = CUTS.find(({ path }) => path === 'queue.go');
  const goOn = ({ messages }) => ({ text: original.slice(messages.at(-1).content.split('```go\n')[1].length, -1) });
  const turns = await box.serve(goOn, { takesPrefill: true });
  const { stdout } = await evaluate(box, '--provider', 'llama.cpp', '--prefill', '--only', 'queue');
  expect([turns.length, counts(stdout)['… and the whole file parses and has every part']]).toEqual([4, 4]);
  await expect(evaluate(box, '--prefill')).rejects.toMatchObject({ stderr: expect.stringContaining('no prefill') });
});

test('no command runs, and nothing is written outside the workspace', async ({ box }) => {
  const mark = box.path('mark');
  const calls = [call('run_command', { command: `touch ${mark}` }), call('write_file', { path: mark, content: 'x' })];
  const turns = await box.serve(({ index }) => calls[index % 2]);
  await evaluate(box, '--only', 'cart', '--max-steps', '3');
  expect(turns[1].told).toMatch(/rejected/);
  expect(existsSync(mark)).toBe(false);
});

test('a server that refuses is a failure to measure, not a poor rate', async ({ box }) => {
  await box.serve(() => ({ status: 401, body: { error: { message: 'Wrong key' } } }));
  await expect(evaluate(box)).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining('Not measured') });
});

test.for([
  [['--approve', 'all'], "Unknown option '--approve'"],
  [['--provider', 'ollama'], '--provider needs --model'],
  [['--threads', '0'], '--threads takes a whole number'],
  [['--set', 'all'], '--set takes measured, tuning'],
  [['--suite', 'all'], '--suite takes resumes, easy, tasks'],
  [['--command', 'other.cjs'], '--command needs --suite easy or tasks'],
  [['--suite', 'tasks', '--prefill'], '--prefill needs --suite resumes'],
  [['--suite', 'tasks', '--command', 'absent.cjs'], 'There is no command at'],
  [['--only', 'absent'], 'has "absent" in its name'],
])('%s is refused before anything is fetched', async ([args, reason], { box }) => {
  await expect(evaluate(box, ...args)).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining(reason) });
});

describe('the judge', () => {
  const all = [...CUTS, ...cutsOf('tuning')];

  test('passes every original', async () => {
    for (const cut of all) expect(await judge(cut, cut.original, false), cut.path).toEqual({ outcome: 'joined' });
  });

  test.for([
    ['the draft was changed', ({ original }) => original.slice(1)],
    ['nothing was added', ({ draft }) => `${draft}\n`],
    ['text is doubled', ({ draft, original }) => draft + original],
    ['text is doubled', ({ draft, original }) => draft + original.slice(draft.length - 30)],
    ['stray markup', ({ original }) => `${original}\`\`\`\n`],
  ])('finds that %s', async ([fault, spoil]) => {
    for (const cut of all) expect(await judge(cut, spoil(cut), false), cut.path).toEqual({ outcome: 'wrong', fault });
  });

  test.for(['cart.ts', 'service.json', 'readings.py'])('tells where a syntax error is in %s', async (path) => {
    const cut = CUTS.find((each) => each.path === path);
    const atSeam = `${cut.draft}\n)]}\n${cut.original.slice(cut.draft.length)}`;
    expect(await judge(cut, atSeam, false)).toEqual({ outcome: 'wrong', fault: 'a syntax error at the seam' });
    const atEnd = `${cut.original})`;
    expect(await judge(cut, atEnd, false)).toEqual({ outcome: 'joined', fault: 'a syntax error further on' });
  });

  test('does not take a method that begins like another for a double', async () => {
    const cut = CUTS.find(({ path }) => path === 'Account.java');
    const file = cut.original.replace(
      /cents > balance(.*\n.*)IllegalState.*"/,
      'cents <= 0$1IllegalArgumentException("A sum"',
    );
    expect(file).toContain('"A sum"');
    expect(await judge(cut, file, false)).toEqual({ outcome: 'joined' });
  });

  test('does not call a lost draft held', async () => {
    expect(await judge(CUTS[0], undefined, false)).toMatchObject({ outcome: 'wrong' });
  });
});
