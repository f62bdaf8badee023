import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { serveForKeys } from '../support/keyedServer';
import { DONE } from '../support/replies';
import { EVERY_LOOK, inspectInEach } from './harness/inspect';
import { test, testInNewWindow } from './harness/journey';
import { ownProfile } from './harness/window';

const KEY = 'dummy-key-for-the-first-run';

function filesHolding(text: string, folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => readFileSync(file).includes(text));
}

testInNewWindow('from an empty profile to a first answer, by clicks alone', async ({ editor, box }) => {
  await box.serve(() => DONE);
  await editor.open({ settings: { 'holdfast.localServers': [{ provider: 'lmstudio', baseUrl: box.model.url }] } });
  await editor.button('Use scripted').click();
  await editor.button('Model: scripted').waitFor();
  await editor.send('Hello.');
  await editor.says('All done.');
  await editor.says(/128k assumed/);
});

test('a model is set up on the page, past a wrong key, and the key is stored nowhere in the clear', async ({
  editor,
}) => {
  const server = await serveForKeys({ team: KEY });
  await editor.open();
  await editor.button('Set up a model').click();
  await editor.field('Address').fill(server.url('team'));
  await editor.says('No key is stored for this address.');
  await editor.field('API key').fill('dummy-wrong-key');
  expect(await editor.field('API key').getAttribute('type')).toBe('password');
  await editor.button("List the server's models").click();
  await editor.says('The server refused the API key');
  await inspectInEach(editor, 'form-refused', EVERY_LOOK);

  await editor.field('API key').fill(` ${KEY} `);
  await editor.button("List the server's models").click();
  await editor.field("The server's models").selectOption('silent');
  await editor.button('Test').click();
  await expect.poll(() => server.open.size).toBe(1);
  await editor.button('Cancel the test').click();
  await expect.poll(() => server.open.size).toBe(0);
  await editor.field("The server's models").selectOption('coder');
  await editor.button('Test').click();
  await editor.says('The model answered.');
  await inspectInEach(editor, 'form-tested', EVERY_LOOK.toReversed());
  await editor.button('Save').click();
  await editor.button('Model: coder').waitFor();
  await editor.send('Hello.');
  await editor.says('Hello from team.');
  const { home, userData } = ownProfile();
  expect([...filesHolding(KEY, home), ...filesHolding(KEY, userData)]).toEqual([]);
});

testInNewWindow(
  'a found server gets its key after a first message, and the list edits and removes models',
  async ({ editor }) => {
    const server = await serveForKeys({ team: KEY });
    const found = [{ provider: 'lmstudio', baseUrl: server.url('team') }, 'ollama'];
    await editor.open({ settings: { 'holdfast.localServers': found } });
    await editor.says('LM Studio is running, and wants an API key');
    await editor.says('Entry 2 of holdfast.localServers');
    await inspectInEach(editor, 'found', EVERY_LOOK);
    await editor.send('Hello.');
    await editor.button('Retry').waitFor();
    await inspectInEach(editor, 'found-late', EVERY_LOOK.toReversed());
    await editor.button('Enter its key').click();
    await editor.view.locator('input[type=password]:focus').fill(KEY);
    await editor.field('Model').fill('coder');
    await editor.field('Model').press('Enter');
    await editor.button('Retry').click();
    await editor.says('Hello from team.');

    const coder = { ...found[0], model: 'coder' };
    editor.configure({
      'holdfast.models': [coder, { ...coder, contextLength: 65_536, headers: { 'X-Team': 'blue' } }],
    });
    await editor.runCommand('Holdfast: Set Up a Model');
    await editor.button('Use coder (2)').click();
    await editor.button('Use coder').waitFor();
    await inspectInEach(editor, 'models', EVERY_LOOK);
    await editor.button('Edit coder (2)').click();
    await editor.says('A key is stored for this address.');
    await inspectInEach(editor, 'form-edit', EVERY_LOOK.toReversed());
    await editor.button('Remove the key…').click();
    await editor.confirm('Remove');
    await editor.says('No key is stored for this address.');
    await editor.button('Discard changes').click();
    await editor.button('Remove coder (2)').click();
    await editor.confirm('Remove');
    await editor.button('Edit coder (2)').waitFor({ state: 'hidden' });
    await editor.button('Add a model').press('Escape');
    await editor.view.locator('textarea:focus').waitFor();
  },
);

test('the form stands up to double clicks, a key in the wrong box, and a reload during a test', async ({ editor }) => {
  const server = await serveForKeys({ team: KEY });
  async function fillIn(model: string) {
    await editor.button('Set up a model').dblclick();
    await editor.field('Address').fill(server.url('team'));
    await editor.field('API key').fill(KEY);
    await editor.field('Model').fill(model);
  }
  await editor.open();
  await fillIn(KEY);
  await editor.field('Model').press('Enter');
  await editor.says("The model's name seems to hold an API key");
  await editor.screenshot('key-in-wrong-box');
  expect(server.requests).toEqual([]);

  await editor.field('Model').fill('silent');
  await editor.button('Test').dblclick();
  await expect.poll(() => server.open.size).toBe(1);
  await editor.reload();
  await expect.poll(() => server.open.size).toBe(0);

  await fillIn('coder');
  await editor.button('Save').dblclick();
  await editor.button('Model: coder').waitFor();
  await editor.runCommand('Holdfast: Set Up a Model');
  await editor.says('A key is stored');
  expect(await editor.button(/^Edit coder/).count()).toBe(1);
  expect(filesHolding(KEY, ownProfile().userData)).toEqual([]);
});

testInNewWindow(
  'an Ollama with no model gets one with a click, shows the progress, and can be canceled',
  async ({ editor }) => {
    let download: ServerResponse;
    const ollama = createServer((request, response) => {
      if (request.url !== '/api/pull') return response.end('{"models":[]}');
      download = response;
      response.write('{"status":"pulling abc","digest":"abc","total":100,"completed":40}\n');
    });
    await once(ollama.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => ollama.close().closeAllConnections());
    const baseUrl = `http://127.0.0.1:${ollama.address().port}`;
    await editor.open({ settings: { 'holdfast.localServers': [{ provider: 'ollama', baseUrl }] } });
    await editor.button(/^Download /).click();
    await editor.view.locator('progress[value="0.4"]').waitFor();
    await editor.screenshot('downloading');
    await Promise.all([once(download, 'close'), editor.button('Cancel').click()]);

    await editor.button(/^Download /).click();
    await editor.view.locator('progress[value="0.4"]').waitFor();
    download.end('{"status":"success"}\n');
    await editor.button(/^Model: qwen/).waitFor();
  },
);

testInNewWindow(
  "the editor's own model runs a call, and the picker switches provider in the same conversation",
  async ({ editor, box }) => {
    box.write('editor-model', '');
    const turns = await box.serve(() => DONE);
    const models = [
      { provider: 'vscode', model: 'scripted/one' },
      { provider: 'openai-compatible', baseUrl: box.model.url, model: 'other' },
    ];
    await editor.open({
      settings: { 'holdfast.models': models, 'holdfast.approve': 'edits', 'chat.disableAIFeatures': false },
    });
    await editor.send('These words.');
    await editor.says('I was told: Created a.txt');
    await editor.says(/output limit/);
    box.expectFile('a.txt', 'These words.\n\n<project>\nTop level: editor-model\n</project>');

    await editor.button('Model: scripted/one').click();
    await editor.pick('other');
    await editor.button('Model: other').waitFor();
    await editor.send('And you?');
    await editor.says('All done.');
    expect(turns[0].rawBody).toContain('Created a.txt');
  },
);
