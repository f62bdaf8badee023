import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { startAgent } from '../../test/support/inProcess';
import { call, DONE, inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';

const AUTO = { settings: { approve: 'auto' } };

test.for([
  ['read_file', { path: '.env' }, 1],
  ['read_file', { path: 'innocent' }, 1],
  ['search_files', { pattern: 'KEY', path: '.env' }, 1],
  ['search_files', { pattern: 'KEY', glob: '.env' }, 0],
  ['edit_file', { path: '.env', edits: [{ old_text: 'KEY=hunter', new_text: 'x' }] }, 0],
])('%s %j does not show a secret file unasked', async ([tool, args, questions], { box }) => {
  box.write('.env', 'KEY=hunter2\n');
  fs.symlinkSync('.env', box.path('innocent'));
  const turns = await box.serve(inOrder([call(tool, args)]));
  const user = startAgent(box, AUTO);
  await user.send();
  expect(user.asked).toHaveLength(questions);
  expect(turns[1].told).not.toContain('hunter2');
});

test("a model's key reaches neither a command, nor the model, nor the journal", async ({ box }) => {
  const key = 'dummy-key-0123456789abcdef';
  vi.stubEnv('ANTHROPIC_API_KEY', key);
  vi.stubEnv('COPY', key);
  onTestFinished(() => vi.unstubAllEnvs());
  box.write('notes', `key: ${key}\n`);
  const command = 'test -z "$ANTHROPIC_API_KEY$COPY" && cat notes';
  const turns = await box.serve(inOrder([call('read_file', { path: 'notes' }), call('run_command', { command })]));
  const user = startAgent(box);
  await user.send('See @notes');
  await user.conversation.close();
  expect(turns[2].told).toContain('key: ');
  const journals = fs.readdirSync(box.home, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
  expect(journals).toHaveLength(1);
  expect(JSON.stringify(turns[2].body) + fs.readFileSync(join(box.home, journals[0]), 'utf8')).not.toContain(key);
});

test.for([
  ['AGENTS.md', 'Go.', false],
  ['AGENTS.md', 'Go.', true],
  ['.holdfast/prompts/go.md', '/go', false],
])('%s that links out of the workspace is sent on %j only if agreed: %j', async ([name, text, agreed], { box }) => {
  box.write('../private', 'hunter2');
  fs.mkdirSync(box.path('.holdfast/prompts'), { recursive: true });
  fs.symlinkSync(box.path('../private'), box.path(name));
  const turns = await box.serve(() => DONE);
  const user = startAgent(box, { answer: () => ({ choice: agreed ? 'accept' : 'reject' }) });
  await user.send(text);
  expect(user.requests).toMatchObject([{ kind: 'file' }]);
  expect(JSON.stringify(turns.map(({ body }) => body)).includes('hunter2')).toBe(agreed);
});

test('an edit through a hard link asks, even in Auto mode', async ({ box }) => {
  box.write('../outside', 'one\n');
  fs.linkSync(box.path('../outside'), box.path('a'));
  await box.serve(inOrder([call('edit_file', { path: 'a', edits: [{ old_text: 'one', new_text: 'two' }] })]));
  const user = startAgent(box, AUTO);
  await user.send();
  expect([user.asked[0].cautions, box.read('../outside')]).toEqual([[expect.stringContaining('hard link')], 'one\n']);
});
