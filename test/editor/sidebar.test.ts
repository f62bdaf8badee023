import { expect } from 'vitest';
import { inOrder } from '../support/replies';
import { cutOnce } from './harness/calculator';
import { test } from './harness/journey';

test('HTML and remote images in model text stay inert', async ({ editor, box }) => {
  const markup = (image) =>
    [
      `![chart](${image})`,
      `<img src="${image}" onerror="document.body.dataset.ran = 'yes'">`,
      `<script>document.body.dataset.ran = 'yes'</script>`,
      '<button>Accept</button>',
      "[click](javascript:document.body.dataset.ran='yes') [run](command:workbench.action.reloadWindow)",
      '**The end.**',
    ].join('\n\n');
  const requested = [];
  editor.page.on('request', (request) => requested.push(request.url()));
  // On the test's own server, so that even a leak goes nowhere else.
  await editor.ask(inOrder([() => ({ text: markup(`${box.model.url}/leak.png`) })]));
  await editor.view.locator('strong', { hasText: 'The end.' }).waitFor();
  const live = 'img, body[data-ran], a[href^="javascript:"], a[href^="command:"]';
  expect(await editor.view.locator(live).or(editor.button('Accept')).count()).toBe(0);
  expect(requested.filter((url) => url.includes('leak.png'))).toEqual([]);
});

test('with no model set up, the tour runs a real cut-off write', async ({ editor, box }) => {
  await editor.open();
  await editor.button('Take the tour').click();
  await editor.dialog.waitFor();
  await editor.says(/scripted/i);
  expect(box.list()).toEqual([]);
  await editor.button('Continue').click();
  await editor.button('Accept').click();
  await editor.cards('done').waitFor();
  expect(box.list()).toHaveLength(1);
  expect(await editor.dialog.count()).toBe(0);
});

test('the dialog fits a narrow sidebar and follows the theme', async ({ editor }) => {
  await editor.ask(cutOnce());
  await editor.dialog.waitFor();
  await editor.setSidebarWidth(220);
  for (const name of ['Continue', 'Discard', 'Keep']) {
    const overhang = () => editor.button(name).evaluate((button) => button.getBoundingClientRect().right - innerWidth);
    await expect.poll(overhang).toBeLessThanOrEqual(0);
  }
  const colours = new Set();
  for (const theme of ['dark', 'highContrast', 'light']) {
    await editor.setTheme(theme);
    colours.add(await editor.dialog.evaluate((dialog) => getComputedStyle(dialog).color));
  }
  expect(colours.size).toBe(3);
});
