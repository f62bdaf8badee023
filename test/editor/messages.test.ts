import { expect } from 'vitest';
import { call, inOrder } from '../support/replies';
import { cutWrite } from './harness/calculator';
import { expectNoOverhang, expectUnsent, give, NARROW, userMessage } from './harness/composer';
import { EVERY_LOOK, inspect, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const write = call('write_file', { path: 'a.txt', content: 'hello\n' });

test('a queued message can be edited or removed, and is delivered at the next step', async ({ editor }) => {
  const turns = await editor.ask(inOrder([write, { text: 'First answer.' }]));
  await editor.setSidebarWidth(NARROW);
  await editor.button('Review').waitFor();

  const queued = editor.view.getByRole('region', { name: 'Queued' }).getByRole('listitem');
  await editor.composer.fill('Never mind this.');
  await editor.composer.press('Enter');
  await editor.composer.fill('Use metres.');
  await editor.button('Queue').click();
  await queued.nth(1).getByRole('button', { name: 'Edit' }).click();
  await expectUnsent(editor, 'Use metres.');
  await editor.button('Stop').waitFor();
  await expectNoOverhang(editor);
  await editor.screenshot('composer-queue');
  await expect.poll(() => queued.count()).toBe(1);
  await editor.button('Remove').click();
  await expect.poll(() => queued.count()).toBe(0);
  await editor.composer.fill('Use feet.');
  await editor.composer.press('Enter');
  await queued.waitFor();
  await editor.button('Accept').click();
  await editor.says('First answer.');
  expect(turns[1].told).toContain('Use feet.');
  expect(turns[1].rawBody).not.toMatch(/Never mind|metres/);
});

test('a message that was sent can be copied, retried, resent and rewound', async ({ editor, box }) => {
  const answers = ['Written.', 'First answer.', 'Second answer.', 'Third answer.'].map((text) => ({ text }));
  const turns = await editor.ask(inOrder([write, ...answers]), { 'holdfast.approve': 'edits' });
  await editor.says('Written.');
  await editor.send('Use feet.');
  await editor.says('First answer.');
  await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  const clipboard = () => editor.page.evaluate(() => navigator.clipboard.readText());
  await editor.button('Copy reply').last().click();
  await expect.poll(clipboard).toBe('First answer.');
  await userMessage(editor, 'Use feet.').getByRole('button', { name: 'Copy' }).click();
  await expect.poll(clipboard).toBe('Use feet.');

  await editor.button('Retry this turn').click();
  await editor.says('Second answer.');
  expect(turns[3].messages).toEqual(turns[2].messages);

  await editor.setTheme('dark');
  await userMessage(editor, 'Use feet.').getByRole('button', { name: 'Edit and resend' }).click();
  await editor.view.getByRole('textbox', { name: 'Text to resend' }).fill('Use yards.');
  await editor.screenshot('composer-resend');
  await editor.button('Resend').click();
  await editor.says('Third answer.');
  expect(turns[4].told).toContain('Use yards.');
  expect(turns[4].rawBody).not.toMatch(/Use feet|Second answer/);

  box.expectFile('a.txt', 'hello\n');
  await userMessage(editor, 'calculator').getByRole('button', { name: 'Rewind' }).click();
  await editor.screenshot('composer-rewind');
  await editor.button('Files too').click();
  await expectUnsent(editor, 'Write the calculator.');
  await expect.poll(box.list).toEqual([]);
  await expect.poll(() => editor.view.locator('.user-message').count()).toBe(0);
});

const RICH_REPLY = `${`1. **Step.** ${'It goes on and on. '.repeat(15)}\n`.repeat(44)}1. **Last step.**

See [the drag](src/drag.py#L2)[^1] and [the guide][guide].

| Name | Values |
| ---- | ------ |
| drag | 0.47<br>0.5 |

[^1]: Measured on a sphere.

[guide]: https://example.com/guide`;

test('a long reply keeps its shape, and its link opens the file', async ({ editor, box }) => {
  box.write('src/drag.py', 'MASS = 1\nDRAG = 0.47\n');
  await editor.ask(inOrder([{ text: RICH_REPLY }]));
  await editor.says('Measured on a sphere.');
  expect(await editor.view.locator('.markdown li').count()).toBe(45);
  await editor.button('the drag').click();
  await editor.page.locator('.statusbar').getByText('Ln 2, Col 1').waitFor();
  await editor.view.locator('.footnote').scrollIntoViewIfNeeded();
  await inspectInEach(editor, 'long-reply', EVERY_LOOK);
});

test('a mistyped path is named, and a resend says what it drops', async ({ editor, box }) => {
  box.write('src/drag.py', 'MASS = 1\nDRAG = 0.47\n');
  const turns = await editor.open({ script: inOrder([cutWrite()]) });
  await give(editor, 'paste', { name: 'small.png' });
  await editor.view.locator('.composer img').waitFor();
  await editor.send('Use @src/drag.py:2 and @src/darg.py now.');
  await editor.says('Did you mean @src/drag.py?');
  await editor.dialog.waitFor();
  const message = userMessage(editor, 'Use @src');
  for (const theme of ['light', 'dark']) {
    await editor.setTheme(theme);
    for (const width of [NARROW, 600]) {
      await editor.setSidebarWidth(width);
      await inspect(editor, `mentions-${theme}-${width}`);
      await message.getByRole('button', { name: 'Edit and resend' }).press('Enter');
      await editor.says('This drops the waiting draft of');
      await editor.button('Cancel').scrollIntoViewIfNeeded();
      await inspect(editor, `resend-${theme}-${width}`);
      await editor.button('Cancel').click();
    }
  }

  await message.getByRole('button', { name: 'Edit and resend' }).press('Enter');
  await editor.button('Remove image 1').click();
  expect(await editor.view.locator('.inline-editor .attached').count()).toBe(0);
  await editor.button('Resend').click();
  await editor.says('All done.');
  expect(turns.map(({ rawBody }) => rawBody.includes('data:image/png'))).toEqual([true, false]);
});
