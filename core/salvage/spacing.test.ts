import { expect, test } from 'vitest';
import { fitSpacing } from './spacing';

test('half an indent is dropped when the anchor was indented wrongly, even if no rule corrects that', () => {
  const real = '\tone\n\ttwo\n\tthr';
  const sent = real.replaceAll('\t', '    \t');
  expect(fitSpacing(`top\n${real}`, { real, sent }, 'ee\n    ').text).toBe('ee\n');
});
