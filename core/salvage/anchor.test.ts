import { expect, test } from 'vitest';
import { anchorOf } from './anchor';

const DRAFT = `${Array.from({ length: 40 }, (_, n) => `    value_${n} = compute(${n * 37})\n`).join('')}    value_40 = comp`;

test.each([
  ['lines', DRAFT],
  ['one long line of emoji', `x${'😀'.repeat(300)}y`],
  ['a tag near the end', `${DRAFT}</resume_from>${'z'.repeat(30)}`],
  ['a tag at the very end', `${DRAFT}<resume_from>`],
  ['a short draft', 'ab'],
])('the anchor is a well-formed suffix without a tag: %s', (_name, draft) => {
  const anchor = anchorOf(draft);
  expect(anchor).not.toMatch(/^$|<\/?resume_from>/);
  expect(draft.endsWith(anchor) && anchor.isWellFormed() && anchor.length <= 300).toBe(true);
});

test('the anchor starts a line where lines allow', () => {
  expect(DRAFT.at(-anchorOf(DRAFT).length - 1)).toBe('\n');
});

test('among equal lines the anchor starts where a model would not by itself', () => {
  const draft = `${'    "#......#",\n'.repeat(40)}    "#..`;
  expect(anchorOf(draft)).toMatch(/^[#.]+",\n/);
});
