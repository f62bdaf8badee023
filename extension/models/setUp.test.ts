// The set-up page from the sidebar's store to a real server, through the extension and the agent.
import { expect, vi } from 'vitest';
import { askSetUp, cancelTask, changeFields, openPage, startTask } from '../../gui/store/thunks';
import { editor } from '../../test/support/fakeVscode';
import { test } from '../../test/support/fakeWindow';
import { serveForKeys } from '../../test/support/keyedServer';
import { DONE } from '../../test/support/replies';

const KEYS = { red: 'dummy-key-of-red', blue: 'dummy-key-of-blue' };
const PATIENCE = { timeout: 20_000 };
const withModels = (models, rest = {}) => ({ settings: { 'holdfast.models': models }, ...rest });
const lookingAt = (places) => ({ settings: { 'holdfast.models': [], 'holdfast.localServers': places } });
const entryFor = (server, endpoint) => ({
  provider: 'openai-compatible',
  baseUrl: server.url(endpoint),
  model: 'coder',
});
const savedModels = () => editor.userSettings['holdfast.models'];
const page = ({ store }) => store.getState().setUp;

function fillIn({ store }, fields, request = { page: 'newModel' }) {
  store.dispatch(openPage(request));
  store.dispatch(changeFields(fields));
}

/** Gives what the form then reports, which after a save is nothing. */
async function press(window, kind, key = '') {
  window.store.dispatch(startTask(kind, key));
  await vi.waitUntil(() => !page(window).form?.task, PATIENCE);
  return page(window).form?.report?.text;
}

async function listed(window) {
  const before = page(window).models;
  window.store.dispatch(askSetUp({ type: 'overview' }));
  await vi.waitUntil(() => page(window).models !== before, PATIENCE);
  return page(window).models;
}

/** Picks the entry at `index`, sends a message, and gives the answer or the error. */
async function answerOf(window, index) {
  window.store.dispatch(askSetUp({ type: 'pick', id: (await listed(window))[index].id }));
  const before = window.session().history.length;
  window.send();
  await vi.waitUntil(() => !window.session().running && window.session().history.length > before + 1, PATIENCE);
  const last = window.session().history.at(-1);
  return last.forUser ?? last.text;
}

async function found(window) {
  await vi.waitUntil(() => !window.host().discovered.searching, PATIENCE);
  return window.host().discovered;
}

test('two endpoints on one host keep their own keys, which reach no setting, log or sidebar', async ({
  openWindow,
}) => {
  const server = await serveForKeys(KEYS);
  const window = await openWindow(withModels([]));
  for (const [endpoint, key] of Object.entries(KEYS)) {
    fillIn(window, entryFor(server, endpoint));
    expect(await press(window, 'save', key)).toBeUndefined();
  }
  expect([await answerOf(window, 0), await answerOf(window, 1)]).toEqual(['Hello from red.', 'Hello from blue.']);
  expect(
    server.requests.filter(
      ({ endpoint, authorization }) => endpoint in KEYS && authorization !== `Bearer ${KEYS[endpoint]}`,
    ),
  ).toEqual([]);
  expect(editor.questions).toEqual([]);
  const visible = [editor.userSettings, editor.logged, window.posted, window.store.getState(), [...window.stored]];
  expect(JSON.stringify(visible)).not.toContain('dummy-key');
});

test('a key stored by version 0.1 keeps working, and does not go to an endpoint added later', async ({
  openWindow,
}) => {
  const server = await serveForKeys(KEYS);
  const secrets = new Map([[`key openai-compatible ${server.origin}`, KEYS.red]]);
  const window = await openWindow(withModels([{ baseUrl: `${server.url('red')}/`, model: 'coder' }], { secrets }));
  expect(await answerOf(window, 0)).toBe('Hello from red.');

  fillIn(window, entryFor(server, 'blue'));
  expect(await press(window, 'test')).toMatch(/none was sent/);
  window.store.dispatch(changeFields({ baseUrl: `${server.url('red')}/chat/completions` }));
  expect(await press(window, 'test')).toBe('The model answered.');
});

test("a key that version 0.1 stored for a provider's usual address is still found", async ({ openWindow }) => {
  const secrets = new Map([['key anthropic ', KEYS.red]]);
  // The list only looks at what is stored, and asks no server.
  const models = ['anthropic', 'openai'].map((provider) => ({ provider, model: 'm' }));
  const window = await openWindow(withModels(models, { secrets }));
  expect((await listed(window)).map(({ hasKey }) => hasKey)).toEqual([true, false]);
  expect([...secrets.values()]).toEqual([KEYS.red]);
});

test('a stored key is replaced or removed only once the user confirms', async ({ openWindow }) => {
  const server = await serveForKeys(KEYS);
  const secrets = new Map([[`key openai-compatible ${server.origin}`, 'dummy-old-key']]);
  const window = await openWindow(withModels([entryFor(server, 'red')], { secrets }));
  expect(await answerOf(window, 0)).toMatch(/^The server refused the API key/);
  await window.run('setApiKey');
  expect(await press(window, 'save', KEYS.red)).toMatch(/stored key stays/);
  expect([...secrets.values()]).toEqual(['dummy-old-key']);
  editor.answer = 'Replace';
  await press(window, 'save', KEYS.red);
  expect(await answerOf(window, 0)).toBe('Hello from red.');

  await window.run('setApiKey');
  for (const [answer, storedKey] of [
    [undefined, 'stored'],
    ['Remove', 'none'],
  ]) {
    editor.answer = answer;
    window.store.dispatch(askSetUp({ type: 'removeKey', server: page(window).form.fields }));
    await expect.poll(() => page(window).form.storedKey).toBe(storedKey);
  }
  expect(await answerOf(window, 0)).toMatch(/none was sent/);
});

test('a wrong key is named in plain words, and a key in another box is neither sent nor saved', async ({
  openWindow,
}) => {
  const server = await serveForKeys(KEYS);
  const window = await openWindow(withModels([]));
  fillIn(window, entryFor(server, 'red'));
  for (const kind of ['list', 'test'])
    expect(await press(window, kind, KEYS.blue)).toMatch(/^The server refused the API key.*\[key\]$/);

  server.requests.length = 0;
  for (const change of [
    { model: KEYS.red },
    { model: `sk-${'dummy'.repeat(5)}` },
    { model: 'coder', baseUrl: `${server.url('red')}?key=dummy-in-query` },
  ]) {
    window.store.dispatch(changeFields(change));
    for (const kind of ['test', 'save'])
      expect(await press(window, kind, KEYS.red)).toMatch(/seems to hold an API key/);
  }
  expect([server.requests, savedModels(), [...window.secrets]]).toEqual([[], [], []]);
});

test.for([
  [{ baseUrl: 'localhost:8080' }, /^The base URL is not an http/],
  [{ model: ' ' }, /^No model is named/],
])('a form with %j is not saved, and says why', async ([change, reason], { openWindow }) => {
  const server = await serveForKeys(KEYS);
  const window = await openWindow(withModels([]));
  fillIn(window, { ...entryFor(server, 'red'), ...change });
  expect(await press(window, 'save', KEYS.red)).toMatch(reason);
  expect([savedModels(), [...window.secrets]]).toEqual([[], []]);
});

test('a canceled test hangs up, and reports nothing', async ({ openWindow }) => {
  const server = await serveForKeys(KEYS);
  const window = await openWindow(withModels([]));
  fillIn(window, { ...entryFor(server, 'red'), model: 'silent' });
  window.store.dispatch(startTask('test', KEYS.red));
  await expect.poll(() => server.open.size).toBe(1);
  window.store.dispatch(cancelTask());
  await expect.poll(() => server.open.size).toBe(0);
  await vi.waitUntil(() => window.posted.some(({ news }) => news?.type === 'outcome'), PATIENCE);
  expect(page(window).form).toMatchObject({ task: undefined, report: undefined });
});

test('two entries for one model can each be picked, edited and removed', async ({ openWindow }) => {
  const server = await serveForKeys(KEYS);
  const secrets = new Map([[`key openai-compatible ${server.origin}`, KEYS.red]]);
  const models = [500, 900].map((maxOutputTokens) => ({ ...entryFor(server, 'red'), maxOutputTokens }));
  const window = await openWindow(withModels(models, { secrets }));
  for (const [index, { maxOutputTokens }] of models.entries()) {
    await answerOf(window, index);
    expect(server.requests.at(-1).body.max_tokens).toBe(maxOutputTokens);
  }
  await expect.poll(() => window.session().inForce.model.label).toBe('coder (2)');

  fillIn(window, { model: 'newer' }, { page: 'edit', form: (await listed(window))[1].form });
  await press(window, 'save');
  expect(savedModels()).toEqual([models[0], { ...models[1], model: 'newer' }]);
  await expect.poll(() => window.session().inForce.model.label).toBe('newer');

  editor.answer = 'Remove';
  for (const left of [1, 0]) {
    window.store.dispatch(askSetUp({ type: 'remove', id: (await listed(window))[0].id }));
    // The key goes with the last model that uses it.
    await expect.poll(() => [savedModels().length, secrets.size]).toEqual([left, left]);
  }
});

test('a local server that wants a key is found, and leads to the form', async ({ openWindow }) => {
  const server = await serveForKeys(KEYS);
  const window = await openWindow(lookingAt([{ provider: 'lmstudio', baseUrl: server.url('red') }]));
  expect((await found(window)).servers).toEqual([{ id: 0, label: 'LM Studio', models: [], wantsKey: true }]);
  window.store.dispatch(askSetUp({ type: 'unlock', serverId: 0 }));
  await expect.poll(() => page(window).form?.wantsKey).toBe(true);
  await press(window, 'list', KEYS.red);
  expect(page(window).form.names).toEqual(['coder', 'silent']);
});

test('mistakes in localServers are named, and the other entries are searched', async ({ box, openWindow }) => {
  await box.serve(() => DONE);
  const baseUrl = box.model.url;
  const places = [null, 'ollama', { provider: 'nobody', baseUrl }, { baseUrl: 7 }, { provider: 'vllm', baseUrl }];
  const { servers, mistakes } = await found(await openWindow(lookingAt(places)));
  expect(servers).toEqual([{ id: 4, label: 'vLLM', models: ['scripted'] }]);
  const causes = [/^Entry 1.*object/, /^Entry 2.*object/, /^Entry 3.*Unknown provider/, /^Entry 4.*must be text/];
  expect(mistakes).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});

test.for([7, 'ollama', {}])('localServers set to %j ends the search with the reason', async (value, { openWindow }) => {
  const { mistakes } = await found(await openWindow(lookingAt(value)));
  expect(mistakes).toEqual([expect.stringMatching(/must be a list/)]);
});

test.for([
  ['Use the Key', 'Hello from blue.', 1],
  [undefined, expect.stringContaining('none was sent'), 0],
])(
  "a key follows its model's new address only if the user says so: %s",
  async ([answer, reply, keys], { openWindow }) => {
    const server = await serveForKeys({ red: KEYS.red, blue: KEYS.red });
    const secrets = new Map([[`key openai-compatible ${server.origin}`, KEYS.red]]);
    const window = await openWindow(withModels([entryFor(server, 'red')], { secrets }));
    fillIn(window, entryFor(server, 'blue'), { page: 'edit', form: (await listed(window))[0].form });
    editor.answer = answer;
    await press(window, 'save');
    expect([await answerOf(window, 0), secrets.size]).toEqual([reply, keys]);
  },
);

test('a model can be made the default', async ({ openWindow }) => {
  const window = await openWindow(withModels(['a', 'b'].map((model) => ({ provider: 'openai', model }))));
  window.store.dispatch(askSetUp({ type: 'makeDefault', id: (await listed(window))[1].id }));
  await expect.poll(() => savedModels().map(({ model }) => model)).toEqual(['b', 'a']);
});
