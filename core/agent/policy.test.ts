import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../protocol/settings';
import { rule } from './policy';

const EFFECTS = {
  read: { kind: 'read', path: 'a' },
  'secret read': { kind: 'read', path: '.env', cautions: ['Secret.'] },
  write: { kind: 'write', path: 'a', cautions: [] },
  'risky write': { kind: 'write', path: '../a', cautions: ['Outside.'] },
  command: { kind: 'command', command: 'npm run build', cautions: [] },
  'allowed command': { kind: 'command', command: 'npm test', cautions: [] },
  'allowed command, elsewhere': { kind: 'command', command: 'npm test', cautions: ['Outside.'] },
  'unsandboxed command': { kind: 'command', command: 'npm run build', cautions: [], unsandboxed: true },
  remote: { kind: 'remote', tool: 'mcp__kit__add' },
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
    { ...DEFAULT_SETTINGS, allowedCommands: ['npm test'], ...mode },
    circumstances,
  );

test.each([
  ['read', 'allow allow allow allow allow allow'],
  ['secret read', 'ask ask allow ask ask ask'],
  ['write', 'ask allow allow refuse refuse allow'],
  ['risky write', 'ask ask allow refuse refuse ask'],
  ['command', 'ask ask allow allow refuse allow'],
  ['allowed command', 'allow allow allow allow refuse allow'],
  ['allowed command, elsewhere', 'ask ask allow ask refuse ask'],
  ['unsandboxed command', 'ask ask allow refuse refuse ask'],
  ['remote', 'ask ask allow refuse refuse ask'],
])('%s, in ask, edits, all, plan, untrusted and auto: %s', (name, verdicts) => {
  expect(MODES.map((mode) => ruling([name], mode).verdict).join(' ')).toBe(verdicts);
});

test('the strictest of several effects decides', () => {
  expect(ruling(['read', 'write', 'command'], MODES[1])).toEqual({
    verdict: 'ask',
    cautions: [],
    always: { list: 'allowedCommands', rules: ['npm run build'] },
  });
});

test('what is allowed in spite of a caution keeps it, as a warning', () => {
  expect(ruling(['risky write'], MODES[2])).toEqual({ verdict: 'allow', cautions: ['Outside.'] });
});

test('after Accept all, an ordinary write goes ahead, and all else is ruled as before', () => {
  const verdicts = (mode) =>
    Object.values(EFFECTS)
      .map(
        (effect) =>
          rule([effect], { ...DEFAULT_SETTINGS, allowedCommands: ['npm test'], ...mode }, { replyAccepted: true })
            .verdict,
      )
      .join(' ');
  expect(verdicts(MODES[0])).toBe('allow ask allow ask ask allow ask ask ask');
  expect(verdicts(MODES[4])).toBe('allow ask refuse refuse refuse refuse refuse refuse refuse');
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
    always: { list: 'allowedCommands', rules: ['npm run build'] },
  });
  expect(ruling(['allowed command'], MODES[3], lacking).verdict).toBe('refuse');
});

test.each([
  ['unsandboxed command', 'unsandboxedCommands', 'npm run build'],
  ['remote', 'allowedTools', 'mcp__kit__add'],
])('in Auto, %s can be always allowed, but not for plan mode', (name, list, added) => {
  expect(ruling([name], { approve: 'auto' }).always).toEqual({ list, rules: [added] });
  const allowing = { approve: 'auto', [list]: [added] };
  expect(ruling([name], allowing)).toEqual({ verdict: 'allow', cautions: [] });
  expect(ruling([name], { ...allowing, readOnly: 'plan' }).verdict).toBe('refuse');
});
