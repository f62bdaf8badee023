import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { judgeUnknownArgs } from './checkArgs';
import { fetchUrl } from './fetchUrl';
import { argumentCalled } from './respell';
import { builtInTools, describeCall, toolSpec } from './toolbox';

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
  const edits = [{ ...EDIT, explanation: 'Count on.', regex: null, replace_all: null }];
  expect(await told(box, 'edit_file', { path: 'a', edits, description: 'Count.', mode: null })).toMatch(/^Updated/);
});

test('a call that reads runs, and names what it ignored', async ({ box }) => {
  expect(await told(box, 'read_file', { path: 'a', numbered: 2 })).toMatch(/^one\n.*"numbered".*path, offset/);
});

test('a tool with a JSON Schema of its own decides for itself', () => {
  expect(judgeUnknownArgs({ traits: { kind: 'remote' }, parameters: {} }, { anything: 1 })).toBeUndefined();
});

test('a command runs in cwd, which its card names', async ({ box }) => {
  const args = { command: 'rm a', cwd: 'build' };
  await told(box, 'run_command', args);
  expect(box.list()).toEqual(['a', 'build']);
  expect(describeCall({ name: 'run_command', args: JSON.stringify(args) })).toMatchObject({
    title: 'Run in',
    subject: 'build',
  });
});

test.for([
  ['missing', /ENOENT/],
  ['a', /not a folder/],
] as const)('the cwd %j is refused', async ([cwd, why], { box }) => {
  expect(await told(box, 'run_command', { command: 'rm a', cwd })).toMatch(why);
  expect(box.read('a')).toBe('one');
});

test.for([null, 'soon'])('a cut write with "append" makes no draft, even if "more" is %j', async (more, { box }) => {
  const args = JSON.stringify({ path: 'a', more, append: true, content: 'The start' }).slice(0, -2);
  await box.serve(inOrder([{ calls: [{ name: 'write_file', args }], finish: 'length' }]));
  const user = startAgent(box);
  await user.send();
  expect(user.session().drafts).toEqual([]);
  expect(user.calls()[0].result.text).toContain('no argument "append"');
});

test('a fetch runs, and names what it ignored', () => {
  expect(judgeUnknownArgs(fetchUrl, { url: 'http://127.0.0.1/', prompt: 'Summarise.' })).toContain(
    '"prompt", so that was ignored',
  );
});

test('letter case plays no part in the arguments of any built-in tool', () => {
  for (const spec of builtInTools.map(toolSpec)) {
    const names = Object.keys(spec.parameters.properties);
    expect(names.map((name) => argumentCalled(name.toUpperCase(), spec))).toEqual(names);
  }
});
