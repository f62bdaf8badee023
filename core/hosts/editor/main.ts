// The agent process: a language server, so it cannot block the editor and is restarted after a crash.
import { createConnection } from 'vscode-languageserver/node';
import { findText } from '../../agent/drafts/choices';
import { clearKeptMark } from '../../agent/writes/commit';
import { Completions } from '../../conversations/completions';
import { toMarkdown } from '../../conversations/markdown';
import { originalText } from '../../conversations/undo';
import { deleteStored, listSessions, renameStored } from '../../journal/history';
import { keptFiles } from '../../journal/keptFiles';
import type { AgentApi, AgentOptions, EditorApi } from '../../protocol/agent';
import { remote, serve } from '../../protocol/rpc';
import { actions } from '../../session/slice';
import { McpServers } from '../../tools/mcp/servers';
import { CurrentSession, pageOf } from './currentSession';
import { editorHost } from './editorHost';
import { KeptFileMarks } from './keptFileMarks';
import { ModelBridge } from './modelBridge';
import { modelSetUp } from './modelSetUp';

const connection = createConnection(process.stdin, process.stdout);

connection.onInitialize(({ initializationOptions }) => {
  start(initializationOptions);
  return { capabilities: { codeLensProvider: {} } };
});
connection.listen();

function start(options: AgentOptions): void {
  const editor = remote<EditorApi>(connection);
  const marks = new KeptFileMarks(connection, options);
  const bridge = new ModelBridge(editor);
  const host = editorHost(options, editor, bridge, () => marks.publish());
  const mcp = new McpServers(host, (servers) => void editor('mcpChanged', { servers }).catch(console.error));
  const refreshMcp = async (): Promise<void> =>
    mcp.refresh({ trusted: (await host.settings()).readOnly !== 'untrusted' });
  const current = new CurrentSession(host, editor, mcp);
  const completions = new Completions(host);
  connection.onInitialized(() => marks.publish());
  connection.onShutdown(() => mcp.close());

  serve<AgentApi>(connection, {
    ...modelSetUp(editor, bridge),
    editorModelPart: ({ id, part }) => bridge.receive(id, part),
    open: (target) => current.open(target),
    sync: () => current.sync(),
    page: async ({ before }) => pageOf((await current.agent()).store.session, before),
    async intent({ sessionId, intent }) {
      const agent = await current.agent();
      if (sessionId === '' || sessionId === agent.store.session.id) void agent.handle(intent);
    },
    sessions: ({ search }) => listSessions(host, search),
    async renameSession({ sessionId, title }) {
      const { store } = await current.agent();
      if (sessionId === store.session.id && !store.session.readOnly) store.dispatch(actions.titled({ title }));
      else renameStored(host, sessionId, title);
    },
    async deleteSession({ sessionId }) {
      if (sessionId === (await current.agent()).store.session.id) await current.open({ fresh: true });
      deleteStored(host, sessionId);
    },
    markdown: async () => toMarkdown((await current.agent()).store.session),
    complete: ({ word }) => completions.for(word),
    refreshMcp,
    startMcpServer: ({ name }) => mcp.start(name),
    text: async (source) => findText((await current.agent()).store.session, source) ?? null,
    original: async ({ file }) => originalText(await current.agent(), file),
    async continueKept({ file }) {
      const kept = (await keptFiles(host)).find((record) => record.file === file);
      if (!kept) return;
      // The conversation that began the file knows what it is meant to be.
      await current.open({ sessionId: kept.sessionId });
      void (await current.agent()).continueKept(file);
    },
    dismissKept: async ({ file }) => clearKeptMark(await current.agent(), file),
  });
}
