import { expect } from 'vitest';
import { inOrder } from '../support/replies';
import { expectUnsent, give, NARROW, userMessage } from './harness/composer';
import { test } from './harness/journey';

test('commands and paths are completed by mouse and keyboard', async ({ editor, box }) => {
  box.write('src/drag.py', 'DRAG = 0.47\n');
  box.write('src/lift.py', 'LIFT = 1.2\n');
  await editor.open({ script: inOrder([]) });
  await editor.setSidebarWidth(NARROW);
  const suggestions = editor.view.getByRole('listbox').getByRole('option');
  const highlighted = editor.view.getByRole('listbox').getByRole('option', { selected: true });

  await editor.composer.pressSequentially('/comp');
  await suggestions.filter({ hasText: 'compact' }).waitFor();
  await editor.composer.press('Escape');
  await expect.poll(() => suggestions.count()).toBe(0);

  await editor.composer.clear();
  await editor.composer.pressSequentially('Explain @sr');
  await suggestions.and(editor.view.getByTitle('@src/', { exact: true })).click();
  await expectUnsent(editor, 'Explain @src/');
  await suggestions.filter({ hasText: 'lift.py' }).waitFor();
  await editor.screenshot('composer-completion');
  await expect
    .poll(async () => {
      await editor.composer.press('ArrowDown');
      return highlighted.textContent();
    })
    .toContain('lift.py');
  await editor.composer.press('Enter');
  await expectUnsent(editor, 'Explain @src/lift.py ');
});

test('an image is refused by name, scaled down or removed', async ({ editor }) => {
  await editor.open({ script: inOrder([]) });
  await give(editor, 'drop', { name: 'plan.pdf', type: 'application/pdf' });
  await editor.says(/plan.pdf was not added. Only PNG/);
  await give(editor, 'paste', { name: 'empty.png', drawn: false, bytes: 10 });
  await editor.says(/empty.png was not added. It is damaged/);
  await give(editor, 'paste', { name: 'heavy.png', bytes: 6_000_000 });
  await editor.says('heavy.png was not added. It is larger than 5 MB.');
  const thumbnails = editor.view.locator('.composer img');
  await give(editor, 'drop', { name: 'small.png' });
  await thumbnails.waitFor();
  await give(editor, 'paste', { name: 'wide.png', width: 4000 });
  await thumbnails.nth(1).waitFor();
  await editor.button('Remove image 1').click();
  await expect.poll(() => thumbnails.evaluateAll((all) => all.map((image) => image.naturalWidth))).toEqual([2000]);
});

test('a mention, an image and a selection survive a reload and reach the model', async ({ editor, box }) => {
  box.write('src/lift.py', 'LIFT = 1.2\n');
  box.write('notes.txt', 'Mind the wind.\n');
  const turns = await editor.open({ script: inOrder([]) });
  const thumbnails = editor.view.locator('.composer img');
  await editor.composer.fill('Explain @src/lift.py ');
  await give(editor, 'paste', { name: 'small.png' });
  await thumbnails.waitFor();
  await (await editor.openFile('notes.txt')).click();
  await editor.page.keyboard.press('ControlOrMeta+A');
  await editor.runCommand('Add Selection to Holdfast');
  const chip = editor.button(/^Remove .*notes\.txt/);
  await chip.waitFor();
  await editor.composer.and(editor.view.locator(':focus')).waitFor();
  await editor.screenshot('composer-attached');

  await editor.showView('Explorer');
  await editor.showSidebar();
  await expectUnsent(editor, 'Explain @src/lift.py ');
  await editor.reloadWindow();
  await expectUnsent(editor, 'Explain @src/lift.py ');
  await chip.waitFor();
  await editor.composer.press('End');
  await editor.composer.press('Enter');
  await editor.says('All done.');
  for (const part of ['LIFT = 1.2', 'Mind the wind.', 'data:image/png;base64,']) {
    expect(turns[0].rawBody).toContain(part);
  }
  const sent = userMessage(editor, 'Explain');
  expect([await sent.locator('img').count(), await sent.locator('.chip').count()]).toEqual([1, 2]);
  expect([await thumbnails.count(), await chip.count()]).toEqual([0, 0]);

  // The mention is read again from the text, so only the selection returns as a chip.
  await editor.button('Rewind').click();
  await editor.button('Conversation only').click();
  await chip.waitFor();
  expect([await thumbnails.count(), await editor.view.locator('.composer .chip').count()]).toEqual([1, 1]);
  await chip.click();
  await chip.waitFor({ state: 'detached' });
});
