import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeCommand } from './allowed';
import { parseCommand } from './parse';

const ALLOWED = ['npm test', 'git status', 'tail', 'cd', '', ' ', 'a; b'];
const judge = (command: string, dialect = 'posix') => judgeCommand(command, ALLOWED, dialect);

/** No prefix is on offer, but at most the command itself. */
function expectExactOffer(command: string) {
  const prefixes = command.includes('\n') ? undefined : [`${command} $`];
  expect(judge(command)).toEqual({ covered: false, prefixes });
}

test.for([
  'CI=1 npm test',
  'npm test',
  '  npm   test -- --run src/a.test.ts',
  `npm "test" -t 'a && rm x'`,
  'npm test && git status; npm test || git status\nnpm test\n',
  'npm test 2>&1 | tail -n 20',
  'git status >/dev/null',
])('%j is covered', (command) => expect(judge(command)).toEqual({ covered: true }));

test.for([
  ...['&&', '||', ';', '|', '\n', '&', '|&', '\r'].map((joint) => `npm test ${joint} rm x`),
  ...['$(x)', '`x`', '"$(x)"', '"`x`"', '$X', '<(x)', '> x', '>>x', '< x', '2>&1x', '>/dev/nullx', '<<E', '*', '~'].map(
    (tail) => `npm test ${tail}`,
  ),
  "npm test \\'; rm x; \\'",
  "npm test # '\nrm x\n'",
  "npm test 'open",
  'X=1 npm test',
  '(npm test)',
  'if npm test; then npm test; fi',
  'cd .. && npm test',
  ';',
])('%j is not covered, and gets no prefix', expectExactOffer);

test.for([
  ['npm testing', ['npm testing']],
  ['npm run build -- --watch', ['npm run build']],
  ['npm run test', ['npm run test']],
  ['npm test && git diff HEAD~1 | wc -l; git diff', ['git diff', 'wc']],
  ['./gradlew check', ['./gradlew check']],
  ['npx vitest run src/a.test.ts', ['npx vitest run']],
  ['python -m pytest -k slow', ['python -m pytest']],
  ['node --test a.js', ['node --test']],
  ['rg needle src', ['rg']],
  ['make', ['make $']],
  ['a', ['a']],
])('for %j the offer is %j, which then covers it', ([command, prefixes]) => {
  expect(judge(command)).toEqual({ covered: false, prefixes });
  expect(judgeCommand(command, [...ALLOWED, ...prefixes], 'posix').covered).toBe(true);
});

test.for([
  ...['bash x', '/bin/sh x', 'python3.12 x', 'node x', 'NODE.EXE x', 'rm x', 'sudo ls', 'env ls', 'npx x', 'find .'],
  ...['git', 'git -C x status', 'git push', 'npm run', 'npm exec x', 'uv run python x', "'my tool' x", 'ls && rm x'],
])('a prefix of %j would be too broad', expectExactOffer);

test('an exact rule covers that command and no longer one', () => {
  const covered = ['make', ' make ', 'make clean'].map((one) => judgeCommand(one, ['make $'], 'posix').covered);
  expect(covered).toEqual([true, true, false]);
});

test.for([
  ['git diff', 'git diff --output=keep.txt'],
  ['git diff', 'git diff --out keep.txt'],
  ['git branch', 'git branch -D main'],
  ['git branch', 'git branch -vD main'],
  ['git log', 'git log --ext-diff'],
  ['rg', 'rg --pre ./run x'],
  ['find', 'find . -delete'],
  ['cat', 'cat config/.env'],
  ['node --test', 'node --test --import ./x.js'],
  ['npm test', 'NODE_OPTIONS=x npm test'],
])('the rule %j does not cover %j', ([allowed, command]) => {
  expect(judgeCommand(command, [allowed], 'posix').covered).toBe(false);
});

test.for([
  ['npm test; git status', true],
  ...['(x)', '@x', '{x}', '--% x', '$x', "'a&b'", '%X%', '‘x’'].map((tail) => [`npm test ${tail}`, false]),
])('in PowerShell, %j is covered: %j', ([command, covered]) => {
  expect(judge(command, 'powershell').covered).toBe(covered);
});

test.skipIf(process.platform === 'win32')('words that are understood are the words that bash sees', () => {
  const piece = fc.constantFrom(...'ab=:~^%,+@ *{}#\\!', "'a $b'", '"; a"', "''", `"'"`, ' 2>&1 ');
  const understood = fc
    .sample(fc.array(piece, { maxLength: 5 }), { seed: 1, numRuns: 2_000 })
    .map((pieces) => `show ${pieces.join('')}`)
    .filter((line) => parseCommand(line, 'posix'));
  const script = ['show() { printf "<%s>" show "$@"; echo; }', ...understood].join('\n');
  const expected = understood.map((line) => `<${parseCommand(line, 'posix')[0].join('><')}>\n`);
  expect(understood.length).toBeGreaterThan(200);
  expect(execFileSync('bash', { input: script, encoding: 'utf8' })).toBe(expected.join(''));
});
