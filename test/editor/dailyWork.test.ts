import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { configureWorkspace, serverLog, stdioEntry } from '../support/mcpServer';
import { call, DONE, inOrder } from '../support/replies';
import { test } from './harness/journey';

const BUGGY = 'export function total(prices) {\n  return prices.reduce((sum, price) => sum - price);\n}\n';
const CHECK = `import assert from 'node:assert';
import { total } from './src/cart.mjs';
assert.equal(total([2, 3]), 5);
assert.equal(total([]), 0);
console.log('both checks hold');
`;

test('a whole task: search, read, edit, run the failing test, fix it, review, undo', async ({ editor, box }) => {
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...words], { cwd: box.workspace });
  box.write('src/cart.mjs', BUGGY);
  box.write('check.mjs', CHECK);
  box.write('AGENTS.md', 'Check with node check.mjs.');
  for (const words of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Start'],
  ])
    git(...words);
  const edit = (old_text, new_text) => call('edit_file', { path: 'src/cart.mjs', edits: [{ old_text, new_text }] });
  const check = call('run_command', { command: 'node check.mjs' });
  const search = call('search_files', { pattern: 'function total' });
  const steps = [
    search,
    call('read_file', { path: 'src/cart.mjs' }),
    edit('sum - price', 'sum + price'),
    check,
    edit('price);', 'price, 0);'),
    check,
  ];
  const turns = await editor.open({
    script: inOrder(steps),
    settings: { 'holdfast.allowedCommands': ['node check.mjs'] },
  });

  await editor.send('The cart total is wrong.');
  await editor.diffs.waitFor();
  await editor.button('Accept').click();
  await editor.says('Exit code 1');
  await editor.diffs.locator('.editor.modified').getByText('export').click();
  await editor.page.keyboard.press('Control+Home');
  await editor.page.keyboard.insertText('/* Reviewed. */ ');
  await editor.screenshot('review');
  await editor.button('Accept').click();
  await editor.says('All done.');

  expect(turns[0].rawBody).toContain('Check with node check.mjs.');
  expect(turns[1].told).toContain('src/cart.mjs');
  expect(turns[4].told).toContain('Reduce of empty array');
  expect(turns[5].told).toContain('+/* Reviewed. */ export');
  expect(turns[6].told).toContain('both checks hold');
  box.expectFile('src/cart.mjs', `/* Reviewed. */ ${BUGGY.replace('- price', '+ price, 0')}`);
  expect(await editor.diffs.count()).toBe(0);

  await editor.button(/1 file changed/).click();
  await editor.button('Show changes to src/cart.mjs').click();
  await editor.diffs.getByText('Reviewed').waitFor();
  await editor.screenshot('whole task');
  await editor.button('Undo changes to src/cart.mjs').click();
  await editor.says('Undid changes');
  expect(String(git('status', '--porcelain'))).toBe('');
});

test('the model is told the errors that its write brought, and a hidden sidebar calls for a decision', async ({
  editor,
  box,
}) => {
  box.write('old.json', '{"broken"}');
  box.write('new.json', '{"a": 1}');
  const broken = () =>
    editor
      .showView('Explorer')
      .then(() => call('edit_file', { path: 'new.json', edits: [{ old_text: ':', new_text: '' }] }));
  const turns = await editor.open({ script: inOrder([broken, call('get_diagnostics', {})]) });
  await editor.openFile('old.json');
  await editor.page.locator('.squiggly-error').first().waitFor();
  // The JSON server looks only at files that have a tab.
  await editor.page.keyboard.press('Control+\\');
  await editor.openFile('new.json');
  await editor.send('Write it.');
  await editor.page.locator('.notification-toast').getByRole('button', { name: 'Show' }).click();
  await editor.button('Accept').click();
  await editor.says('All done.');
  expect(turns[1].told).toMatch(/New errors in this file:\nnew.json:1 error: Colon expected$/);
  expect(turns[2].told).toContain('old.json:1 error');
});

test("a workspace's MCP server starts only after consent, and its tool goes through approval", async ({
  editor,
  box,
}) => {
  configureWorkspace(box, { local: stdioEntry(box) });
  const offered = (turn) => turn.body.tools.map((tool) => tool.function.name).find((name) => name.endsWith('add'));
  const turns = await editor.ask(
    inOrder([DONE, (turn) => call(offered(turn), { a: 20, b: 22 }), { text: 'Finished.' }]),
  );
  await editor.button('Not now').click();
  await editor.says('All done.');
  expect([offered(turns[0]), serverLog(box)]).toEqual([undefined, []]);
  await editor.send('/mcp');
  await editor.button('Allow local').click();
  await editor.button('Allow').click();
  await editor.button('Back to the conversation').click();
  await editor.says('MCP: 1 ready');
  await editor.send('Use it.');
  await editor.button('Accept').click();
  await editor.says('Finished.');
  expect(turns[2].told).toBe('42');
});
