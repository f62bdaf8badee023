// An editor window without an editor: the real extension, the built agent and the sidebar's store, on a fake `vscode`.
import { dirname } from 'node:path';
import { expect, vi } from 'vitest';
import { COMMAND_NAMES } from '../../extension/commandNames';
import { start } from '../../extension/main';
import { receive } from '../../gui/store/receiving';
import { selectRequest } from '../../gui/store/selectors';
import { createStore } from '../../gui/store/store';
import { answer, askAgent, askEditor, askForList, sync } from '../../gui/store/thunks';
import { agentProcesses } from './fakeLanguageClient';
import { EventEmitter, editor, resetEditor, Uri } from './fakeVscode';
import { holdfastBin, type Sandbox, test as sandboxTest } from './sandbox';

/** vitest's `test`, with a fresh sandbox as `box` and `openWindow` to open windows on it. No window may show an error. */
export const test = sandboxTest.extend({
  openWindow: async ({ box }, use) => {
    const windows = [];
    await use(async (options) => {
      windows.push(await openWindow(box, options));
      return windows.at(-1);
    });
    const errors = [...editor.errors];
    await Promise.all(windows.map(({ close }) => close()));
    // Whatever an agent's end makes the extension say must not reach the next test.
    await expect.poll(() => agentProcesses.every(({ stdout }) => stdout.closed)).toBe(true);
    expect(errors).toEqual([]);
  },
});

/** `stored` is the workspace's state. Passing an earlier window's plays a reload. */
async function openWindow(box: Sandbox, { settings = {}, stored = new Map(), secrets = new Map() } = {}) {
  vi.stubEnv('HOLDFAST_HOME', box.home);
  resetEditor();
  editor.folders = [box.workspace];
  const limits = { maxOutputTokens: 100_000, contextLength: 1_000_000 };
  const names = box.model ? ['scripted', 'other'] : [];
  const models = names.map((model) => ({ baseUrl: box.model.url, model, ...limits }));
  editor.userSettings = { 'holdfast.models': models, 'holdfast.localServers': [], ...settings };
  const extension = start({
    extensionUri: Uri.file(dirname(dirname(holdfastBin()))),
    subscriptions: [],
    secrets: {
      onDidChange: () => undefined,
      get: async (name) => secrets.get(name),
      store: async (name, value) => void secrets.set(name, value),
      delete: async (name) => void secrets.delete(name),
    },
    workspaceState: {
      keys: () => [...stored.keys()],
      get: (key, fallback) => stored.get(key) ?? fallback,
      update: async (key, value) => void stored.set(key, value),
    },
  });
  for (const name of COMMAND_NAMES) editor.commands.set(`holdfast.${name}`, (file) => extension.run(name, file));

  let fromSidebar = new EventEmitter();
  const disposed = new EventEmitter();
  const store = createStore((message) => queueMicrotask(() => fromSidebar.fire(message)));
  /** Every message that the sidebar was sent. */
  const posted = [];
  const view = {
    visible: true,
    badge: undefined,
    onDidDispose: disposed.event,
    onDidChangeVisibility: new EventEmitter().event,
    webview: {
      asWebviewUri: ({ path }) => path,
      onDidReceiveMessage: (listener) => fromSidebar.event(listener),
      async postMessage(message) {
        posted.push(message);
        store.dispatch(receive(structuredClone(message)));
      },
    },
  };
  extension.attach(view);
  store.dispatch(sync());
  const session = () => store.getState().session;
  await expect.poll(() => session().id).not.toBe('');

  return {
    stored,
    secrets,
    posted,
    session,
    close: extension.stop,
    run: extension.run,
    host: () => store.getState().host,
    store,
    badge: () => view.badge?.value,
    closeSidebar: () => disposed.fire(),
    reopenSidebar() {
      fromSidebar = new EventEmitter();
      extension.attach(view);
      store.dispatch(sync());
    },
    /** Sends a message in the shown conversation, and gives that conversation's id. */
    send(text = 'Do the task.') {
      store.dispatch(askAgent({ type: 'send', text }));
      return store.getState().host.sessionId;
    },
    ask: (request, sessionId?) => store.dispatch(askEditor(request, sessionId)),
    tell: (intent) => store.dispatch(askAgent(intent)),
    /** Waits for a request, and answers it. */
    async answer(choice) {
      const request = await vi.waitUntil(() => selectRequest(store.getState()), { timeout: 20_000 });
      store.dispatch(answer(request, choice));
      await expect.poll(() => selectRequest(store.getState())?.id).not.toBe(request.id);
    },
    async show(sessionId) {
      store.dispatch(askEditor({ type: 'show' }, sessionId));
      await expect.poll(() => session().id).toBe(sessionId);
    },
    /** Opens the list, and gives each conversation's status by its title. */
    async list() {
      for (const type of ['focus', 'openList']) store.dispatch(receive({ type }));
      store.dispatch(askForList(''));
      const { rows } = await vi.waitUntil(() => store.getState().list.answer, { timeout: 20_000 });
      return Object.fromEntries(rows.map(({ title, status }) => [title, status]));
    },
  };
}
