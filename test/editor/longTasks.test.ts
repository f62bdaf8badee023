import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { call, DONE, inOrder, together } from '../support/replies';
import { EVERY_LOOK, inspect, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const TASKS = [
  { text: 'Find where the total is worked out', status: 'done' },
  { text: 'Read how the library rounds, and compare it with ours', status: 'doing' },
  { text: 'Fix the rounding', status: 'todo' },
];

test('tasks, a subagent and a page each have their card, and outlast a reload', async ({ editor, box }) => {
  const site = createServer((_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Rounding</h1>'),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  box.write('total.js', 'exports.total = 1;\n');
  await editor.ask(
    inOrder([
      together(call('update_tasks', { tasks: TASKS }), call('explore', { question: 'Where is the total worked out?' })),
      together(call('search_files', { pattern: 'total' }), call('read_file', { path: 'totl.js' })),
      { text: 'In total.js, on line 1.' },
      call('fetch_url', { url: `http://127.0.0.1:${site.address().port}/rounding` }),
    ]),
  );
  await editor.says('Accepting lets this conversation reach');
  await editor.button('2 steps').click();
  await editor.says('Read totl.js');
  await inspectInEach(editor, 'long-task', EVERY_LOOK);
  await editor.button('Accept').dblclick();
  await editor.says('All done.');

  await editor.reload();
  await editor.view.getByRole('region', { name: 'Tasks' }).getByText('Fix the rounding').waitFor();
  await editor.button('2 steps').waitFor();
});

test('the meter shows what fills the window, and follows the model', async ({ editor, box }) => {
  box.write('CLAUDE.md', 'Be brief.');
  await editor.ask(() => DONE);
  await editor.button(/Context \d+% full.* \/ 1M/).click();
  await editor.says('Instructions in force: CLAUDE.md.');
  await inspectInEach(editor, 'meter', EVERY_LOOK);
  const small = { provider: 'openai-compatible', baseUrl: box.model.url, model: 'scripted', contextLength: 8_000 };
  editor.configure({ 'holdfast.models': [small] });
  await editor.says(/about .* \/ 8k/);
});

test('the open file and its selection go with a message, unless removed or secret', async ({ editor, box }) => {
  box.write('sum.js', 'const first = 1;\nconst second = 2;\n');
  box.write('.env', 'KEY=dummy\n');
  const turns = await editor.open({ script: ({ index }) => ({ text: `Reply ${index}.` }) });
  await (await editor.openFile('sum.js')).getByText('second').dblclick();
  await editor.button('Leave out sum.js:2-2').waitFor();
  await inspect(editor, 'open-file');
  await editor.send('Rename this.');
  await editor.says('Reply 0.');
  await editor.button('Leave out sum.js:2-2').click();
  await editor.send('Thanks.');
  await editor.says('Reply 1.');
  expect(turns.map(({ told }) => told)).toEqual([expect.stringContaining('sum.js, lines 2-2:\nsecond'), 'Thanks.']);

  await editor.page.locator('.editor-instance').getByText('first').click();
  await editor.button('Leave out sum.js').waitFor();
  await editor.openFile('.env');
  await editor.button(/^Leave out/).waitFor({ state: 'detached' });
});

test('the effort that is picked is sent, and plan mode uses the model for plans', async ({ editor, box }) => {
  const turns = await editor.open({ script: ({ index }) => ({ text: `Reply ${index}.` }) });
  const entry = { provider: 'openai-compatible', baseUrl: box.model.url, model: 'doer', planModel: 'thinker' };
  editor.configure({ 'holdfast.models': [entry] });
  await editor.button('Model: doer').waitFor();
  await editor.field('Reasoning effort').selectOption('high');
  await editor.field('Mode').selectOption('plan');
  await editor.button('Model: thinker').waitFor();
  await editor.send('Plan it.');
  await editor.says('Reply 0.');
  expect(turns[0].body).toMatchObject({ model: 'thinker', reasoning_effort: 'high' });
});
