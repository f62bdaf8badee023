import { expect, test } from 'vitest';
import { rule } from './policy';

const EFFECTS = {
  read: { kind: 'read', path: 'a' },
  write: { kind: 'write', path: 'a', cautions: [] },
  'risky write': { kind: 'write', path: '../a', cautions: ['Outside.'] },
  command: { kind: 'command', command: 'npm run build', cautions: [] },
  'allowed command': { kind: 'command', command: 'npm test', cautions: [] },
  'allowed command, elsewhere': { kind: 'command', command: 'npm test', cautions: ['Outside.'] },
  remote: { kind: 'remote', server: 'kit' },
};
const MODES = [
  { approve: 'ask' },
  { approve: 'edits' },
  { approve: 'all' },
  { approve: 'all', readOnly: 'plan' },
  { approve: 'all', readOnly: 'untrusted' },
];
const ruling = (names: string[], mode) =>
  rule(
    names.map((name) => EFFECTS[name]),
    { allowedCommands: ['npm test'], ...mode },
  );

test.each([
  ['read', 'allow allow allow allow allow'],
  ['write', 'ask allow allow refuse refuse'],
  ['risky write', 'ask ask allow refuse refuse'],
  ['command', 'ask ask allow refuse refuse'],
  ['allowed command', 'allow allow allow refuse refuse'],
  ['allowed command, elsewhere', 'ask ask allow refuse refuse'],
  ['remote', 'ask ask allow refuse refuse'],
])('%s, in ask, edits, all, plan and untrusted: %s', (name, verdicts) => {
  expect(MODES.map((mode) => ruling([name], mode).verdict).join(' ')).toBe(verdicts);
});

test('the strictest of several effects decides', () => {
  expect(ruling(['read', 'write', 'command'], MODES[1])).toEqual({
    verdict: 'ask',
    cautions: [],
    prefixes: ['npm run build'],
  });
});

test('what is allowed in spite of a caution keeps it, as a warning', () => {
  expect(ruling(['risky write'], MODES[2])).toEqual({ verdict: 'allow', cautions: ['Outside.'] });
});

test('after Accept all, an ordinary write goes ahead, and all else is ruled as before', () => {
  const verdicts = (mode) =>
    Object.values(EFFECTS)
      .map((effect) => rule([effect], { allowedCommands: ['npm test'], ...mode }, { replyAccepted: true }).verdict)
      .join(' ');
  expect(verdicts(MODES[0])).toBe('allow allow ask ask allow ask ask');
  expect(verdicts(MODES[3])).toBe('allow refuse refuse refuse refuse refuse refuse');
});
