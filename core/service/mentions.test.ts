import { expect } from 'vitest';
import { sandboxHost } from '../../test/support/inProcess';
import { test } from '../../test/support/sandbox';
import { attachMentions } from './mentions';

const LINES = Array.from({ length: 100 }, (_, index) => `line ${index + 1}\n`).join('');

function attach(box, text) {
  for (const name of ['a.ts', 'my notes.md', 'src/parser.ts', 'types/index.d.ts', 'Makefile', "bob's"])
    box.write(name, LINES);
  return attachMentions(sandboxHost(box).host, text);
}

test.for([
  ["@a.ts's end", '@a.ts', 1, 100],
  ['(@a.ts’s).', '@a.ts', 1, 100],
  ["@bob's", "@bob's", 1, 100],
  ['@a.ts:2', '@a.ts:2', 1, 22],
  ['@a.ts:50:7,', '@a.ts:50:7', 30, 70],
  ['@a.ts:3-5.', '@a.ts:3-5', 3, 5],
  ['@a.ts:5-3', '@a.ts:5-3', 3, 5],
  ['@a.ts#L98-L200', '@a.ts#L98-L200', 98, 100],
  ['@"my notes.md":3-4?', '@my notes.md:3-4', 3, 4],
])('%s attaches the lines that it names', async ([text, label, first, last], { box }) => {
  const attached = await attach(box, text);
  expect(attached).toMatchObject([{ kind: 'mention', label, problem: undefined }]);
  const lines = attached[0].text.match(/^line \d+/gm);
  expect([lines[0], lines.at(-1)]).toEqual([`line ${first}`, `line ${last}`]);
});

test.for([
  ['@src/parsre.ts:3', 'Did you mean @src/parser.ts'],
  ['@parser.ts', 'Did you mean @src/parser.ts'],
  ['@src/parser', 'Did you mean @src/parser.ts'],
  ['@scr/', 'Did you mean @src/'],
  ['@Makefil', 'Did you mean @Makefile'],
  ['@"my note.md"', 'Did you mean @"my notes.md"'],
  ['@nowhere.py', /no such file or folder\.$/],
  ['@src/nowhere', /no such file or folder\.$/],
  ['@a.ts:200-210', 'it has 100 lines'],
])('%s says why it attaches nothing', async ([text, problem], { box }) => {
  expect(await attach(box, text)).toMatchObject([{ text: '', problem: expect.stringMatching(problem) }]);
});

test('packages, addresses, people and decorators stay words', async ({ box }) => {
  const words =
    '@types/node @angular/core@17.1 me@a.ts me@example.com @john.doe @Override @app.route("/") @type @... @';
  expect(await attach(box, words)).toEqual([]);
});

test.for([
  ['no repository', {}, /no repository/],
  ['a repository that git cannot read', { '.git': 'noise' }, /invalid gitfile/],
])('@diff in %s names that cause', async ([, files, cause], { box }) => {
  for (const [name, text] of Object.entries(files)) box.write(name, text);
  expect(await attach(box, '@diff')).toMatchObject([{ problem: expect.stringMatching(cause) }]);
});
