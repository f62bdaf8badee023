import * as vscode from 'vscode';
import { dataFolder } from '../core/journal/places';
import type { AgentApi, EditorApi } from '../core/protocol/agent';
import type { Handlers, Remote } from '../core/protocol/rpc';
import type { McpStatus } from '../core/protocol/setUp';
import type { FromSidebar } from '../core/protocol/sidebar';
import { AgentProcess } from './agent/agentProcess';
import { Attention } from './agent/attention';
import { Conversations } from './agent/conversations';
import { earlierChoices } from './agent/earlierChoices';
import { mcpSignInApi } from './agent/mcpSignIn';
import { readDiagnostics } from './language/diagnostics';
import { encodingInEditor } from './language/encodings';
import { findSymbol, planRename } from './language/symbols';
import { showError } from './messages';
import { Discovery } from './models/discovery';
import { editorModelsApi } from './models/editorModels';
import { entriesOf } from './models/entries';
import { Models } from './models/models';
import { SetUpPage } from './models/setUpPage';
import { Changes } from './review/changes';
import { Reviews } from './review/reviews';
import { TextViews } from './review/textViews';
import { Writes } from './review/writes';
import { isChosen, readSettings, saveSetting } from './settings';
import { showKeptFile } from './sidebar/editorActions';
import { OpenFile } from './sidebar/openFile';
import { Sidebar } from './sidebar/sidebar';
import { HAS_KEPT_FILES, realPath, unsavedFiles, unsavedText, workspaceRoots } from './workspace';

const PAGES = { models: 'pickModel', export: 'exportConversation', mcp: 'showMcpServers' };

export class Holdfast {
  readonly sidebar: Sidebar;
  readonly agent: AgentProcess;
  readonly conversations: Conversations;
  readonly models: Models;
  readonly setUp: SetUpPage;
  readonly discovery: Discovery;
  readonly reviews: Reviews;
  readonly changes: Changes;
  readonly views: TextViews;
  readonly openFile: OpenFile;
  readonly log = vscode.window.createOutputChannel('Holdfast', { log: true });
  mcp: McpStatus[] = [];
  private readonly attention: Attention;
  /** For the parts that are made before the agent is. */
  private readonly request: Remote<AgentApi> = (name, ...params) => this.agent.request(name, ...params);

  constructor(
    private readonly context: vscode.ExtensionContext,
    receive: (holdfast: Holdfast, message: FromSidebar) => Promise<unknown>,
  ) {
    const dist = vscode.Uri.joinPath(context.extensionUri, 'dist');
    const changed = (): void => this.postHostState();
    this.models = new Models(context.secrets, this.request);
    this.discovery = new Discovery(this.models, this.request, this.log, changed);
    this.views = new TextViews(context.subscriptions);
    this.changes = new Changes(context.subscriptions, this.views, this.request);
    this.reviews = new Reviews(context.subscriptions, this.views, (sessionId, intent) =>
      this.agent.request('intent', { sessionId, intent }),
    );
    this.sidebar = new Sidebar((message) => receive(this, message).catch(showError));
    this.openFile = new OpenFile(this.sidebar, this.log);
    this.setUp = new SetUpPage(this.models, this.discovery, this.request, this.sidebar);
    this.agent = new AgentProcess({
      script: vscode.Uri.joinPath(dist, 'agent.cjs').fsPath,
      log: this.log,
      options: () => ({ home: dataFolder(), roots: workspaceRoots(), editorRoot: vscode.env.appRoot }),
      handlers: this.editorApi(),
      reopen: (agent, stopped) => this.conversations.reopen(agent, stopped),
    });
    this.conversations = new Conversations(context.workspaceState, this);
    this.attention = new Attention(this.sidebar, this.conversations);
    const refreshMcp = (): void => void this.refreshMcp().catch(showError);
    const settingsChanged = (): void => {
      changed();
      if (this.agent.status.state !== 'dead') this.agent.request('settingsChanged').catch(showError);
    };
    context.subscriptions.push(
      this.log,
      this.openFile,
      this.models.relay,
      this.conversations.onShown(changed),
      this.agent.onStatus(() => this.agentChanged()),
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration('holdfast') && settingsChanged(),
      ),
      vscode.workspace.onDidGrantWorkspaceTrust(settingsChanged),
      vscode.workspace.onDidGrantWorkspaceTrust(refreshMcp),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => uri.path.endsWith('mcp.json') && refreshMcp()),
      vscode.workspace.onWillSaveTextDocument(({ document }) => this.tellOfSave(document, false)),
      vscode.workspace.onDidSaveTextDocument((document) => this.tellOfSave(document, true)),
      vscode.workspace.onWillSaveNotebookDocument(({ notebook }) => this.tellOfSave(notebook, false)),
      vscode.workspace.onDidSaveNotebookDocument((notebook) => this.tellOfSave(notebook, true)),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.sendRoots().catch(showError)),
    );
  }

  refreshMcp(): Promise<void> {
    return this.agent.request('refreshMcp');
  }

  postHostState(): void {
    const sessionId = this.conversations.shown;
    if (!sessionId) return;
    const host = {
      sessionId,
      agent: this.agent.status,
      discovered: this.discovery.state,
      offersAuto: !isChosen('approve'),
      trusted: vscode.workspace.isTrusted,
      mcp: this.mcp,
    };
    this.sidebar.post({ type: 'host', host });
  }

  private tellOfSave({ uri }: { uri: vscode.Uri }, done: boolean): void {
    if (uri.scheme !== 'file' || this.agent.status.state !== 'ready') return;
    this.agent
      .request('saving', { file: realPath(uri.fsPath), done })
      .catch((error: Error) => this.log.warn(error.message));
  }

  private async sendRoots(): Promise<void> {
    await this.agent.request('setRoots', { roots: workspaceRoots() });
    this.sidebar.post({ type: 'listChanged' });
    await this.refreshMcp();
  }

  private agentChanged(): void {
    // A restarted agent has no MCP server running.
    if (this.agent.status.state === 'ready' && this.sidebar.isLoaded) this.refreshMcp().catch(showError);
    if (this.agent.status.state !== 'ready') {
      this.mcp = [];
      this.reviews.closeAll().catch(showError);
    }
    this.postHostState();
  }

  private editorApi(): Handlers<EditorApi> {
    const writes = new Writes(this.context.subscriptions);
    return {
      ...editorModelsApi(this.request),
      ...mcpSignInApi(this.context.secrets),
      actions: (batch) => {
        if (batch.actions.some(({ type }) => type === 'session/changesListed')) this.changes.refreshSoon();
        return this.sidebar.post({ type: 'actions', ...batch });
      },
      snapshot: (snapshot) => this.sidebar.post({ type: 'snapshot', ...snapshot }),
      activity: (activity) => {
        this.attention.notice(activity);
        return this.conversations.record(activity);
      },
      mcpChanged: ({ servers }) => {
        this.mcp = servers;
        this.postHostState();
      },
      write: ({ sessionId, ...request }) => {
        if (!vscode.workspace.isTrusted) return { ok: false, error: 'this workspace is not trusted' };
        if (request.byModel && this.agent.stopping.has(sessionId)) return { ok: false, error: 'the user pressed Stop' };
        return writes.write(request);
      },
      unsavedFiles,
      settings: readSettings,
      async saveSettings(changed) {
        for (const [name, value] of Object.entries(changed)) await saveSetting(name, value);
      },
      models: () => entriesOf().map(({ config }) => config),
      modelAccess: ({ config }) => this.models.accessTo(config),
      earlierChoices: ({ sessionId }) => earlierChoices(this.context.workspaceState, sessionId),
      show: async ({ sessionId }) => void (await this.conversations.show(sessionId)),
      openPage: ({ page, search }) =>
        page === 'history'
          ? this.sidebar.post({ type: 'openList', search })
          : void vscode.commands.executeCommand(`holdfast.${PAGES[page]}`),
      giveBack: (unsent) => this.sidebar.post({ type: 'unsent', ...unsent }),
      network: () => this.models.network(),
      unsavedText: ({ file }) => unsavedText(file),
      encodingOf: ({ file }) => encodingInEditor(file),
      diagnostics: readDiagnostics,
      findSymbol,
      planRename,
      openReview: (review) => this.reviews.start(review),
      openOverview: ({ callId, files }) => void this.reviews.overviews.set(callId, files),
      markLeftOut: ({ callId, leftOut }) => this.reviews.markLeftOut(callId, leftOut),
      closeReview: ({ callId }) => this.reviews.close(callId),
      showKeptFile: ({ file }) => showKeptFile(file),
      keptFilesChanged: ({ any }) => void this.context.workspaceState.update(HAS_KEPT_FILES, any),
      pullProgress: (pull) => this.discovery.update({ pull }),
    };
  }
}
