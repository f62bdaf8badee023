// What each request from the extension does.
import type { Connection } from 'vscode-languageserver/node';
import { findText, suggestedPlace } from '../../agent/drafts/choices';
import { keptFiles, unmarkKept } from '../../journal/keptFiles';
import { storedSessions } from '../../journal/sessions';
import type { AgentApi, AgentOptions, EditorApi } from '../../protocol/agent';
import { remote, serve } from '../../protocol/rpc';
import { changedFiles } from '../../service/changedFiles';
import { Completions } from '../../service/completions';
import { toMarkdown } from '../../service/markdown';
import { pageOf, Subscription } from '../../service/mirror';
import { modelSetUp } from '../../service/modelSetUp';
import { promptFiles } from '../../service/prompts';
import { Registry } from '../../service/registry';
import { McpServers } from '../../tools/mcp/servers';
import type { ConversationHost } from '../../workspace/host';
import { editorHost } from './editorHost';
import { KeptFileMarks } from './keptFileMarks';
import { ModelBridge } from './modelBridge';

export function serveAgent(connection: Connection, options: AgentOptions): Registry {
  const workspace = { ...options };
  const editor = remote<EditorApi>(connection);
  const marks = new KeptFileMarks(connection, workspace);
  const bridge = new ModelBridge(editor);
  const hostFor = (sessionId: string): ConversationHost =>
    editorHost(sessionId, workspace, editor, bridge, () => marks.publish());
  const mcp = new McpServers(workspace, (servers) => void editor('mcpChanged', { servers }).catch(console.error), {
    read: (server) => editor('mcpSecret', { server }),
    store: (server, secret) => editor('storeMcpSecret', { server, secret }),
    reachable: (address) => editor('reachableAddress', { address }),
    openInBrowser: (address) => editor('openInBrowser', { address }),
  });
  const registry = new Registry({
    workspace,
    hostFor,
    mcp,
    onActivity: (activity) => void editor('activity', activity).catch(console.error),
  });
  const subscription = new Subscription(registry, workspace, editor);
  const completions = new Completions(mcp);
  connection.onInitialized(() => marks.publish());
  connection.onShutdown(() => mcp.close());

  serve<AgentApi>(connection, {
    ...modelSetUp(editor, bridge),
    editorModelPart: ({ id, part }) => bridge.receive(id, part),
    latest: () => storedSessions(workspace)[0]?.id ?? null,
    recover: ({ sessionId, stopped }) => registry.recover(sessionId, stopped),
    show: ({ sessionId }) => subscription.show(sessionId),
    intent: ({ sessionId, intent }) => registry.start(sessionId, (conversation) => conversation.handle(intent)),
    page: ({ sessionId, before }) => registry.use(sessionId, ({ store }) => pageOf(store.session, before)),
    markdown: ({ sessionId }) => registry.use(sessionId, ({ store }) => toMarkdown(store.session)),
    text: ({ sessionId, source }) => registry.use(sessionId, ({ store }) => findText(store.session, source) ?? null),
    placeToSave: ({ sessionId, source }) =>
      registry.use(sessionId, (scope) => {
        const found = findText(scope.store.session, source);
        return found ? suggestedPlace(scope, found) : null;
      }),
    changedFiles: ({ sessionId, ...filter }) => registry.use(sessionId, (scope) => changedFiles(scope, filter)),
    complete: ({ sessionId, word }) => completions.for(hostFor(sessionId), word),
    promptNames: async ({ sessionId }) => [...(await promptFiles(hostFor(sessionId))).keys()],
    list: ({ search }) => registry.list(search),
    rename: ({ sessionId, title }) => registry.rename(sessionId, title),
    delete: ({ sessionId }) => registry.delete(sessionId),
    keptBy: async ({ file }) => (await keptFiles(workspace)).find((kept) => kept.file === file)?.sessionId ?? null,
    async dismissKept({ file }) {
      await unmarkKept(workspace, file);
      marks.publish();
    },
    setRoots({ roots }) {
      workspace.roots = roots;
      marks.publish();
    },
    refreshMcp: (trust) => mcp.refresh(trust),
    startMcpServer: ({ name }) => mcp.start(name),
    switchMcp: (change) => mcp.setSwitch(change),
  });
  return registry;
}
