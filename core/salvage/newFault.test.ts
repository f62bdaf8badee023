import { expect, test } from 'vitest';
import { newSyntaxFault } from './newFault';
import { syntaxFaults } from './syntax';

test.each([
  ['a.js', 'function f() {\n  return 1;\n}\n', 'function f() {\n  return (1;\n}\n', 2],
  ['a.py', '', 'x = 1\ndef f(:\n    pass\n', 2],
  ['a.json', '{"a": 1}\r\n', '{\r\n"a": 1\r\n"b": 2}\r\n', 3],
  ['a.ts', '', 'function f() {\n  go();\n\n', 2],
  ['old.js', 'let = = 1;\nok();\n', '// moved\nlet = = 1;\nok(;\n', 3],
])('a new error in %s is found', async (path, before, after, line) => {
  expect(await newSyntaxFault(path, before, after)).toMatchObject({ line });
});

test.each([
  ['a.js', 'let = = 1;\n', '// moved\nlet = = 1;\n'],
  ['a.txt', '', '(((\n'],
  ['a.json', '', ''],
  ['tsconfig.json', '', '{\n  // strict\n  "a": 1\n}\n'],
  ['a.py', '', 'def f():\n    yield\n'],
  ['a.ts', '', 'try {\n  go();\n} catch (error: any) {\n  stop();\n}\n'],
  ['a.tsx', '', 'const a = <b>{/* none */}</b>;\n'],
  ['a.c', '', '#define EACH(x) for (;;)\nint main() { EACH(a) { } }\n'],
])('valid or already faulty text in %s is not reported', async (path, before, after) => {
  expect(await newSyntaxFault(path, before, after)).toBeUndefined();
});

test('a text that is too deep for its parser is not judged, so its draft can still be continued', async () => {
  expect(await syntaxFaults('a.ts', '['.repeat(20_000))).toBeUndefined();
});
