import { expect, test, vi } from 'vitest';
import { Scanner } from '../../core/salvage/scanner';
import { describeCall } from '../../core/tools/toolbox';
import { BlockSplitter, leadingCode } from './blocks';
import { CallReader } from './callPreview';
import { lastLines, revealHidden } from './excerpts';
import { fileReference } from './markdownTree';
import { replaceWord, wordAt } from './words';

const read = (reader: CallReader, call) => reader.read({ ...call, description: describeCall({ ...call, args: '{}' }) });

test.each([
  ['paragraphs', ['one\n\n', 'two\n\n\n', '# three\n']],
  ['a fence with blank lines', ['```py\na\n\nb\n```\n\n', 'after\n']],
  ['a fence inside a longer one', ['````\n```\n\nb\n```\n\nc\n````\n\n', 'after\n']],
  ['a fence on a list item', ['- ```\n  a\n  ```\n\n', '```\n\nb\n```\n']],
  ['inline code that looks like a fence', ['```a``` b\n\n', 'after\n']],
  ['a fence with no blank line round it', ['See:\n', '```\na\n```\n', 'after\n']],
  ['a heading with no blank line before it', ['- a\n', '## b\n- c\n']],
  ['a loose list', ['1. a\n\n   more\n\n2. b\n\n', 'after\n']],
])('Markdown splits the same, streamed or whole: %s', (_, blocks) => {
  const text = blocks.join('');
  const streamed = new BlockSplitter();
  for (let end = 0; end < text.length; end++) streamed.split(text.slice(0, end));
  for (const splitter of [streamed, new BlockSplitter()]) {
    expect(splitter.split(text).blocks.map((block) => block.text)).toEqual(blocks);
  }
});

test('text that a snapshot replaced leaves no stale block or preview', () => {
  const splitter = new BlockSplitter();
  splitter.split('one\n\ntwo\n');
  expect(splitter.split('other').blocks).toEqual([{ start: 0, text: 'other' }]);
  const reader = new CallReader();
  read(reader, { name: 'run_command', args: JSON.stringify('{"command":"ls"}') });
  expect(read(reader, { name: 'run_command', args: '{"command":"ls"}' }).shown).toBe('ls');
});

test('a preview scans each character once and never shows half a path', () => {
  const args = JSON.stringify({ content: 'a\n"b"', path: 'src/a.ts' });
  const push = vi.spyOn(Scanner.prototype, 'push');
  const reader = new CallReader();
  const previews = [...args].map((_, at) => read(reader, { name: 'write_file', args: args.slice(0, at + 1) }));
  expect(push.mock.calls.join('')).toBe(args);
  push.mockRestore();
  expect(
    new Set([...args].map((_, at) => describeCall({ name: 'write_file', args: args.slice(0, at + 1) }).locations[0])),
  ).toEqual(new Set([undefined, 'src/a.ts']));
  expect(previews.at(-1).copyable).toBe('a\n"b"');
});

test.each([
  ['write_file', '{"path":"a","content":"before " after"}'],
  ['edit_file', '{"path":"a","edits":[{"old_text":"1","new_text":"2"},{"old_text":"3","new_text":"4'],
])('copying a %s call loses nothing that arrived', (name, args) => {
  expect(read(new CallReader(), { name, args }).copyable).toBe(args);
});

test('the last lines stay small, even of one enormous line', () => {
  expect(lastLines('a\nb\nc\n', 2)).toBe('b\nc');
  expect(lastLines(`${'😀'.repeat(100_000)}x`, 1)).toBe(`${'😀'.repeat(119)}x`);
});

test('a command cannot hide characters from its approval', () => {
  expect(revealHidden('a\u202eb\r\n\tc')).toBe('a\\u{202e}b\\u{d}\n\tc');
});

// "|" is the caret.
test.each([
  ['see @sr|', '@src/', 'see @src/|'],
  ['see @src/a| please', '@src/a.ts', 'see @src/a.ts |please'],
  ['one\n@a|bc\ntwo', '@abd', 'one\n@abd |\ntwo'],
  ['/co|', '/compact', '/compact |'],
  ['see @my|', '@"my notes/"', 'see @"my notes/"|'],
  ['see @"my notes/"a|', '@"my notes/a.md"', 'see @"my notes/a.md" |'],
  ['see @"my no| and "this"', '@"my notes/"', 'see @"my notes/"| and "this"'],
  ['@"my| notes/a b.md" please', '@"my file.md"', '@"my file.md" |please'],
])('a completion replaces only its own word: %j', (before, insert, after) => {
  const typed = before.replace('|', '');
  const { text, caret } = replaceWord(typed, wordAt(typed, before.indexOf('|')), insert);
  expect(`${text.slice(0, caret)}|${text.slice(caret)}`).toBe(after);
});

test.each(['me@example', 'look in /usr', '@done ', '@"a b" next', ''])('%j opens no completion', (text) => {
  expect(wordAt(text, text.length)).toBeUndefined();
});

test.each([
  ['```ts title\na\n\nb\n```\n- next', { code: 'a\n\nb', language: 'ts', rest: '\n- next' }],
  ['````\n```\na\n```\n````', { code: '```\na\n```', language: '', rest: '' }],
  ['~~~py\r\nstill open\r\n', { code: 'still open', language: 'py', rest: '' }],
  ['```a``` b\n', undefined],
])('Copy and Insert get exactly the code of %j', (block, expected) => {
  expect(leadingCode(block)).toEqual(expected);
});

test.each([
  ['src/a.test.ts:12:3', { path: 'src/a.test.ts', line: 12 }],
  ['README.md', { path: 'README.md' }],
  ['console.log', undefined],
  ['cat a.txt', undefined],
  ['https://example.com/a.js', undefined],
  ['//server/share/a.js', undefined],
])('inline code opens a file only if it names one: %s', (code, expected) => {
  expect(fileReference(code)).toEqual(expected);
});
