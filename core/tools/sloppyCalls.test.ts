// What a weak model gets back when its call is nearly right.
import { basename } from 'node:path';
import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const edit = (path: string, old_text: string, new_text: string, more = {}) =>
  call('edit_file', { path, edits: [{ old_text, new_text, ...more }] });

async function lastCall(box, ...replies) {
  await box.serve(inOrder(replies));
  const user = startAgent(box);
  await user.send();
  return user.calls().at(-1);
}

test('the card and the history hold a call as it was respelt', async ({ box }) => {
  const stored = await lastCall(box, call('Write', { file_path: 'a', text: 'hi' }));
  expect(stored).toMatchObject({ name: 'write_file', args: '{"path":"a","content":"hi"}', respelt: true });
  box.expectFile('a', 'hi');
});

test('a loose edit of an unread file is applied, and shows the changed lines', async ({ box }) => {
  box.write('a.py', 'if a:\n\tx = 1\n\ty = 1\n');
  const { result } = await lastCall(box, edit('a.py', 'x = 1\ny = 1', 'x = 1\ny = 2'));
  box.expectFile('a.py', 'if a:\n\tx = 1\n\ty = 2\n');
  expect(result.text).toContain('-\ty = 1\n+\ty = 2');
});

test('replacing several places needs a read', async ({ box }) => {
  box.write('a', 'x y x');
  expect((await lastCall(box, edit('a', 'x', 'z', { replace_all: true }))).result.text).toContain('has not been read');
  box.expectFile('a', 'x y x');
});

test('a miss does not quote a protected file that has not been read', async ({ box }) => {
  box.write('.git/config', 'token = marker-5521\n');
  const { result } = await lastCall(box, edit('.git/config', 'token = marker-0000', ''));
  expect(result.text).toMatch(/has not been read/);
});

test('a write that breaks the syntax says where, to the model and to the user', async ({ box }) => {
  box.write('a.js', 'function f() {\n  return 1;\n}\n');
  const { result } = await lastCall(box, edit('a.js', 'return 1;', 'return (1;'));
  expect(result.text).toMatch(/Line 2 does not parse.*\nreturn \(1;/);
  expect(result.summary).toBe('Updated, with a likely syntax error at line 2');
});

test.for(['a.js', 'a.jsonc'])(
  'a write that is nested too deeply to parse is reported as done: %s',
  async (path, { box }) => {
    const { result } = await lastCall(box, call('write_file', { path, content: '['.repeat(20_000) }));
    expect(result.summary).toBe('Created');
  },
);

test.for([
  ['src/ReadMe.md', 'SRC/readme.md'],
  ['文档/第3章.md', '文档/第 3 章.md'],
  ['cafe\u0301.txt', 'caf\u00e9.txt'],
])('%s is named when %s is asked for', async ([real, asked], { box }) => {
  box.write(real, 'text');
  const hint = `Did you mean "${real}"?`;
  expect((await lastCall(box, call('read_file', { path: asked }))).result.text).toContain(hint);
  expect((await lastCall(box, edit(asked, 'text', 'word'))).result.text).toContain(hint);
});

test('a near name that .holdfastignore lists is not given away', async ({ box }) => {
  box.write('.holdfastignore', '/Secret_Plan.md\n');
  box.write('Secret_Plan.md', 'text');
  expect((await lastCall(box, call('read_file', { path: 'secretplan.md' }))).result.text).not.toContain('mean');
});

test.for([
  ['list_files', { glob: 'dist/*.js' }],
  ['search_files', { pattern: 'x', glob: 'dist/*.js' }],
] as const)('%s says that a glob matches only ignored files', async ([name, args], { box }) => {
  box.write('.gitignore', 'dist/\n');
  box.write('dist/app.js', 'x');
  expect((await lastCall(box, call(name, args))).result.text).toContain('dist/app.js');
});

test("a path may begin with the root's name", async ({ box }) => {
  box.write('a', 'text');
  expect((await lastCall(box, call('read_file', { path: `${basename(box.workspace)}/a` }))).result.text).toBe('text');
});

test.for(['think', 'thought', 'thinking'])('<%s> is reasoning', async (tag, { box }) => {
  await box.serve(inOrder([{ text: `<${tag}>Add them.</${tag}>Four.` }]));
  const user = startAgent(box);
  await user.send();
  expect(user.session().history.at(-1)).toMatchObject({ reasoning: 'Add them.', text: 'Four.' });
});
