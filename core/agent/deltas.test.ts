import { expect, test } from 'vitest';
import { DeltaBuffer } from './deltas';

test('arguments that are restated with every token are stored whole, in room that grows with their size', () => {
  const stored = [];
  const deltas = new DeltaBuffer({ session: {}, dispatch: ({ payload }) => stored.push(payload.args ?? '') });
  deltas.take({ type: 'call', index: 0, name: 'write_file', args: '' });
  for (let length = 1; length <= 10_000; length++) deltas.take({ type: 'decoded', index: 0, args: 'x'.repeat(length) });
  deltas.flush();
  expect(stored.at(-1)).toHaveLength(10_000);
  expect(stored.join('').length).toBeLessThan(70_000);
});
