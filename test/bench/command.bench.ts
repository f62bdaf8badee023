// The whole `holdfast` process against a bare reader of the same stream.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'vitest';
import { sampleFile } from '../support/replies';
import { encode, holdfastRun, measure, serving, TEXT, url } from './support/command';
import { inTurn, ratio, report } from './support/figures';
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

test('command: text reply', async ({ task }) => {
  const [ours, floor] = await inTurn(21, holdfast({ stream: TEXT }), bareReader({ stream: TEXT }));
  report(task, ratio('Command: text reply, against the bare reader', 1.75, ours.ms, floor.ms, 'ms'));
});

test('command: write time, memory and growth', async ({ task }) => {
  const [small, large] = [write(MB), write(10 * MB)];
  const [ours, floor, tenfold] = await inTurn(5, holdfast(small), bareReader(small), holdfast(large));
  report(
    task,
    ratio('Command: 1 MB write, against the bare reader', 1.75, ours.ms, floor.ms, 'ms'),
    ratio('Command: peak memory in that write', 1.75, ours.mb, floor.mb, 'MB'),
    ratio('Command: 10 MB write, against 1 MB', 12, tenfold.ms, ours.ms, 'ms'),
  );
});
