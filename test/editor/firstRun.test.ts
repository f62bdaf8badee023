import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { expect, inject, onTestFinished } from 'vitest';
import { DONE } from '../support/replies';
import { test } from './harness/journey';

const KEY = 'dummy-key-for-the-first-run';

function filesHolding(text: string, folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => readFileSync(file).includes(text));
}

test('from an empty profile to a first answer, by clicks alone', async ({ editor, box }) => {
  await box.serve(() => DONE);
  await editor.open({ settings: { 'holdfast.localServers': [{ provider: 'lmstudio', baseUrl: box.model.url }] } });
  await editor.button('Use scripted').click();
  await editor.button('Model: scripted').waitFor();
  await editor.send('Hello.');
  await editor.says('All done.');
  await editor.says(/128k assumed/);
});

test('a provider, a key and a model are picked and tested, and the key is stored nowhere in the clear', async ({
  editor,
  box,
}) => {
  const turns = await box.serve(() => DONE);
  await editor.open();
  await editor.button('Set up a model').click();
  await editor.pick('OpenAI-compatible server');
  await editor.answer('The address of the server', box.model.url);
  await editor.answer('The API key', ` ${KEY} `);
  await editor.pick('scripted');
  await editor.button('Model: scripted').waitFor();
  await editor.send('Hello.');
  await editor.says('All done.');
  expect(turns[0].headers.authorization).toBe(`Bearer ${KEY}`);
  const { home, userData } = inject('profile');
  expect([...filesHolding(KEY, home), ...filesHolding(KEY, userData)]).toEqual([]);
});

test('an Ollama with no model gets one with a click, shows the progress, and can be canceled', async ({ editor }) => {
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
});

test("the editor's own model runs a call, and the picker switches provider in the same conversation", async ({
  editor,
  box,
}) => {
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
  box.expectFile('a.txt', 'These words.');

  await editor.button('Model: scripted/one').click();
  await editor.pick('other');
  await editor.button('Model: other').waitFor();
  await editor.send('And you?');
  await editor.says('All done.');
  expect(turns[0].rawBody).toContain('Created a.txt');
});
