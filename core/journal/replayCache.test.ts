import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../test/support/sandbox';
import { replayCacheFile, replayJournal } from './replay';

const line = (text: string) => `${JSON.stringify([{ type: 'delta', text }])}\n`;

function cached(file: string): string {
  const reply = { kind: 'reply', id: 'r', model: 'm', reasoning: '', reasoningOpen: false, text: '', calls: [] };
  writeFileSync(file, `{"version":3}\n${JSON.stringify([{ type: 'replyBegan', reply }])}\n`);
  appendFileSync(file, line('a').repeat(3_000));
  replayJournal(file, 's');
  expect(existsSync(replayCacheFile(file))).toBe(true);
  return file;
}

test.for([
  ['grown', (file) => appendFileSync(file, line('b'))],
  ['shortened', (file) => writeFileSync(file, readFileSync(file).subarray(0, -500))],
  ['damaged further on', (file) => appendFileSync(file, '\0\n')],
  ['left with a damaged cache', (file) => writeFileSync(replayCacheFile(file), '{"sess')],
] as const)('a journal that was %s gives the same session with its cache as without', ([, change], { box }) => {
  const file = cached(box.path('s.jsonl'));
  change(file);
  const withCache = replayJournal(file, 's');
  rmSync(replayCacheFile(file));
  expect(withCache).toEqual(replayJournal(file, 's'));
});

test('a cache does not hide that a newer version has taken the journal over', ({ box }) => {
  const file = cached(box.path('s.jsonl'));
  writeFileSync(file, readFileSync(file, 'utf8').replace('"version":3', '"version":4'));
  expect(() => replayJournal(file, 's')).toThrow('newer version');
});
