// `npm run pictures` draws the README's screenshot in the real editor, and the icon.
import { readFileSync } from 'node:fs';
import { test } from '../editor/harness/ownBrowser';

test.override({ scale: 2 });

test('the cut-off dialog', async ({ editor }) => {
  await editor.page.setViewportSize({ width: 1080, height: 810 });
  await editor.open({
    settings: {
      'editor.minimap.enabled': false,
      'breadcrumbs.enabled': false,
      'editor.stickyScroll.enabled': false,
      'editor.fontSize': 12,
    },
  });
  await editor.setTheme('dark');
  await editor.setSidebarWidth(400);
  await editor.button('Take the tour').click();
  await editor.button('Open full draft').click();
  await editor.page.locator('.editor-instance').getByText('Constituent').first().waitFor();
  await editor.page.keyboard.press('Control+End');
  // A word is an element of its own only once its line has been coloured.
  await editor.page.locator('.editor-instance').getByText('if', { exact: true }).waitFor();
  await editor.page.mouse.move(0, 0);
  await editor.page.screenshot({ path: 'media/cut-off.png' });
});

test('the icon', async ({ editor: { page } }) => {
  const tile =
    'width:128px;height:128px;box-sizing:border-box;padding:22px;border-radius:26px;background:#12395b;color:#fff';
  await page.setContent(`<div style="${tile}">${readFileSync('media/holdfast.svg', 'utf8')}</div>`);
  await page.locator('div').screenshot({ path: 'media/icon.png', omitBackground: true });
});
