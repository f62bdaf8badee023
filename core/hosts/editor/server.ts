// Between the service and the extension: each request of the one becomes a call of the other.
import type { Connection } from 'vscode-languageserver/node';
import { createHoldfast, type Holdfast, type Host } from '../../index';
import type { AgentApi, AgentOptions, EditorApi } from '../../protocol/agent';
import { type Remote, remote, serve } from '../../protocol/rpc';
import { KeptFileMarks } from './keptFileMarks';
import { ModelBridge } from './modelBridge';

export function serveAgent(connection: Connection, options: AgentOptions): Holdfast {
  const editor = remote<EditorApi>(connection);
  const bridge = new ModelBridge(editor);
  const holdfast = createHoldfast({ ...editorHost(options, editor, () => marks.publish()), editorModels: bridge });
  const marks: KeptFileMarks = new KeptFileMarks(connection, holdfast);
  const mirror = holdfast.mirror({
    snapshot: (snapshot) => editor('snapshot', snapshot),
    actions: (batch) => editor('actions', batch),
  });
  connection.onInitialized(() => marks.publish());
  connection.onShutdown(() => holdfast.endCommands());
  serve<AgentApi>(connection, {
    ...holdfast.api,
    show: ({ sessionId }) => mirror.show(sessionId),
    editorModelPart: ({ id, part }) => bridge.receive(id, part),
  });
  return holdfast;
}

function editorHost(
  { home, roots, editorRoot }: AgentOptions,
  editor: Remote<EditorApi>,
  keptFilesChanged: () => void,
): Host {
  return {
    home,
    roots,
    models: () => editor('models'),
    // A model without a stored key must not get one from the environment.
    access: async (config) => ({ apiKey: undefined, ...(await editor('modelAccess', { config })) }),
    settings: () => editor('settings'),
    saveSettings: (changed) => editor('saveSettings', changed),
    earlierChoices: (sessionId) => editor('earlierChoices', { sessionId }),
    encodingOf: (file) => editor('encodingOf', { file }),
    network: () => editor('network'),
    write: (request) => editor('write', request),
    keychain: {
      read: (server) => editor('mcpSecret', { server }),
      store: (server, secret) => editor('storeMcpSecret', { server, secret }),
      reachable: (address) => editor('reachableAddress', { address }),
      openInBrowser: (address) => editor('openInBrowser', { address }),
    },
    unsavedText: (file) => editor('unsavedText', { file }),
    editor: {
      root: editorRoot,
      diagnostics: (query) => editor('diagnostics', query),
      findSymbol: (query) => editor('findSymbol', query),
      planRename: (renaming) => editor('planRename', renaming),
      openReview: (review) => editor('openReview', review),
      openOverview: (callId, files) => editor('openOverview', { callId, files }),
      markLeftOut: (callId, leftOut) => editor('markLeftOut', { callId, leftOut }),
      closeReview: (callId) => editor('closeReview', { callId }),
      showKeptFile: (file) => editor('showKeptFile', { file }),
      keptFilesChanged,
      unsavedFiles: () => editor('unsavedFiles'),
    },
    ui: {
      show: (sessionId) => editor('show', { sessionId }),
      openPage: (page) => editor('openPage', page),
      giveBack: (unsent) => editor('giveBack', unsent),
    },
    onActivity: (activity) => void editor('activity', activity).catch(console.error),
    onMcpChange: (servers) => void editor('mcpChanged', { servers }).catch(console.error),
    onPullProgress: (progress) => void editor('pullProgress', progress).catch(console.error),
  };
}
