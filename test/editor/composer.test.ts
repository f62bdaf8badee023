import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished } from 'vitest';
import { call, inOrder } from '../support/replies';
import { cutWrite } from './harness/calculator';
import { EVERY_LOOK, inspect, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const NARROW = 260;

/** Hands the composer a file as the browser would: a drawn PNG of `width`, or `bytes` of zeros. */
function give(editor, how, file) {
  return editor.composer.evaluate(
    async (box, { how, name, type = 'image/png', width = 40, bytes = 0, drawn = true }) => {
      const canvas = new OffscreenCanvas(width, width / 2);
      Object.assign(canvas.getContext('2d'), { fillStyle: 'teal' }).fillRect(0, 0, width, width);
      const parts = [drawn ? await canvas.convertToBlob() : '', new Uint8Array(bytes)];
      const data = new DataTransfer();
      data.items.add(new File(parts, name, { type }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      box.dispatchEvent(how === 'paste' ? new ClipboardEvent(how, init) : new DragEvent(how, init));
    },
    { how, ...file },
  );
}

async function expectNoOverhang(editor) {
  const overhanging = (controls) =>
    controls.filter((control) => control.getBoundingClientRect().right > innerWidth).map(({ outerHTML }) => outerHTML);
  expect(await editor.view.locator('button, select').evaluateAll(overhanging)).toEqual([]);
}

const userMessage = (editor, text) => editor.view.locator('.user-message', { hasText: text });
const expectUnsent = (editor, text) => expect.poll(() => editor.composer.inputValue()).toBe(text);

test('mentions, images and a selection survive a reload and reach the model', async ({ editor, box }) => {
  box.write('src/drag.py', 'DRAG = 0.47\n');
  box.write('src/lift.py', 'LIFT = 1.2\n');
  box.write('notes.txt', 'Mind the wind.\n');
  const turns = await editor.open({ script: inOrder([]) });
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
  // Unlike the browser's own reload, the command lets the editor store the view's state first.
  await Promise.all([editor.page.waitForEvent('load'), editor.runCommand('Developer: Reload Window')]);
  await editor.showSidebar();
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

test('a message can be queued, copied, retried, resent and rewound', async ({ editor, box }) => {
  const write = call('write_file', { path: 'a.txt', content: 'hello\n' });
  const answers = ['First answer.', 'Second answer.', 'Third answer.'].map((text) => ({ text }));
  const turns = await editor.ask(inOrder([write, ...answers]));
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

  await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  const clipboard = () => editor.page.evaluate(() => navigator.clipboard.readText());
  await editor.button('Copy reply').click();
  await expect.poll(clipboard).toBe('First answer.');
  await userMessage(editor, 'Use feet.').getByRole('button', { name: 'Copy' }).click();
  await expect.poll(clipboard).toBe('Use feet.');

  await editor.button('Retry this turn').click();
  await editor.says('Second answer.');
  expect(turns[2].messages).toEqual(turns[1].messages);

  await editor.setTheme('dark');
  await userMessage(editor, 'Use feet.').getByRole('button', { name: 'Edit and resend' }).click();
  await editor.view.getByRole('textbox', { name: 'Text to resend' }).fill('Use yards.');
  await editor.screenshot('composer-resend');
  await editor.button('Resend').click();
  await editor.says('Third answer.');
  expect(turns[3].told).toContain('Use yards.');
  expect(turns[3].rawBody).not.toMatch(/Use feet|Second answer/);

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

test('a long reply keeps its shape, a mistyped path is named, and a resend says what it drops', {
  timeout: 170_000,
}, async ({ editor, box }) => {
  box.write('src/drag.py', 'MASS = 1\nDRAG = 0.47\n');
  const turns = await editor.open({ script: inOrder([{ text: RICH_REPLY }, cutWrite()]) });
  await editor.send('Explain it.');
  await editor.says('Measured on a sphere.');
  expect(await editor.view.locator('.markdown li').count()).toBe(45);
  await editor.button('the drag').click();
  await editor.page.locator('.statusbar').getByText('Ln 2, Col 1').waitFor();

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
      await editor.view.locator('.footnote').evaluate((note) => note.scrollIntoView({ block: 'center' }));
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
  expect(turns.slice(1).map(({ rawBody }) => rawBody.includes('data:image/png'))).toEqual([true, false]);
});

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

const NOTES_SERVER = `
const { McpServer } = await import(${JSON.stringify(import.meta.resolve('@modelcontextprotocol/sdk/server/mcp.js'))});
const { StdioServerTransport } = await import(${JSON.stringify(import.meta.resolve('@modelcontextprotocol/sdk/server/stdio.js'))});
const { z } = await import(${JSON.stringify(import.meta.resolve('zod'))});
const server = new McpServer({ name: 'notes', version: '1' });
server.registerTool('add_note', { inputSchema: { body: z.string(), tags: z.array(z.string()) } }, ({ body }) => ({
  content: [{ type: 'text', text: 'Saved: ' + body }],
}));
await server.connect(new StdioServerTransport());
`;

test('MCP servers show their state, and their calls show readable arguments', async ({ editor, box }) => {
  const { home } = inject('profile');
  const notes = { command: process.execPath, args: [box.path('notes.mjs')] };
  box.write('notes.mjs', NOTES_SERVER);
  box.write('.mcp.json', JSON.stringify({ mcpServers: { local: notes } }));
  mkdirSync(home, { recursive: true });
  const broken = { command: box.path('no-such-program') };
  writeFileSync(join(home, 'mcp.json'), JSON.stringify({ mcpServers: { notes, broken } }));
  onTestFinished(() => rmSync(join(home, 'mcp.json')));

  const body = 'Check the "drag".\nThen the lift.';
  const turns = await editor.open({ script: inOrder([call('mcp__notes__add_note', { body, tags: ['physics'] })]) });
  await editor.setSidebarWidth(NARROW);
  await editor.setTheme('dark');
  const line = editor.button('MCP: 1 failed, 1 awaiting consent, 1 ready');
  await line.waitFor();
  await editor.send('Take a note.');
  await editor.button('Accept').waitFor();
  expect(await editor.cards('generated').getByRole('definition').first().textContent()).toBe(body);
  await editor.says('notes · add note');
  await expectNoOverhang(editor);
  await editor.screenshot('composer-mcp');
  await editor.button('Accept').click();
  await editor.says('All done.');
  expect(turns[1].told).toContain('Saved: Check');
  await line.click();
  await editor.button('Restart broken').waitFor();
  await inspectInEach(editor, 'mcp-page', EVERY_LOOK);
  await editor.button('Allow local').click();
  await editor.confirm('Allow');
  await editor.button('Restart local').waitFor();
});
