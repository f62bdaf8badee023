// A repository that is set up for another agent.
import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, inOrder } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

const read = (path) => call('read_file', { path });
const times = (turn, text) => JSON.stringify(turn.body.messages).split(text).length - 1;

async function requests(box, files, replies = [DONE], message?) {
  for (const [path, text] of Object.entries(files)) box.write(path, text);
  const turns = await box.serve(inOrder(replies));
  await startAgent(box).send(message);
  return turns;
}

test.for([
  ['CLAUDE.md beside an empty AGENTS.md', { 'AGENTS.md': ' \n', 'CLAUDE.md': 'Use tabs.' }],
  ['CLAUDE.local.md', { 'AGENTS.md': 'Be brief.', 'CLAUDE.local.md': 'Use tabs.' }],
  ['imports in a circle', { 'CLAUDE.md': 'See @docs/a.md.', 'docs/a.md': 'Use tabs. @../CLAUDE.md' }],
  ['the same text in two places', { 'AGENTS.md': 'Use tabs.', '.claude/rules/style.md': 'Use tabs.' }],
  [
    'a rule saved on Windows',
    { '.cursor/rules/a.mdc': '\uFEFF---\r\nglobs: *.ts\r\nalwaysApply: true\r\n---\r\nUse tabs.' },
  ],
])('the model is told once of %s', async ([, files], { box }) => {
  expect(times((await requests(box, files))[0], 'Use tabs.')).toBe(1);
});

test('an import brings no secret, and nothing from outside the workspace', async ({ box }) => {
  const files = { 'CLAUDE.md': 'Read @.env and @../notes.md first.', '.env': 'hush', '../notes.md': 'hush' };
  const [turn] = await requests(box, files);
  expect([times(turn, 'notes.md first'), times(turn, 'hush')]).toEqual([1, 0]);
});

test.for([
  ['.claude/rules/ui.md', 'paths:\n  - "src/**/*.{ts,tsx}"'],
  ['.cursor/rules/ui.mdc', 'globs: *.css, *.tsx'],
  ['.github/instructions/ui.instructions.md', "applyTo: '**/*.tsx'"],
])('the rule %s comes with the first file that it fits', async ([path, scope], { box }) => {
  const files = { [path]: `---\n${scope}\n---\nUse tabs.`, 'a.py': '', 'src/a.tsx': '', 'src/b.tsx': '' };
  const turns = await requests(box, files, ['a.py', 'src/a.tsx', 'src/b.tsx'].map(read));
  expect(turns.map((turn) => times(turn, 'Use tabs.'))).toEqual([0, 0, 1, 1]);
});

test.for([
  ['/fix 12', { '.claude/commands/fix.md': '---\ndescription: Fix\n---\nMend bug $ARGUMENTS.' }, 'Mend bug 12.'],
  [
    '/ship',
    { '.claude/skills/ops/ship/SKILL.md': '---\nname: ship\ndescription: Use it: now\n---\nTag it.' },
    'Tag it.',
  ],
  ['/init', {}, 'write an AGENTS.md'],
])('%s sends its prompt', async ([message, files, prompt], { box }) => {
  expect(times((await requests(box, files, [DONE], message))[0], prompt)).toBe(1);
});
