import { expect } from 'vitest';
import { callTitle } from '../../gui/text/callTitle';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { builtInFaces, judgeUnknownArgs } from './toolbox';

const EDIT = { old_text: 'one', new_text: 'two' };

/** What the model is told about one call, after it has read the file. */
async function told(box, name, args) {
  box.write('a', 'one');
  box.write('build/a', 'built');
  await box.serve(inOrder([call('read_file', { path: 'a' }), call(name, args)]));
  const user = startAgent(box);
  await user.send();
  return user.calls()[1].result.text;
}

test.for([
  ['append', 'write_file', { path: 'a', content: 'two', append: true }],
  ['constructor', 'write_file', { path: 'a', content: 'two', constructor: 1 }],
  ['dry_run', 'run_command', { command: 'rm a', dry_run: true }],
  ['edits[0].regex', 'edit_file', { path: 'a', edits: [{ ...EDIT, regex: true }] }],
] as const)('%s refuses %s by name', async ([unknown, name, args], { box }) => {
  expect(await told(box, name, args)).toContain(`no argument "${unknown}", so it did not run`);
  expect(box.read('a')).toBe('one');
});

test('descriptions and nulls are ignored, at any depth', async ({ box }) => {
  const edits = [{ ...EDIT, explanation: 'Count on.', regex: null }];
  expect(await told(box, 'edit_file', { path: 'a', edits, description: 'Count.', mode: null })).toMatch(/^Updated/);
});

test('a call that reads runs, and names what it ignored', async ({ box }) => {
  expect(await told(box, 'read_file', { path: 'a', numbered: 2 })).toMatch(/^one\n.*"numbered".*path, offset/);
});

test('a tool with a JSON Schema of its own decides for itself', () => {
  expect(judgeUnknownArgs({ face: { kind: 'remote' }, parameters: {} }, { anything: 1 }, {})).toBeUndefined();
});

test('a command runs in cwd, which its card names', async ({ box }) => {
  const args = { command: 'rm a', cwd: 'build' };
  await told(box, 'run_command', args);
  expect(box.list()).toEqual(['a', 'build']);
  expect(callTitle('run_command', builtInFaces.run_command, args)).toEqual({ verb: 'Run in', subject: 'build' });
});

test.for([
  ['missing', /ENOENT/],
  ['a', /not a folder/],
] as const)('the cwd %j is refused', async ([cwd, why], { box }) => {
  expect(await told(box, 'run_command', { command: 'rm a', cwd })).toMatch(why);
  expect(box.read('a')).toBe('one');
});
