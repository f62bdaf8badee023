// Looks for inputs on which a parser's time grows faster than the input.

import { rmSync } from 'node:fs';
import { journalFile } from '../../core/journal/places';
import { replayCacheFile, replayJournal } from '../../core/journal/replay';
import { PARSERS } from '../fuzz/parsers';
import { Random } from '../simulation/random';
import { test } from '../support/sandbox';
import { storeConversation } from './support/conversations';
import { ratio, report } from './support/figures';

const [SHORT, LONG] = [10_000, 100_000];
const SHAPES = 600;
/** Ten times the input takes ten times as long if the time is linear, and a hundred times if it is quadratic. */
const LIMIT = 30;
/** Below this, a time is mostly noise. */
const LEAST_MS = 0.5;

function timeOf(work, rounds = 1) {
  const times = Array.from({ length: rounds }, () => {
    const began = performance.now();
    work();
    return performance.now() - began;
  });
  return Math.max(LEAST_MS, Math.min(...times));
}

test.for(PARSERS)('parsers: %s', ([name, pieces, parse], { task }) => {
  const random = new Random(17);
  const some = (count) => Array.from({ length: count }, () => random.pick(pieces)).join('');
  const shapes = Array.from({ length: SHAPES }, () => [
    some(random.below(4)),
    some(1 + random.below(3)),
    some(random.below(3)),
  ]);
  const time = ([start, middle, end], length, rounds?) => {
    const text = start + middle.repeat(length / middle.length) + end;
    return timeOf(() => parse(text), rounds);
  };
  const slowest = shapes.map((shape) => ({ shape, ms: time(shape, SHORT * 3) })).sort((a, b) => b.ms - a.ms);
  const rows = slowest.slice(0, 10).map(({ shape }) => {
    const row = ratio(
      `Ten times the input to ${name}, at worst`,
      LIMIT,
      time(shape, LONG, 25),
      time(shape, SHORT, 25),
      'ms',
    );
    return row.value > LIMIT
      ? { ...row, detail: `${row.detail}, repeating the middle of ${JSON.stringify(shape)}` }
      : row;
  });
  report(task, rows.sort((a, b) => b.value - a.value)[0]);
});

test('parsers: the journal', ({ box, task }) => {
  const [long, short] = [2_000, 200].map((messages) => {
    const file = journalFile(
      { home: box.home, roots: [box.workspace] },
      storeConversation(box.home, box.workspace, messages),
    );
    return timeOf(() => {
      rmSync(replayCacheFile(file), { force: true });
      replayJournal(file, 'any');
    }, 5);
  });
  report(task, ratio('Ten times the input to the journal reader', LIMIT, long, short, 'ms'));
});
