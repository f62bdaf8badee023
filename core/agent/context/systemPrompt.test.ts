import * as fs from 'node:fs';
import iconv from 'iconv-lite';
import { expect } from 'vitest';
import { test } from '../../../test/support/sandbox';
import { builtInTools, toolSpec } from '../../tools/toolbox';
import { nestedInstructions, standingInstructions } from './instructions';
import { systemPrompt } from './systemPrompt';

async function prompt(box, settings = {}, roots = [box.workspace]) {
  const instructions = await standingInstructions({ home: box.home, roots }, settings, 60_000);
  return systemPrompt(
    roots,
    settings,
    instructions.map(({ text }) => text),
  );
}

async function nested(box, path, { given = [], trim = {}, settings = {} } = {}) {
  const history = given.map((text) => ({ kind: 'reply', calls: [{ result: { text } }] }));
  const host = { home: box.home, roots: [box.workspace], settings: async () => settings };
  const found = await nestedInstructions(
    { host, store: { session: { history, trim: { outputs: 0, ...trim } } } },
    box.path(path),
    60_000,
  );
  return found.map(({ text }) => text).join('\n');
}

test('the prompt and the built-in tools fit 2,000 tokens', async ({ box }) => {
  const fixed = (await prompt(box, { readOnly: 'plan' })) + JSON.stringify(builtInTools.map(toolSpec));
  expect(fixed.length / 3.5).toBeLessThan(2_000);
});

test('the prompt names the roots, the lack of one, and why nothing may be changed', async ({ box }) => {
  expect(await prompt(box, {}, [box.workspace, box.path('../api')])).toContain('Begin paths in it with api/');
  expect(await prompt(box, {}, [])).toContain('No folder is open');
  expect(await prompt(box, { readOnly: 'plan' })).toContain('Plan mode');
  expect(await prompt(box, { readOnly: 'untrusted' })).toContain('not trusted');
});

test("instructions come once each, from the user's to the nearest, and none from above the repository", async ({
  box,
}) => {
  box.write('../AGENTS.md', 'RULE above');
  box.write('../data/AGENTS.md', 'RULE user');
  box.write('.git', 'gitdir: elsewhere');
  box.write('AGENTS.md', iconv.encode('\ufeffRULE café\r\nRULE top\r\n', 'utf-16le'));
  box.write('packages/a/AGENTS.md', 'RULE a');
  const roots = [box.path('packages/a'), box.path('packages/b')];
  const text = await prompt(box, {}, roots);
  expect(text.match(/[^\n]*RULE[^\n]*/g)).toEqual(['RULE user', 'RULE café', 'RULE top', 'RULE a']);
  box.write('packages/a/new.ts', '');
  expect(await prompt(box, {}, roots)).toBe(text);
  expect((await prompt(box, { readOnly: 'untrusted' }, roots)).match(/RULE.*/g)).toEqual(['RULE user']);
});

test('instructions that lead to an ignored file are left out', async ({ box }) => {
  box.write('.holdfastignore', 'secret');
  box.write('secret', 'hunter2');
  fs.symlinkSync('secret', box.path('AGENTS.md'));
  expect(await prompt(box)).not.toContain('hunter2');
});

test('huge instructions are cut, and unreadable ones are named', async ({ box }) => {
  box.write('AGENTS.md', 'Be kind.\n'.repeat(100_000));
  box.write('../data/AGENTS.md/x', '');
  const text = await prompt(box);
  expect(text.length).toBeLessThan(20_000);
  expect(text).toMatch(/could not be read: it is a folder.*The file goes on/s);
});

test('nested instructions are given once, and again when they have changed or left the window', async ({ box }) => {
  for (const folder of ['.', 'a', 'a/b', 'other']) box.write(`${folder}/AGENTS.md`, `RULE ${folder}`);
  const rules = async (options?) => (await nested(box, 'a/b/c.ts', options)).match(/RULE.*/g);
  const given = [`The file.\n${await nested(box, 'a/x.ts')}`];
  expect(await rules()).toEqual(['RULE a', 'RULE a/b']);
  expect(await rules({ given })).toEqual(['RULE a/b']);
  for (const trim of [{ outputs: 1 }, { summary: { upTo: 1 } }]) expect(await rules({ given, trim })).toHaveLength(2);
  box.write('a/AGENTS.md', 'RULE new');
  expect(await rules({ given })).toEqual(['RULE new', 'RULE a/b']);
  expect(await rules({ settings: { readOnly: 'untrusted' } })).toBeNull();
  expect([await nested(box, 'top.ts'), await nested(box, '../outside.ts')]).toEqual(['', '']);
});
