import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { startAgent } from '../../../test/support/inProcess';
import { call, DONE, inOrder } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';

const git = (box, ...words) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...words], { cwd: box.workspace });
const skill = (name, description, more = '') =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\nDo ${name} $ARGUMENTS.\n`;
const promptOf = (turn) => turn.messages[0].content;

test('the top level, the branch and the changes go with a message, and again only when they change', async ({
  box,
}) => {
  for (const name of ['src/a.ts', 'hidden/b.ts']) box.write(name, '1');
  box.write('.holdfastignore', 'hidden/');
  box.write('.gitattributes', '*.ts filter=a=b');
  git(box, 'init', '-qb', 'topic');
  git(box, 'add', '-A');
  git(box, 'commit', '-qm', 'One');
  for (const key of ['filter.a=b.clean', 'core.fsmonitor'])
    git(box, 'config', key, `touch ${join(box.root, 'ran')}; cat`);
  git(box, 'config', 'filter.a=b.required', 'true');
  const turns = await box.serve(() => DONE);
  const user = startAgent(box);
  await user.send('One.');
  await user.send('Two.');
  for (const name of ['src/a.ts', 'hidden/b.ts']) box.write(name, '2');
  await user.send('Three.');

  expect(turns[0].told).toContain(
    'Top level: src/, .gitattributes, .holdfastignore\nBranch: topic\nChanged files: none',
  );
  expect(turns[1].told).toBe('Two.');
  expect(turns[2].told).toContain('Changed files: src/a.ts\n');
  expect(promptOf(turns[2])).toBe(promptOf(turns[0]));
  expect(existsSync(join(box.root, 'ran')), "the repository's helpers ran").toBe(false);
});

test('a crowded top level stays small', async ({ box }) => {
  for (let n = 0; n < 500; n++) box.write(`file-${n}.txt`, '');
  const turns = await box.serve(() => DONE);
  await startAgent(box, { config: { contextLength: 8_192 } }).send();
  expect(turns[0].told).toMatch(/^.{0,400}and \d+ more\n<\/project>$/s);
});

test.for(['CLAUDE.md', '.github/copilot-instructions.md', '.cursorrules', '.clinerules', '.clinerules/style.md'])(
  '%s stands in for AGENTS.md',
  async (name, { box }) => {
    box.write(name, 'Other rule.');
    const turns = await box.serve(() => DONE);
    const user = startAgent(box);
    await user.send();
    box.write('AGENTS.md', 'Own rule.');
    await user.send();
    expect(turns.map((turn) => promptOf(turn).match(/\w+ rule\./g))).toEqual([['Other rule.'], ['Own rule.']]);
  },
);

test('the user is told once that instructions are cut', async ({ box }) => {
  box.write('AGENTS.md', 'Be kind.\n'.repeat(5_000));
  await box.serve(() => DONE);
  const user = startAgent(box);
  await user.send();
  await user.send();
  expect(user.notes()).toEqual([expect.stringContaining('AGENTS.md is long')]);
});

test('skills are listed, read on demand and run as commands, and broken ones are named', async ({ box }) => {
  box.write(
    '.agents/skills/ship/SKILL.md',
    `\ufeff${skill('ship', '>\n  Cut a\n  release.')}`.replaceAll('\n', '\r\n'),
  );
  box.write('.claude/skills/wipe/SKILL.md', skill('wipe', 'Wipe it.', 'disable-model-invocation: true\n'));
  box.write('.claude/skills/bad/SKILL.md', skill('bad', '[oops'));
  box.write('.claude/skills/bare/SKILL.md', 'No front matter.');
  box.write('../data/skills/mine/SKILL.md', skill('mine', 'My own.'));
  box.write('../data/skills/ship/SKILL.md', skill('ship', 'Hidden by the project.'));
  const own = join(box.home, 'skills', 'mine', 'SKILL.md');
  const turns = await box.serve(inOrder([call('read_file', { path: own })]));
  const output = await box.run({ approve: 'none', prompt: '/wipe it all' });

  expect(promptOf(turns[0]).match(/^- \w+: .*/gm)).toEqual([
    '- ship: Cut a release. (.agents/skills/ship/SKILL.md)',
    `- mine: My own. (${own})`,
  ]);
  expect(turns[0].told).toContain('Do wipe it all.');
  expect(turns[1].told).toContain('Do mine');
  expect(output).toMatch(/bad\/SKILL\.md is skipped: .*YAML.*\n.*bare\/SKILL\.md is skipped: .*front matter/);
});

test('no skill loads in an untrusted workspace', async ({ box }) => {
  box.write('.agents/skills/ship/SKILL.md', skill('ship', 'Cut a release.'));
  const turns = await box.serve(() => DONE);
  await startAgent(box, { settings: { readOnly: 'untrusted' } }).send('/ship');
  expect(turns[0].rawBody).not.toMatch(/Cut a release|Do ship/);
});
