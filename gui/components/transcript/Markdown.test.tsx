import { renderToStaticMarkup } from 'react-dom/server';
import { Provider } from 'react-redux';
import { expect, test } from 'vitest';
import { createStore } from '../../store/store';
import { BlockSplitter } from '../../text/blocks';
import { definitionsFor } from '../../text/definitions';
import { Markdown } from './Markdown';

const draw = (text, growing = false) =>
  renderToStaticMarkup(
    <Provider store={createStore(() => {})}>
      <Markdown text={text} growing={growing} />
    </Provider>,
  );
const times = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join('');
const WORDS = 'and so on '.repeat(30);

test.each([
  ['numbered', (n) => `${n}. **Item ${n}** ${WORDS}\n`],
  ['all numbered 1, and loose', (n) => `1. **Item ${n}** ${WORDS}\n\n   \`\`\`\n   1. code\n   \`\`\`\n\n`],
])('a long list is a list while it streams, and counts on: %s', (_, item) => {
  const markup = draw(times(45, item), true);
  expect(markup.match(/<strong>Item/g)).toHaveLength(45);
  const parts = [...markup.matchAll(/<ol[^>]*start="(\d+)".*?Item (\d+)/gs)];
  expect(parts.length).toBeGreaterThan(1);
  for (const [, start, first] of parts) expect(start).toBe(first);
});

test('a long table is parsed in part while it grows, and whole once it has ended', () => {
  const table = `| a | b |\n| - | - |\n${times(60, (n) => `| row ${n} | ${WORDS} |\n`)}`;
  expect(draw(table, true)).toMatch(/>row 1<.*\| row 60 \|/s);
  expect(draw(table).match(/<td><span class="cell">row/g)).toHaveLength(60);
});

test('a delta changes only the end of a long list, and a definition only the block that uses it', () => {
  const text = `See [the guide].\n\n${times(300, (n) => `- Item ${n} ${WORDS}\n`)}\n[the guide]: https://example.com/`;
  const splitter = new BlockSplitter();
  let sources = new Set();
  for (let end = 50; end < text.length + 50; end += 50) {
    const { blocks, definitions } = splitter.split(text.slice(0, end));
    const next = blocks.map((block) => definitionsFor(block.text, definitions) + block.text);
    expect(next.filter((source) => !sources.has(source)).join('').length).toBeLessThan(text.length / 10);
    sources = new Set(next);
  }
});

test('reference links and footnotes find definitions in other blocks, but not in code', () => {
  const markup = draw(
    'One[^a] and [the guide][Guide].\n\nTwo[^2], [no][coded] and [^none].\n\n```\n[coded]: https://example.com/no\n```\n\n' +
      '[^a]: First *note*.\n[^2]: Second note.\n\n[guide]: https://example.com/guide "A title"',
  );
  expect(markup).toContain('One<sup>[a]</sup> and <a href="https://example.com/guide"');
  expect(markup).toContain('Two<sup>[2]</sup>, [no][coded] and [^none].');
  expect(markup.match(/class="footnote"/g)).toHaveLength(2);
  expect(markup).toMatch(/\[a\]<\/sup><div><p>First <em>note.*\[2\]<\/sup><div><p>Second note/s);
  expect(markup).not.toContain('end of definitions');
});

test.each([
  ['[a](src/a.ts#L12)', 'src/a.ts:12'],
  ['[a](./a.ts#L12-L20)', './a.ts:12'],
  ['[`a.ts`](a.ts:12)', 'a.ts:12'],
  ['[a](my%20notes.md#usage)', 'my notes.md'],
  ['[a](Makefile)', 'Makefile'],
])('%s is one button that opens the file', (text, opened) => {
  expect(draw(text).match(/title="[^"]*"/g)).toEqual([`title="Open ${opened}"`]);
});

test.each(['javascript:alert(1)', 'command:holdfast.accept', 'file:///a.ts', '//host/a.ts', '%5C%5Chost/a.ts', '#top'])(
  'a link to %s is only text',
  (address) => expect(draw(`[a](${address})`)).toContain('<p>a</p>'),
);

test('<br> breaks a line in a table, and all other HTML stays text', () => {
  const markup = draw('| a |\n| - |\n| 1<br>**2<BR />3** `<br>` <b>4</b> <br onclick=x> |\n\nout<br>side');
  expect(markup.match(/<br\/>/g)).toHaveLength(2);
  for (const text of ['<code>&lt;br&gt;</code>', '&lt;b&gt;4', '&lt;br onclick=x&gt;', 'out&lt;br&gt;side'])
    expect(markup).toContain(text);
});
