import { expect } from 'vitest';
import { cutOnce, FILE } from '../editor/harness/calculator';
import { test } from '../editor/harness/ownBrowser';
import { call, inOrder } from '../support/replies';

test('installed in a clean editor, the .vsix searches and finishes a cut-off file', async ({ editor, box }) => {
  box.write('notes.txt', 'a needle\n');
  const turns = await editor.ask(inOrder([call('search_files', { pattern: 'needle' })], cutOnce()));
  await editor.button('Continue').click();
  await editor.button('Accept').click();
  await editor.says('All done.');
  expect(turns[1].told).toContain('notes.txt');
  box.expectFile('calc.py', FILE);

  await editor.runCommand('Welcome: Open Walkthrough');
  await editor.pick('Get Started with Holdfast');
  await editor.page.getByText('See a cut-off write finished').first().waitFor();
});
