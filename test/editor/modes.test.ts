import { expect } from 'vitest';
import { call, inOrder } from '../support/replies';
import { expectNoOverhang, NARROW } from './harness/composer';
import { test } from './harness/journey';

test('the mode, a reason and "Always allow" decide what runs', async ({ editor, box }) => {
  box.write('src/drag.py', 'DRAG = 0.47\n');
  const write = call('write_file', { path: 'a.txt', content: 'hello\n' });
  const turns = await editor.open({
    script: inOrder([
      call('list_files', { path: 'src', glob: '*.py' }),
      call('search_files', { pattern: 'DRAG' }),
      call('get_diagnostics', { path: 'src/drag.py' }),
      write,
      { text: 'That is the plan.' },
      write,
      call('command_output', { id: '7' }),
      call('run_command', { command: 'mkdir wrong' }),
      call('run_command', { command: 'git init one' }),
      call('run_command', { command: 'git init two' }),
    ]),
  });
  await editor.setSidebarWidth(NARROW);
  const mode = editor.view.getByRole('combobox', { name: 'Mode' });
  const pickMode = async (label) => {
    await mode.selectOption({ label });
    await expect.poll(() => mode.inputValue()).toBe(label.toLowerCase());
  };

  await pickMode('Plan');
  await editor.send('Plan it.');
  await editor.says('That is the plan.');
  expect(await editor.cards('done').locator('.card-header').allTextContents()).toEqual([
    expect.stringMatching(/List.*\*\.py.*src/),
    expect.stringMatching(/Search.*DRAG/),
    expect.stringMatching(/Problems in.*drag\.py/),
  ]);
  expect(box.list()).not.toContain('a.txt');

  await pickMode('Edits');
  await editor.send('Do it.');
  await editor.button('Reject with a reason…').click();
  box.expectFile('a.txt', 'hello\n');
  await editor.says('Output of command');
  await editor.page.keyboard.type('Make a repository.');
  await editor.screenshot('composer-reason');
  await editor.page.keyboard.press('Enter');
  const always = editor.button('Always allow “git init”');
  await always.waitFor();
  expect(turns.at(-1).told).toContain('Make a repository.');
  await expectNoOverhang(editor);
  const unseen = (view) => view.scrollHeight - view.scrollTop - view.clientHeight;
  await expect.poll(() => editor.view.locator('.transcript').evaluate(unseen)).toBeLessThan(2);
  await editor.screenshot('composer-always');
  await always.click();
  await editor.says('All done.');
  expect(box.list().filter((name) => /^\w+$/.test(name))).toEqual(['one', 'src', 'two']);
});
