// The whole `holdfast` process against a bare reader of the same stream.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'vitest';
import { sampleFile } from '../support/replies';
import { calling, encode, holdfastRun, measure, serving, TEXT, url } from './support/command';
import { figure, inTurn, ratio, report } from './support/figures';
import { MB, writeDeltas } from './support/streams';

function write(size) {
  const content = sampleFile(size);
  return { content, stream: encode(writeDeltas(content, 16), 'tool_calls') };
}

const bareReader =
  ({ stream }) =>
  () => {
    serving([stream]);
    return measure([join(import.meta.dirname, 'support', 'bareReader.cjs'), url]);
  };

const holdfast =
  ({ stream, content = '' }) =>
  () => {
    serving([stream]);
    return measure(holdfastRun(), {
      check(box, output) {
        assert.match(output, /All done/);
        if (content) box.expectFile('big.py', content);
      },
    });
  };

test('command: text reply, and a small write', async ({ task }) => {
  const [ours, floor, small] = await inTurn(
    101,
    holdfast({ stream: TEXT }),
    bareReader({ stream: TEXT }),
    holdfast(write(2_000)),
  );
  report(
    task,
    ratio('Command: text reply, against the bare reader', 1.75, ours.ms, floor.ms, 'ms'),
    ratio('Command: 2 kB write, against a text reply', 1.25, small.ms, ours.ms, 'ms'),
  );
});

test('command: write time, memory and growth', async ({ task }) => {
  const [small, large] = [write(MB), write(10 * MB)];
  const [ours, floor, tenfold] = await inTurn(21, holdfast(small), bareReader(small), holdfast(large));
  report(
    task,
    ratio('Command: 1 MB write, against the bare reader', 1.75, ours.ms, floor.ms, 'ms'),
    ratio('Command: peak memory in that write', 1.75, ours.mb, floor.mb, 'MB'),
    ratio('Command: 10 MB write, against 1 MB', 12, tenfold.ms, ours.ms, 'ms'),
  );
});

test('command: one in the sandbox', async ({ task }) => {
  const count = 20;
  const running = (approve, commands) => () => {
    // Each differs from the last, or the turn would count as going round.
    serving(Array.from({ length: commands }, (_, n) => calling('run_command', { command: `echo ${n}` })));
    return measure(holdfastRun(approve), {
      check: (_, __, status) => assert.equal(status.match(/^run_command .*Exit code 0/gm)?.length, commands, status),
    });
  };
  const sides = ['auto', 'all'].flatMap((approve) => [running(approve, 1 + count), running(approve, 1)]);
  const [inside, firstInside, outside, firstOutside] = await inTurn(9, ...sides);
  const each = (many, one) => (many.ms - one.ms) / count;
  const row = ratio(
    'A step that runs a command in the sandbox, against outside',
    2.5,
    each(inside, firstInside),
    each(outside, firstOutside),
    'ms',
  );
  report(task, {
    ...row,
    detail: `${row.detail}; the first takes ${figure(firstInside.ms - firstOutside.ms)} ms more`,
  });
});
