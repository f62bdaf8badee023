import { describe, expect, test } from 'vitest';
import { Random } from '../../test/simulation/random';
import { sampleFile } from '../../test/support/replies';
import { composedSlip, HOPELESS_SLIPS, PROVABLE_SLIPS, READABLE_SLIPS } from '../../test/support/slips';
import { withoutHalfPair } from '../base/text';
import { occursOnce, squeeze } from './align';
import { anchorOf } from './anchor';
import { judgePiece } from './seam';

const FILE = Array.from({ length: 60 }, (_, n) => `value_${n} = compute(${n * 37})\n`).join('');
const CUT = FILE.indexOf('compute(1480)') + 4;
const DRAFT = FILE.slice(0, CUT);
const ANCHOR = anchorOf(DRAFT);
const REST = FILE.slice(CUT);
const fromLine = (n: number) => FILE.slice(FILE.indexOf(`value_${n} `));
const CUT_OFF = { unfinished: true };
const WRITE = { startsAfresh: true };

/** The verdict and the text that results, or the slip. */
async function check(text: string, piece: string, { path = 'a.py', closed, growing, slip, ...how } = {}) {
  const draft = { path, text, closed, growing, slip };
  const verdict = await judgePiece(draft, { text: piece, startsAfresh: false, unfinished: false, ...how });
  return [verdict.kind, verdict.kind === 'wrong' ? verdict.slip : text.slice(0, verdict.keep) + verdict.append];
}

test.each([
  ['the anchor is repeated', ANCHOR + REST, {}, FILE],
  ['the anchor alone, after a closed string', ANCHOR, { closed: true }, DRAFT],
  ['nothing, after "more"', '', { growing: true }, DRAFT],
  ['a fenced piece is cut', `\`\`\`\n${ANCHOR}${REST.slice(0, -9)}`, CUT_OFF, FILE.slice(0, -9)],
  ['a cut inside the closing fence', `\`\`\`\n${ANCHOR}${REST}\`\``, CUT_OFF, FILE],
  ['a cut inside the closing tag', `<resume_from>${ANCHOR}${REST}</resu`, CUT_OFF, FILE],
  ['a cut at the start of the closing tag', `<resume_from>${ANCHOR}${REST}</`, CUT_OFF, FILE],
  ['a closing fence that nothing opened', `${ANCHOR}${REST}\`\`\``, {}, FILE],
  ['a fenced piece goes far back', `\`\`\`\n${fromLine(10)}\`\`\``, {}, FILE],
  ['write_file starts over', FILE, WRITE, FILE],
  ['write_file begins with the anchor', ANCHOR + REST, WRITE, FILE],
  ['a restart with one line reworded', FILE.replace('value_0', 'first'), {}, FILE.replace('value_0', 'first')],
])('proved: %s', async (_name, piece, options, text) => {
  expect(await check(DRAFT, piece, options)).toEqual(['proved', text]);
});

test.each([
  ['it goes straight on', REST, {}, FILE],
  ['it restarts the broken line', fromLine(40), {}, FILE],
  ['it restarts the broken word', `comp${REST}`, {}, FILE],
  ['it goes straight on, in a fence', `\`\`\`py\n${REST}\`\`\``, {}, FILE],
  ['a line break follows the closing tag', `<resume_from>${ANCHOR}</resume_from>\n${REST}`, {}, FILE],
  ['a second block follows the first', `\`\`\`\n${ANCHOR}${REST}\`\`\`\nRun:\n\`\`\`sh\nx\n\`\`\``, {}, FILE],
  ['a fence ends the last line, and a remark follows', `\`\`\`\n${ANCHOR}${REST.trim()}\`\`\`\nDone.`, {}, FILE.trim()],
  ['it says for the second time that nothing is left', ANCHOR, { slip: 'nothingLeft' }, DRAFT],
  ['write_file sends the next piece after "more"', REST, { ...WRITE, growing: true }, FILE],
])('doubtful: %s', async (_name, piece, options, text) => {
  expect(await check(DRAFT, piece, options)).toEqual(['doubtful', text]);
});

test.each([
  ['the anchor alone', ANCHOR, {}, 'nothingLeft'],
  ['a cut inside the anchor', ANCHOR.slice(0, 50), CUT_OFF, 'behind'],
  ['a cut inside the opening fence', '```py', CUT_OFF, 'behind'],
  ['it goes far back and is cut before new text', fromLine(10).slice(0, 90), CUT_OFF, 'behind'],
  ['a character of the anchor is changed', ANCHOR.replace('1443', '1444') + REST, {}, 'misaligned'],
  ['it goes back and leaves out the broken line', fromLine(35).replace(/value_40.*\n/, ''), {}, 'misaligned'],
  ['it starts over and gets less far', `${FILE.slice(0, 300)}other = 1\n`, WRITE, 'shorter'],
  ['write_file sends something short', 'other = 1\n', WRITE, 'shorter'],
  ['write_file sends nothing', '', WRITE, 'shorter'],
  ['write_file sends something long, and is cut', 'other = 1\n'.repeat(200), { ...WRITE, ...CUT_OFF }, 'unclear'],
  ['the broken line is left unfinished', `${ANCHOR}ute(\n${fromLine(41)}`, {}, 'syntax'],
  ['a cut piece leaves the broken line unfinished', `${ANCHOR} def f():\n  x = 1\n  y`, CUT_OFF, 'syntax'],
])('wrong: %s', async (_name, piece, options, slip) => {
  expect(await check(DRAFT, piece, options)).toEqual(['wrong', slip]);
});

test.each([
  ['a.js', 'function f() {\n  return "one tw', 'o";\n}\n'],
  ['a.ts', 'interface A {\n  size: Array<num', 'ber>;\n}\n'],
  ['a.jsx', 'const a = (\n  <p className="qu', 'iet">Hi</p>\n);\n'],
  ['a.tsx', 'const a = (b: string) => (\n  <p title={b.tr', 'im()}>Hi</p>\n);\n'],
  ['a.py', 'def f():\n    return "one tw', 'o"\n'],
  ['a.json', '{\n  "list": [1, 2', ', 3]\n}\n'],
  ['a.css', 'a {\n  color: rgb(1, 2', ', 3);\n}\n'],
  ['a.html', '<main>\n  <a href="/ne', 'xt">Next</a>\n</main>\n'],
  ['a.go', 'package a\n\nfunc f() int {\n\treturn max(1', ', 2)\n}\n'],
  ['a.rs', 'fn f() -> i32 {\n    max(1', ', 2)\n}\n'],
  ['A.java', 'class A {\n  int f() { return max(1', ', 2); }\n}\n'],
  ['a.c', 'int f(void) {\n  return max(1', ', 2);\n}\n'],
  ['a.cpp', 'int f() {\n  std::vector<int> v(1', ', 2);\n}\n'],
])('in %s, the right rest is taken, and one that skips the end of the line is not', async (path, draft, rest) => {
  expect(await check(draft, draft + rest, { path })).toEqual(['proved', draft + rest]);
  expect(await check(draft, `${draft}${rest.slice(rest.indexOf('\n'))}x\n`, { path })).toEqual(['wrong', 'syntax']);
});

test('a placeholder that the cut fell inside is still one', async () => {
  const draft = `${fromLine(30)}# ... rest of`;
  expect(await check(draft, `${anchorOf(draft)} the code unchanged\n`)).toEqual(['wrong', 'placeholder']);
});

test('an error that the draft already had, or a language with no parser, is no evidence', async () => {
  const draft = 'function f() {\n  let = = 1;\n  return g(1';
  expect((await check(draft, `${draft}, 2);\n}\n`, { path: 'a.js' }))[0]).toBe('proved');
  expect((await check('(defn f [', '(defn f [)))', { path: 'a.clj' }))[0]).toBe('proved');
});

test('the new text of an edit is parsed inside its file', async () => {
  const around = { before: 'const sizes = {\n', after: '};\n' };
  expect((await check('  a: f(1', '  a: f(1),\n  b: 2,\n', { path: 'a.js', around }))[0]).toBe('proved');
  expect(await check('  a: f(1', '  a: f(1\n  b: 2,\n', { path: 'a.js', around })).toEqual(['wrong', 'syntax']);
});

test('among candidates, the one that parses wins', async () => {
  const draft = 'if (a) {\n  f();\n}\n';
  expect(await check(draft, '}\ng();\n', { path: 'a.js' })).toEqual(['doubtful', `${draft}g();\n`]);
  expect(await check(`{\n${draft}`, '}\ng();\n', { path: 'a.js' })).toEqual(['doubtful', `{\n${draft}}\ng();\n`]);
});

test.each([0, 1, 2, 3, 4, 5])('the new text takes the line endings of a CRLF draft, cut at +%i', async (shift) => {
  const text = FILE.replaceAll('\n', '\r\n');
  const at = text.indexOf('1480)') + 3 + shift;
  const piece = text.slice(at - anchorOf(text.slice(0, at)).length).replaceAll('\r\n', '\n');
  expect(await check(text.slice(0, at), piece)).toEqual(['proved', text]);
});

test('a CRLF piece that is cut inside a line ending leaves no carriage return in an LF draft', async () => {
  const piece = (ANCHOR + REST).replaceAll('\n', '\r\n').slice(0, -1);
  expect(await check(DRAFT, piece, CUT_OFF)).toEqual(['proved', FILE.slice(0, -1)]);
});

test('half a closing fence straight after the anchor stays out of the draft', async () => {
  expect(await check(FILE, `\`\`\`\n${anchorOf(FILE)}\``, CUT_OFF)).toEqual(['wrong', 'behind']);
});

test('a restart that lacks the first lines is doubtful', async () => {
  const piece = fromLine(2).replace('value_20 ', 'twentieth ');
  expect(await check(DRAFT, piece)).toEqual(['doubtful', piece]);
});

test('a short draft proves no restart that differs from it', async () => {
  const draft = `# a\n${FILE.slice(0, FILE.indexOf('compute(37)') + 4)}`;
  expect(await check(draft, FILE)).toEqual(['doubtful', FILE]);
});

test('a write_file that changes the spacing of a draft no longer than its anchor is doubtful', async () => {
  const draft = 'def area(r):\n\tif r:\n\t\treturn';
  const piece = `${draft.replaceAll('\t', ' ')} r * r\n\treturn 0\n`;
  expect(await check(draft, piece, WRITE)).toEqual(['doubtful', piece]);
});

test.each(['0, 0, 0, 0,\n', '    "#..................#",\n', 'x\n', `${[...Array(90).keys()]}\n`])(
  'in lines of %j, no count is lost in silence',
  async (row) => {
    const text = row.repeat(400);
    for (let at = row.length * 150; at < row.length * 151; at += Math.ceil(row.length / 12)) {
      const [draft, rest] = [text.slice(0, at), text.slice(at)];
      const options = { path: 'a.txt' };
      const obeyed = await check(draft, anchorOf(draft) + rest, options);
      expect(obeyed).toEqual([row.length > 2 ? 'proved' : 'doubtful', text]);
      expect(await check(draft, text, { ...options, ...WRITE })).toEqual(['proved', text]);
      for (const piece of [rest, text.slice(draft.lastIndexOf('\n') + 1)]) {
        expect((await check(draft, piece, options))[0]).not.toBe('proved');
      }
    }
  },
);

test("a Markdown file's own fences stay, inside a wrapping fence too", async () => {
  const draft = `${Array.from({ length: 40 }, (_, n) => `Line ${n}.\n`).join('')}\`\`\`js\nlet a`;
  const rest = ' = 1;\n```\n\n```\nmore\n```\n';
  for (const piece of [anchorOf(draft) + rest, `\`\`\`md\n${anchorOf(draft)}${rest}\`\`\``]) {
    expect(await check(draft, piece, { path: 'a.md' })).toEqual(['proved', draft + rest]);
  }
});

const numbered = (part: (n: number) => string) => Array.from({ length: 24 }, (_, n) => part(n)).join('\n');

describe.each([
  ['a.py', sampleFile(3_000)],
  [
    'a.ts',
    numbered(
      (n) =>
        `export function step${n}(list: number[]): string {\n  if (list[${n}]) {\n    return \`at \${${n}}\`;\n  }\n  return '';\n}\n`,
    ),
  ],
  [
    'a.json',
    `${JSON.stringify(
      Array.from({ length: 24 }, (_, n) => ({ id: n, tags: ['a', 'b'], size: { on: true, at: n * 7 } })),
      null,
      2,
    )}\n`,
  ],
  ['a.css', numbered((n) => `.row-${n} > a:hover {\n  margin: 0 ${n}px;\n  color: var(--link-${n % 3}, #06c);\n}\n`)],
  [
    'a.md',
    numbered(
      (n) =>
        `## Step ${n}\n\nRun it, and see [the notes](notes-${n}.md).\n\n\`\`\`${n % 2 ? 'sh' : ''}\nmake step-${n}\n\`\`\`\n`,
    ),
  ],
])('%s, cut at random', (path, text) => {
  const random = new Random(1);
  const places = Array.from({ length: 30 }, () => {
    const draft = withoutHalfPair(text.slice(0, 700 + random.below(text.length - 900)));
    return { draft, anchor: anchorOf(draft), rest: text.slice(draft.length) };
  });

  test.each(Object.entries(READABLE_SLIPS))('%s: never proved and wrong', async (name, slip) => {
    for (const place of places) {
      const [kind, result] = await check(place.draft, slip(place), { path });
      const cutInText = /\S$/.test(place.draft) && /^\S/.test(place.rest);
      const where = JSON.stringify(place.draft.slice(-40));
      if (
        name in PROVABLE_SLIPS &&
        cutInText &&
        occursOnce(squeeze(place.draft), squeeze(place.anchor)) &&
        path !== 'a.md'
      )
        expect(kind, where).toBe('proved');
      if (kind === 'proved') expect(result === text, where).toBe(true);
    }
  });

  test('slips in any combination are never proved and wrong', async () => {
    for (const place of places.flatMap((each) => Array(12).fill(each))) {
      const { piece, names } = composedSlip(place, random);
      const [kind, result] = await check(place.draft, piece, { path });
      const where = `${names.join(', ')}; cut after ${JSON.stringify(place.draft.slice(-40))}`;
      if (kind === 'proved') expect(result.trimEnd(), where).toBe(text.trimEnd());
    }
  });

  test.each(Object.entries(HOPELESS_SLIPS))('%s: wrong', async (_name, slip) => {
    for (const place of places) {
      expect((await check(place.draft, slip(place), { path }))[0], JSON.stringify(place.draft.slice(-40))).toBe(
        'wrong',
      );
    }
  });
});

test.each([
  ['the opening tag', "tag = '<resume_from>'\nlast = 1\n"],
  ['the closing tag', "tag = '</resume_from>'\nlast = 1\n"],
  ['both tags', "tags = '<resume_from>', '</resume_from>'\nlast = 1\n"],
])('new text that holds %s keeps it, however the piece is wrapped', async (_name, own) => {
  const rest = REST + own;
  for (const piece of [
    ANCHOR + rest,
    `<resume_from>${ANCHOR}</resume_from>${rest}`,
    `<resume_from>${ANCHOR}${rest}</resume_from>`,
  ]) {
    expect(await check(DRAFT, piece)).toEqual(['proved', FILE + own]);
  }
});

const YAML = numbered((n) => `job${n}:\n  steps:\n    - name: check ${n}\n      run: make check`);
const SCRIPT = numbered((n) => `step_${n}() {\n\tif ready ${n}; then\n\t\tstart ${n}\n\tfi\n}`);
const NOTES = numbered((n) => `Plank ${n} is sanded, and then checked for splinters.`);
const TOML = numbered((n) => `[server${n}]\nport = ${8000 + n}`);

function cutAfter(text: string, words: string) {
  const at = text.indexOf(words) + words.length;
  return { draft: text.slice(0, at), anchor: anchorOf(text.slice(0, at)), rest: text.slice(at) };
}

test.each([
  ['spacing', 'a.yml', YAML, 'check 12\n      ru', (anchor, rest) => (anchor + rest).replace(/^ +/gm, '')],
  ['spacing', 'a.sh', SCRIPT, 'ready 12', (anchor, rest) => anchor + rest.replaceAll('\t', '  ')],
  ['spacing', 'a.sh', SCRIPT, 'ready 12', (anchor, rest) => anchor + rest.replaceAll('\t', '')],
  ['spacing', 'a.py', sampleFile(2_000), 'def drag_12', (anchor, rest) => (anchor + rest).replace(/\n+/g, '\n')],
  ['foreign', 'a.sh', SCRIPT, 'start 12\n', (anchor, rest) => `${anchor}\`\`\`sh\n${rest}\n\`\`\``],
  ['foreign', 'a.sh', SCRIPT, 'ready 12', (anchor, rest) => `${anchor}${rest}\nThis starts every step in turn.`],
  ['foreign', 'a.md', NOTES, 'Plank 12', (anchor, rest) => `${anchor}${rest}\n\nLet me know if more is needed.`],
  ['foreign', 'a.md', NOTES, 'Plank 12', (anchor, rest) => `${anchor}${rest}</file>`],
  ['foreign', 'a.md', NOTES, 'Plank 12', (anchor, rest) => `${anchor}${rest}<|im_end|>`],
  ['trailsOff', 'a.sh', SCRIPT, 'start 12\n\tfi\n}', (anchor) => `${anchor}\n# Similarly for steps 13 to 23\n`],
  ['trailsOff', 'a.md', NOTES, 'Plank 12', (anchor) => `${anchor} is sanded.\n… and so on.\n`],
  ['uneven', 'a.md', NOTES, '12 is sanded, and then che', (anchor, rest) => `${anchor}che${rest}`],
  ['uneven', 'a.md', NOTES, '12 is sanded, and then che', (anchor, rest) => `${anchor} ${rest}`],
  ['uneven', 'a.md', NOTES, '12 is sanded, and then ', (anchor, rest) => `${anchor}then ${rest}`],
  ['uneven', 'a.md', NOTES, '12 is sanded, and then', (anchor, rest) => anchor + rest.trimStart()],
  ['laterSyntax', 'a.py', FILE, 'compute(1480', (anchor, rest) => `${anchor}${rest}def (:\n`],
  ['laterSyntax', 'a.yml', YAML, 'job12', (anchor, rest) => anchor + rest.replace('job20:', 'job19:')],
  ['laterSyntax', 'a.toml', TOML, 'server12', (anchor, rest) => anchor + rest.replace('= 8020', '8020')],
])(
  '%s in %s speaks against a piece once, and leaves a doubt the second time, case %#',
  async (slip, path, text, words, slipped) => {
    const { draft, anchor, rest } = cutAfter(text, words);
    expect(await check(draft, anchor + rest, { path })).toEqual(['proved', text]);
    expect(await check(draft, slipped(anchor, rest), { path })).toEqual(['wrong', slip]);
    expect((await check(draft, slipped(anchor, rest), { path, slip }))[0]).toBe('doubtful');
    expect(await check(draft, anchor + rest, { path, slip })).toEqual(['proved', text]);
  },
);

test.each([
  ['spaces for tabs', (piece) => piece.replaceAll('\t', '    ')],
  ['a constant indent', (piece) => piece.replace(/^/gm, '  ')],
])('%s in the anchor is corrected in the rest too', async (_name, slip) => {
  const { draft, anchor, rest } = cutAfter(SCRIPT, 'ready 12');
  expect(await check(draft, slip(anchor + rest), { path: 'a.sh' })).toEqual(['proved', SCRIPT]);
  expect(await check(draft, slip(SCRIPT), { path: 'a.sh', ...WRITE })).toEqual(['proved', SCRIPT]);
});

test.each([
  ['a.ts', 'const a = 1;\n\n\nconst b = 2;\nexport { type B as C } from "b";\n'],
  ['a.go', 'package a\n\nfunc f() {\n\tg()\n\tok := true\n\th(ok)\n}\n'],
  ['a.py', 'def f():\n    g()\n    h()\n    yield\n    return 1.\n'],
])('valid code in %s on which Lezer stumbles is no evidence', async (path, text) => {
  expect(await check(text.slice(0, 9), text, { path })).toEqual(['proved', text]);
});

test.each(['Let me know if anything is missing.', '# ... and so on\n', '</content>', '```\n'])(
  'a closing remark is noticed wherever the cut has parted it: %j',
  async (remark) => {
    const file = Array.from({ length: 30 }, (_, n) => `setting_${n} is ${n * 7}\n`).join('');
    for (let at = 1; at < remark.trimEnd().length; at++) {
      const draft = { path: 'a.txt', text: file + remark.slice(0, at) };
      const text = anchorOf(draft.text) + remark.slice(at);
      const verdict = await judgePiece(draft, { text, startsAfresh: false, unfinished: false });
      expect(verdict.kind, `cut after ${at}`).not.toBe('proved');
    }
  },
);
