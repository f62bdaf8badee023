import { expect } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const LEAN = ['read_file', 'list_files', 'search_files', 'write_file', 'continue_file', 'edit_file', 'run_command'];
const offered = ({ body }) => body.tools.map((tool) => tool.function.name);
const smallAgent = (box, settings = {}) => startAgent(box, { config: { tools: 'lean' }, settings });

test.for([
  ['a small model', 352e6, undefined, true],
  ['a large model', 8e9, undefined, false],
  ['a model of unknown size', undefined, undefined, false],
  ['a small model that is set to full', 352e6, 'full', false],
  ['a large model that is set to lean', 8e9, 'lean', true],
] as const)('%s on llama.cpp', async ([, n_params, tools, isLean], { box }) => {
  const turns = await box.serve(inOrder([]), { meta: { n_params } });
  await startAgent(box, { config: { provider: 'llama.cpp', tools } }).send();
  if (isLean) expect(offered(turns[0])).toEqual(LEAN);
  else expect(offered(turns[0])).toEqual(expect.arrayContaining([...LEAN, 'explore', 'fetch_url']));
  expect(turns[0].messages[0].content).not.toContain(box.workspace);
});

test('a flat edit is applied, and stays flat in the history', async ({ box }) => {
  box.write('a.txt', 'one two\n');
  const edit = { path: 'a.txt', old_text: 'two', new_text: 'three' };
  const turns = await box.serve(inOrder([call('edit_file', edit)]));
  await smallAgent(box).send();
  box.expectFile('a.txt', 'one three\n');
  expect(JSON.parse(turns[1].messages.at(-2).tool_calls[0].function.arguments)).toEqual(edit);
});

test('in an untrusted workspace the lean set only reads', async ({ box }) => {
  const turns = await box.serve(inOrder([]));
  await smallAgent(box, { readOnly: 'untrusted' }).send();
  expect(offered(turns[0])).toEqual(['read_file', 'list_files', 'search_files']);
});

test('a short file that the message names comes before it, and counts as read', async ({ box }) => {
  box.write('src/a.md', 'old\n```\n');
  const turns = await box.serve(inOrder([call('write_file', { path: 'src/a.md', content: 'new text\n' })]));
  await smallAgent(box).send('Rewrite `src/a.md`.');
  expect(turns[0].messages[1].content).toBe('The file src/a.md holds:\n````\nold\n```\n````\n\nRewrite `src/a.md`.');
  box.expectFile('src/a.md', 'new text\n');
});

test('no secret, ignored, outside, long or binary file is attached for being named', async ({ box }) => {
  const files = {
    '.env': 'A=1',
    'hidden.txt': 'x',
    '../outside.txt': 'x',
    'long.txt': 'x'.repeat(5_000),
    'a.bin': '\0',
  };
  for (const [path, text] of Object.entries({ ...files, '.holdfastignore': 'hidden.txt' })) box.write(path, text);
  const turns = await box.serve(inOrder([]));
  const message = `Look at ${Object.keys(files).join(', ')} and absent.txt.`;
  await smallAgent(box).send(message);
  expect(turns[0].messages[1].content).toBe(message);
});

test.for([
  ['reading a folder', call('read_file', { path: 'lib/' }), 'It holds "lib/a.py".'],
  ['editing a folder', call('edit_file', { path: 'lib', old_text: 'x', new_text: 'y' }), 'It holds "lib/a.py".'],
  ['reading a missing file', call('read_file', { path: 'b.py' }), 'list_files'],
  ['editing a missing file', call('edit_file', { path: 'b.py', old_text: 'x', new_text: 'y' }), 'search_files'],
  ['an edit that fits twice', call('edit_file', { path: 'lib/a.py', old_text: 'x', new_text: 'y' }), 'x = 1\nprint(x)'],
  [
    'the same in a long file',
    call('edit_file', { path: 'c.py', old_text: 'x', new_text: 'y' }),
    'b = 2\nx = 1\n…\nx = 1\nprint(x)',
  ],
] as const)('the error for %s carries what the next try needs', async ([, reply, told], { box }) => {
  box.write('lib/a.py', 'x = 1\nprint(x)\n');
  box.write('lib/hidden.py', '');
  box.write('.holdfastignore', 'hidden.py');
  box.write('c.py', `${'b = 2\n'.repeat(500)}x = 1\nprint(x)\n`);
  const turns = await box.serve(inOrder([reply]));
  await startAgent(box).send();
  expect(turns[1].told).toContain(told);
});
