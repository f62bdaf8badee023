import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../test/support/sandbox';
import { actions } from '../session/slice';
import { Journal, replayJournal } from './journal';
import { checkpointFile } from './replayCache';

const line = (text: string) => `${JSON.stringify(actions.replyGrew({ text }))}\n`;

function checkpointed(file: string): string {
  const journal = new Journal(file, 0);
  journal.append(actions.replyStarted({ id: 'r', model: 'm' }));
  journal.close();
  appendFileSync(file, line('a').repeat(3_000));
  replayJournal(file, 's');
  expect(existsSync(checkpointFile(file))).toBe(true);
  return file;
}

test.for([
  ['grown', (file) => appendFileSync(file, line('b'))],
  ['shortened', (file) => writeFileSync(file, readFileSync(file).subarray(0, -500))],
  ['damaged further on', (file) => appendFileSync(file, '\0\n')],
  ['left with a damaged checkpoint', (file) => writeFileSync(checkpointFile(file), '{"sess')],
] as const)('a journal that was %s gives the same session with its checkpoint as without', ([, change], { box }) => {
  const file = checkpointed(box.path('s.jsonl'));
  change(file);
  const { session, readable, damagedLine } = replayJournal(file, 's');
  rmSync(checkpointFile(file));
  const afresh = replayJournal(file, 's');
  expect([session, readable.length, damagedLine]).toEqual([afresh.session, afresh.readable.length, afresh.damagedLine]);
});

test('a checkpoint does not hide that a newer version has taken the journal over', ({ box }) => {
  const file = checkpointed(box.path('s.jsonl'));
  writeFileSync(file, readFileSync(file, 'utf8').replace('"version":1', '"version":2'));
  expect(() => replayJournal(file, 's')).toThrow('newer version');
});
