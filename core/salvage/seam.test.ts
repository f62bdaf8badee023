import { expect, test } from 'vitest';
import { anchorOf } from './anchor';
import { findSeam } from './seam';

const FILE = Array.from({ length: 60 }, (_, n) => `    value_${n} = compute(${n * 37})\n`).join('');
const CUT = FILE.indexOf('compute(1480)') + 4;
const DRAFT = FILE.slice(0, CUT);
const ANCHOR = anchorOf(DRAFT);
const REST = FILE.slice(CUT - ANCHOR.length);
const fromLine = (n: number) => FILE.slice(FILE.indexOf(`    value_${n} `));
const OTHER_ENDING = `${FILE.slice(0, 300)}something else\n`;

function check(draft: string, piece: string, options = {}) {
  const { keep, append, verdict } = findSeam(draft, piece, { cut: false, otherwise: 'append', ...options });
  return [draft.slice(0, keep) + append, verdict];
}

test.each([
  ['the anchor is repeated', REST, {}, FILE, 'verified'],
  ['only the anchor is sent', ANCHOR, {}, DRAFT, 'verified'],
  ['the piece is cut inside the anchor', ANCHOR.slice(0, 50), { cut: true }, DRAFT, 'behind'],
  ['the piece is fenced', `\`\`\`py\n${REST}\`\`\`\n`, {}, FILE, 'verified'],
  ['a fenced piece is cut', `\`\`\`\n${REST.slice(0, -9)}`, { cut: true }, FILE.slice(0, -9), 'verified'],
  ['the piece is cut inside its opening fence', '```py', { cut: true }, DRAFT, 'behind'],
  ['a fenced piece goes far back', `\`\`\`\n${fromLine(10)}\`\`\``, {}, FILE, 'verified'],
  ['the piece is cut inside its closing fence', `\`\`\`\n${REST}\`\``, { cut: true }, FILE, 'verified'],
  ['the anchor comes without its indent', REST.trimStart(), {}, FILE, 'verified'],
  ['nothing is added to a cut draft', '', {}, DRAFT, 'unverified'],
  ['nothing is added after "more"', '', { mayBeWhole: true }, DRAFT, 'verified'],
  ['the model starts over', FILE, {}, FILE, 'verified'],
  ['it starts over and goes another way', OTHER_ENDING, {}, OTHER_ENDING, 'verified'],
  ['it starts over and gets less far', FILE.slice(0, 500), { cut: true }, DRAFT, 'behind'],
  ['it restarts the broken line', fromLine(40), {}, FILE, 'verified'],
  ['it goes far back', fromLine(10), {}, FILE, 'verified'],
  ['it goes far back and is cut before new text', fromLine(10).slice(0, 90), { cut: true }, DRAFT, 'behind'],
  ['it skips the anchor', FILE.slice(CUT), {}, FILE, 'unverified'],
  ['write_file sends other text', 'other\n', { otherwise: 'replace' }, 'other\n', 'unverified'],
])('%s', (_name, piece, options, text, verdict) => {
  expect(check(DRAFT, piece, options)).toEqual([text, verdict]);
});

test.each([3, -2])('a match of a few characters, or of some indent, is joined but is no proof: %i', (into) => {
  const draft = FILE.slice(0, FILE.indexOf('value_40') + into);
  expect(check(draft, fromLine(40))).toEqual([FILE, 'unverified']);
});

test('a chance match does not glue a new file onto the draft', () => {
  expect(check(`${FILE}i`, 'import sys\n', { otherwise: 'replace' })).toEqual(['import sys\n', 'unverified']);
});

test('a fence round the piece is dropped even when the draft ends in the same fence', () => {
  const draft = `${'Prose.\n'.repeat(50)}\`\`\`python\n`;
  expect(check(draft, `\`\`\`python\n${anchorOf(draft)}x\n\`\`\``)).toEqual([`${draft}x\n`, 'verified']);
});

test('repetitive text is not mistaken for overlap', () => {
  const text = '0, 0\n'.repeat(300);
  const draft = text.slice(0, 702);
  expect(check(draft, text.slice(draft.length - anchorOf(draft).length))).toEqual([text, 'verified']);
});

test('a fence that belongs to a Markdown file stays', () => {
  const draft = `${'Prose.\n'.repeat(50)}\`\`\`js\nlet a`;
  expect(check(draft, `${anchorOf(draft)} = 1;\n\`\`\`\n`)[0]).toBe(`${draft} = 1;\n\`\`\`\n`);
});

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
  expect(DRAFT.at(-ANCHOR.length - 1)).toBe('\n');
});
