// The real language server, over streams in memory.
import { PassThrough } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import {
  createConnection,
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver/node';
import { sandboxHost } from '../../../test/support/inProcess';
import { latch } from '../../../test/support/latch';
import { DONE, inOrder } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { remote, serve } from '../../protocol/rpc';
import { writeGuarded } from '../../workspace/files/writer';
import { serveAgent } from './server';

function connectToAgent(box) {
  const [toAgent, toEditor] = [new PassThrough(), new PassThrough()];
  const server = createConnection(new StreamMessageReader(toAgent), new StreamMessageWriter(toEditor));
  serveAgent(server, { home: box.home, roots: [box.workspace], editorRoot: '' });
  const client = createMessageConnection(toEditor, toAgent);
  const heard = { snapshots: [], batches: [], activities: {}, diagnostics: {} };
  serve(client, {
    snapshot: (snapshot) => void heard.snapshots.push(snapshot),
    actions: (batch) => void heard.batches.push(batch),
    activity: (activity) => void Object.assign(heard.activities, { [activity.sessionId]: activity }),
    settings: () => sandboxHost(box).settings,
    models: () => sandboxHost(box).host.models(),
    modelAccess: () => ({}),
    network: () => ({}),
    earlierChoices: () => null,
    unsavedText: () => null,
    encodingOf: () => 'utf8',
    write: writeGuarded,
    keptFilesChanged: () => null,
  });
  client.onRequest('workspace/codeLens/refresh', () => null);
  client.onNotification('textDocument/publishDiagnostics', ({ uri, diagnostics }) => {
    heard.diagnostics[uri] = diagnostics;
  });
  server.listen();
  client.listen();
  return { client, agent: remote(client), ...heard };
}

test('only the shown conversation streams its actions, and a hidden one finishes and lets go', async ({ box }) => {
  const mayEnd = latch();
  await box.serve(inOrder([{ text: 'An answer.', onSent: () => mayEnd.released }]));
  const { agent, snapshots, batches, activities } = connectToAgent(box);
  await agent('show', { sessionId: 'one' });
  await agent('intent', { sessionId: 'one', intent: { type: 'send', text: 'Hello.' } });
  await expect.poll(() => JSON.stringify(batches)).toContain('An answer.');
  await agent('show', { sessionId: 'two' });
  batches.length = 0;
  mayEnd.release();
  await expect.poll(() => activities.one).toMatchObject({ open: false, status: 'idle', title: 'Hello.' });
  expect(batches).toEqual([]);
  await agent('show', { sessionId: 'one' });
  expect(snapshots.at(-1).session.history.at(-1)).toMatchObject({ text: 'An answer.', ending: { kind: 'normal' } });
});

test('after a burst of switches the last one is shown, and no other stays open', async ({ box }) => {
  const { agent, snapshots, activities } = connectToAgent(box);
  await Promise.all(['a', 'b', 'a', 'c', 'b'].map((sessionId) => agent('show', { sessionId })));
  expect(snapshots.at(-1).session.id).toBe('b');
  await expect.poll(() => Object.keys(activities).filter((id) => activities[id].open)).toEqual(['b']);
});

test('a kept file has its warning and lenses until it is dismissed, with its conversation closed', async ({ box }) => {
  const cut = { calls: [{ name: 'write_file', args: '{"path":"a.txt","content":"half' }], finish: 'length' };
  await box.serve(inOrder([cut, DONE]));
  const { client, agent, activities, diagnostics } = connectToAgent(box);
  const [file, uri] = [box.path('a.txt'), pathToFileURL(box.path('a.txt')).href];
  const lenses = async () =>
    (await client.sendRequest('textDocument/codeLens', { textDocument: { uri } })).map(({ command }) => command.title);
  await agent('intent', { sessionId: 'one', intent: { type: 'send', text: 'Write it.' } });
  await expect.poll(() => activities.one?.open).toBe(false);
  await agent('intent', {
    sessionId: 'one',
    intent: { type: 'answer', requestId: activities.one.request.id, choice: 'keep' },
  });
  await expect.poll(() => [diagnostics[uri]?.length, activities.one.open]).toEqual([1, false]);
  expect([await lenses(), await agent('keptBy', { file })]).toEqual([['Continue writing', 'Dismiss'], 'one']);
  await agent('dismissKept', { file });
  await expect.poll(() => diagnostics[uri]).toEqual([]);
  expect(await lenses()).toEqual([]);
});
