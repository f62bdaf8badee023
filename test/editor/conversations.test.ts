import { expect } from 'vitest';
import { latch } from '../support/latch';
import { call, DONE, inOrder } from '../support/replies';
import { cutWrite } from './harness/calculator';
import { inspect, inspectInEach } from './harness/inspect';
import { test, testInNewWindow } from './harness/journey';

const badge = (editor) => editor.page.locator('.activitybar .badge[aria-label^=Holdfast]:visible');

testInNewWindow(
  'two conversations stream at once, and Stop ends only the one that is shown',
  async ({ editor, box }) => {
    const firstMayEnd = latch();
    const turns = await editor.ask(
      inOrder([
        { ...call('write_file', { path: 'first.txt', content: 'first\n' }), onSent: () => firstMayEnd.released },
        { text: 'The second is talking.', end: 'hang' },
      ]),
    );
    await editor.cards('generating').waitFor();
    await editor.composer.fill('Left in the first.');
    await editor.newConversation();
    expect(await editor.composer.inputValue()).toBe('');
    await editor.send('Talk.');
    await editor.says('The second is talking.');
    expect(turns.map(({ closedAt }) => closedAt)).toEqual([undefined, undefined]);

    await editor.runCommand('Holdfast: Stop');
    await expect.poll(() => turns[1].closedAt).toBeDefined();
    firstMayEnd.release();
    await expect.poll(() => badge(editor).allTextContents()).toEqual(['1']);
    expect(await editor.diffs.count()).toBe(0);

    const first = await editor.listed('Write the calculator.');
    await first.getByText('Needs you').click();
    await editor.diffs.waitFor();
    expect(await editor.composer.inputValue()).toBe('Left in the first.');
    await editor.button('Accept').click();
    await editor.says('All done.');
    box.expectFile('first.txt', 'first\n');
    expect(await badge(editor).count()).toBe(0);
  },
);

test('the tour and an unsent message outlive a reload, each in its own conversation', async ({ editor, box }) => {
  await editor.open();
  await editor.composer.fill('Not sent.');
  await editor.button('Take the tour').click();
  await editor.dialog.waitFor();
  await editor.reloadWindow();
  await editor.button('Continue').click();
  await editor.button('Accept').click();
  await editor.cards('done').waitFor();
  expect(box.list()).toEqual(['tides.py']);
  await (await editor.listed('Not sent.')).click();
  await expect.poll(() => editor.composer.inputValue()).toBe('Not sent.');
  expect(await editor.button('End the tour').count()).toBe(0);
});

testInNewWindow('by keyboard alone, conversations are renamed, deleted, found and reopened', async ({ editor }) => {
  const { keyboard } = editor.page;
  const titles = () => editor.rows.locator('span[title]').allTextContents();
  await editor.ask(inOrder([{ text: 'About pelicans.' }]));
  await editor.says('About pelicans.');
  await editor.send('/new');
  await editor.view.getByRole('heading', { name: 'Holdfast' }).waitFor();
  await editor.send('Second talk.');
  await editor.says('All done.');

  await editor.send('/history');
  await expect.poll(titles).toEqual(['Second talk.', 'Write the calculator.']);
  for (const key of ['ArrowDown', 'End', 'F2']) await keyboard.press(key);
  await keyboard.type('Birds\n');
  await expect.poll(titles).toEqual(['Second talk.', 'Birds']);
  for (const key of ['ArrowUp', 'Delete']) await keyboard.press(key);
  await editor.page.getByRole('dialog').getByText('Delete this conversation?').waitFor();
  await keyboard.press('Enter');
  await expect.poll(titles).toEqual(['Birds']);

  await editor.view.locator('input[type=search]:focus').waitFor();
  await keyboard.type('pelicans');
  await editor.rows.getByText(/….*pelicans/).waitFor();
  await keyboard.press('Enter');
  await editor.view.locator('.reply').getByText('About pelicans.').waitFor();
  await editor.view.locator('textarea:focus').waitFor();
  await editor.runCommand('Holdfast: Export Conversation');
  await editor.page
    .locator('.editor-instance')
    .getByText(/#.Birds/)
    .waitFor();
});

testInNewWindow('the list shows every state, and is accessible in light and dark', async ({ editor }) => {
  const talks = [
    ['Why is the total wrong when the cart holds two of one thing?', DONE, 'All done.'],
    ['Write the drag tables', cutWrite(), 'Nothing has been written.'],
    ['Run the tests', call('run_command', { command: 'npm test' }), 'Accept'],
    ['Explain <b>the</b> parser', { text: 'It begins', end: 'hang' }, 'It begins'],
  ];
  await editor.open({ script: inOrder(talks.map(([, reply]) => reply)) });
  for (const [index, [title, , shown]] of talks.entries()) {
    if (index > 0) await editor.newConversation();
    await editor.send(title);
    await editor.says(shown);
  }
  await editor.listed('Run the tests');
  expect(await editor.rows.locator('.state').allTextContents()).toEqual(['Running', 'Needs you', 'Draft waiting']);
  expect(await badge(editor).allTextContents()).toEqual(['2']);
  await editor.page.keyboard.press('ArrowDown');
  await inspectInEach(editor, 'list', [
    ['light', 600],
    ['light', 260],
    ['dark', 600],
    ['dark', 260],
  ]);
  await editor.rows.last().hover();
  await editor.button(/^Rename Why/).click();
  await inspect(editor, 'list-renaming');
});
