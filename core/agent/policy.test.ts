import { expect, test } from 'vitest';
import { rule } from './policy';

const EFFECTS = {
  read: { kind: 'read', path: 'a' },
  write: { kind: 'write', path: 'a', cautions: [] },
  'risky write': { kind: 'write', path: '../a', cautions: ['Outside.'] },
  command: { kind: 'command', command: 'npm run build', cautions: [] },
  'allowed command': { kind: 'command', command: 'npm test', cautions: [] },
  'allowed command, elsewhere': { kind: 'command', command: 'npm test', cautions: ['Outside.'] },
  'unsandboxed command': { kind: 'command', command: 'npm run build', cautions: [], unsandboxed: true },
  remote: { kind: 'remote', server: 'kit' },
};
const MODES = [
  { approve: 'ask' },
  { approve: 'edits' },
  { approve: 'all' },
  { approve: 'all', readOnly: 'plan' },
  { approve: 'all', readOnly: 'untrusted' },
  { approve: 'auto' },
];
const ruling = (names: string[], mode, circumstances?) =>
  rule(
    names.map((name) => EFFECTS[name]),
    { allowedCommands: ['npm test'], ...mode },
    circumstances,
  );

test.each([
  ['read', 'allow allow allow allow allow allow'],
  ['write', 'ask allow allow refuse refuse allow'],
  ['risky write', 'ask ask allow refuse refuse ask'],
  ['command', 'ask ask allow allow refuse allow'],
  ['allowed command', 'allow allow allow allow refuse allow'],
  ['allowed command, elsewhere', 'ask ask allow allow refuse ask'],
  ['unsandboxed command', 'ask ask allow refuse refuse ask'],
  ['remote', 'ask ask allow refuse refuse ask'],
])('%s, in ask, edits, all, plan, untrusted and auto: %s', (name, verdicts) => {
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
  expect(verdicts(MODES[0])).toBe('allow allow ask ask allow ask ask ask');
  expect(verdicts(MODES[4])).toBe('allow refuse refuse refuse refuse refuse refuse refuse');
});

test('a command is confined in auto and plan mode only', () => {
  const sandboxes = MODES.map((mode) => ruling(['command'], mode).sandbox);
  expect(sandboxes).toEqual([undefined, undefined, undefined, 'readOnly', undefined, 'workspace']);
});

test('without a sandbox, auto asks and says why, and plan mode refuses', () => {
  const lacking = { sandboxProblem: 'It is missing.' };
  expect(ruling(['command'], MODES[5], lacking)).toEqual({
    verdict: 'ask',
    cautions: ['Auto mode asks, because there is no sandbox: It is missing.'],
    prefixes: ['npm run build'],
  });
  expect(ruling(['allowed command'], MODES[3], lacking).verdict).toBe('refuse');
});
