// What waits for the user is shown wherever they are, and takes no answer before it can have been seen.
import { expect } from 'vitest';
import { latch } from '../support/latch';
import { call, inOrder, once, sampleFile, writer } from '../support/replies';
import { test } from './harness/journey';

test('an approval behind the Models page is announced there', async ({ editor, box }) => {
  const pageIsOpen = latch();
  const write = call('write_file', { path: 'a.txt', content: 'text\n' });
  await editor.ask(inOrder([() => pageIsOpen.released.then(() => write)]));
  await editor.runCommand('Holdfast: Set Up a Model');
  await editor.button('Add a model').waitFor();
  pageIsOpen.release();
  await editor.view.getByRole('alert').getByText('Approval needed').waitFor();
  await editor.screenshot('approval-behind-page');
  await editor.button('Show it').click();
  await editor.button('Accept').click();
  await editor.says('All done.');
  box.expectFile('a.txt', 'text\n');
});

test('a button that has only just appeared takes no click', async ({ editor }) => {
  await editor.ask(writer('a.py', sampleFile(3_000), { room: once(2_000) }));
  // From inside the page, since a slow machine could not press it in time from outside.
  await editor.button('Discard').evaluate((discard) => {
    const page = discard.ownerDocument;
    const pressAtOnce = new MutationObserver(() => {
      const back = [...page.querySelectorAll('button')].find(({ textContent }) => textContent === 'Bring it back');
      back?.click();
      if (back) pressAtOnce.disconnect();
    });
    pressAtOnce.observe(page.body, { childList: true, subtree: true });
  });
  await editor.button('Discard').click();
  await editor.takesAnswer('Bring it back');
  expect(await editor.button('Discard').count()).toBe(0);
});
