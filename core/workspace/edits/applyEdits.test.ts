import { expect, test } from 'vitest';
import { findPlaceholder } from '../../salvage/losses';
import { withEndingsOf } from '../files/lineEndings';
import { applyEdits } from './applyEdits';

const edit = async (text: string, ...pairs: string[][]) =>
  (
    await applyEdits(
      text,
      pairs.map(([old_text, new_text]) => ({ old_text, new_text })),
    )
  ).text;

test.each([
  [
    'edits see the original text',
    'a b',
    [
      ['a', 'b'],
      ['b', 'a'],
    ],
    'b a',
  ],
  ['line feeds match CRLF', 'a\r\nb\r\nc\r\n', [['b\nc', 'x\ny\nz']], 'a\r\nx\r\ny\r\nz\r\n'],
  ['CRLF matches line feeds', 'a\nb\n', [['a\r\nb', 'x\r\ny']], 'x\ny\n'],
  ['a match may start at a line end', 'a\r\nb\r\n', [['\nb', '']], 'a\r\n'],
  ['mixed endings stay line by line', 'a\r\nb\nc\r\n', [['a\nb\nc', 'a\nb\nC']], 'a\r\nb\nC\r\n'],
  ['old Mac endings stay', 'a\rb\r', [['a\n', 'x\ny\n']], 'x\ry\rb\r'],
  ['an empty file can be filled', '', [['', 'x']], 'x'],
])('%s', async (_name, before, pairs, after) => {
  expect(await edit(before, ...pairs)).toBe(after);
});

const CODE = 'def a():\n\treturn first_value\n\ndef b():\n\treturn other_thing(2)\n';

const LONG = CODE + '\n# More.'.repeat(300);

test.each([
  [LONG, [['def b():\n    return another_thing(2)', '']], 'line 4:\ndef b():\n\treturn other_thing(2)'],
  [LONG, [['return other_thing(3)', '']], 'line 5:\n\treturn other_thing(2)'],
  [CODE, [['zzzz', '']], `The whole file is:\n${CODE}`],
  [
    CODE,
    [
      ['def a', 'x'],
      ['zzzz', ''],
    ],
    'edit 2 was not found',
  ],
  [CODE, [['return', '']], 'more than once (lines 2, 5)'],
  ['aaa', [['aa', '']], 'more than once'],
  [
    'abc',
    [
      ['ab', ''],
      ['bc', ''],
    ],
    'overlap',
  ],
  ['abc', [['', 'x']], 'is empty'],
])('a refused edit says how to get it right, case %#', async (before, pairs, message) => {
  await expect(edit(before, ...pairs)).rejects.toThrow(message);
});

test('a rewrite of a mixed file changes the ending of no line that stays', () => {
  expect(withEndingsOf('a\r\nb\nc\r\n', 'new\na\nb\nc\n')).toBe('new\r\na\r\nb\nc\r\n');
});

test.each([
  ['// ... existing code ...', true],
  ['# rest of the file unchanged', true],
  ['<!-- The rest remains the same -->', true],
  ['/* previous methods omitted for brevity */', true],
  ['... (unchanged)', true],
  ['// rest of the code', true],
  ['rest unchanged', true],
  ['function a() { /* ... unchanged ... */ }', true],
  ['# b through z remain unchanged', true],
  ['# ... more functions ...', true],
  ['...rest,', false],
  ['...otherProps', false],
  ['# The rest of the bytes are padding', false],
  ['// Loading...', false],
  ['print("rest of the file unchanged")', false],
])('%j in place of code is a placeholder: %s', async (line, expected) => {
  expect((await findPlaceholder(CODE, `def a():\n  ${line}\n`)) !== undefined).toBe(expected);
});

test.each(['# Keep the order the same', '// keep waiting...', '* Existing users are unchanged'])(
  '%j in place of one line is only a comment',
  async (line) => {
    expect(await findPlaceholder(CODE, CODE.replace('def b():', line))).toBeUndefined();
  },
);

test('a placeholder that replaces nothing, or was there before, is only text', async () => {
  const line = '// ... existing code ...\n';
  expect(await findPlaceholder(CODE, CODE + line)).toBeUndefined();
  expect(await findPlaceholder(CODE + line, line)).toBeUndefined();
});

test('a loose match is found where it spans two blocks of a large file', async () => {
  const filler = 'x\n'.repeat(499_998);
  expect(await edit(`${filler}  a\n  b\n  c\n${filler}`, ['a\nb\nc', 'a\nd'])).toBe(`${filler}  a\n  d\n${filler}`);
});
