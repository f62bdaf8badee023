import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { call, inOrder } from '../support/replies';
import { treeOf } from '../support/tree';
import { EVERY_LOOK, inspect, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const run = (command: string) => call('run_command', { command });

test('a bug is fixed and tested in Auto mode with no approval, then undone', async ({ editor, box }) => {
  box.write('sum.js', 'exports.sum = (a, b) => a - b;\n');
  box.write('sum.test.js', "require('assert').equal(require('./sum').sum(1, 2), 3);\n");
  const before = treeOf(box.workspace);
  const fix = call('edit_file', { path: 'sum.js', edits: [{ old_text: 'a - b', new_text: 'a + b' }] });
  const turns = await editor.open({ script: inOrder([run('node --test'), fix, run('node --test > report.txt')]) });
  await editor.button('Use Auto').waitFor();
  await inspect(editor, 'auto-offer');
  await editor.button('Use Auto').dblclick();
  await editor.button('Use Auto').waitFor({ state: 'detached' });

  await editor.send('Fix the sum.');
  await editor.says('All done.');
  expect([turns[1].told, turns[3].told]).toEqual([
    expect.stringContaining('Exit code 1'),
    expect.stringContaining('Exit code 0'),
  ]);
  expect(await editor.view.getByText('Sandboxed', { exact: true }).or(editor.field('Sandboxed')).count()).toBe(2);
  await inspectInEach(editor, 'auto', EVERY_LOOK);

  await editor.button(/2 files changed/).click();
  await editor.button('Undo turn: Fix the sum.').click();
  await editor.says('Undid changes');
  expect(treeOf(box.workspace)).toEqual(before);
});

test('the first approval offers Auto, and a command that does not end goes to the background', async ({ editor }) => {
  await editor.ask(inOrder([run('true'), run('echo listening; sleep 600')]));
  await editor.button('Accept').waitFor();
  await inspect(editor, 'auto-on-card');
  await editor.button(/use Auto mode from now on/).click();
  await editor.view.locator('[data-status=calling]').getByText('listening', { exact: true }).waitFor();
  await editor.button('Move to background').click();
  await editor.says('All done.');
  await editor.button(/1 command in the background/).click();
  await inspect(editor, 'background');
  await editor.button(/^End echo listening/).click();
  await editor.says('Background commands have ended');
  expect(await editor.view.getByText('Running', { exact: true }).count()).toBe(0);
});

test('a host is asked about, and a server in the sandbox gets a link that the browser can open', async ({
  editor,
  box,
}) => {
  const outside = createServer((_, response) => response.end('from outside'));
  onTestFinished(() => void outside.close());
  await once(outside.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${outside.address().port}`;
  box.write(
    'server.js',
    "require('http').createServer((_, r) => r.end('from inside')).listen(0, () => console.log('up'));",
  );
  const serve = call('run_command', { command: 'node server.js', background: true });
  const turns = await editor.ask(inOrder([run(`curl -sS --noproxy '' ${host}`), serve]), {
    'holdfast.approve': 'auto',
  });
  await editor.says(`A command wants to reach ${host}.`);
  await inspect(editor, 'host-question');
  await editor.takesAnswer('Allow once');
  await editor.button('Allow once').click();
  await editor.says('All done.');
  expect(turns[1].told).toContain('from outside');

  const link = editor.view.getByRole('link', { name: /^localhost:\d+$/ });
  await link.waitFor();
  await inspect(editor, 'server-link');
  const [opened] = await Promise.all([editor.page.context().waitForEvent('page'), link.click()]);
  await opened.getByText('from inside').waitFor();
  await opened.close();
});
