// Joins the sidebar, the agent process and the editor.
import * as vscode from 'vscode';
import { dataFolder } from '../core/journal/places';
import type { AgentApi, EditorApi } from '../core/protocol/agent';
import type { McpStatus } from '../core/protocol/mcp';
import type { Handlers, Remote } from '../core/protocol/rpc';
import type { Settings } from '../core/protocol/settings';
import type { FromSidebar } from '../core/protocol/sidebar';
import { AgentProcess } from './agentProcess';
import { Attention } from './attention';
import { Choices } from './choices';
import { Conversations } from './conversations';
import { readDiagnostics } from './diagnostics';
import { showKeptFile } from './editorActions';
import { encodingInEditor } from './encodings';
import { mcpSignInApi } from './mcpSignIn';
import { showError } from './messages';
import { Discovery } from './models/discovery';
import { editorModelsApi } from './models/editorModels';
import { Models } from './models/models';
import { SetUpPage } from './models/setUpPage';
import { OpenFile } from './openFile';
import { Reviews } from './reviews';
import { Saves } from './saves';
import { isChosen, readSettings, settingsSaved } from './settings';
import { Sidebar } from './sidebar';
import { TextViews } from './textViews';
import { HAS_KEPT_FILES, unsavedDocument, workspaceRoots } from './workspace';
import { writeInEditor } from './writes';

export class Holdfast {
  readonly sidebar: Sidebar;
  readonly agent: AgentProcess;
  readonly conversations: Conversations;
  readonly choices: Choices;
  readonly models: Models;
  readonly setUp: SetUpPage;
  readonly discovery: Discovery;
  readonly reviews: Reviews;
  readonly views: TextViews;
  readonly openFile: OpenFile;
  readonly log = vscode.window.createOutputChannel('Holdfast', { log: true });
  mcp: McpStatus[] = [];
  private readonly attention: Attention;
  private readonly saves: Saves;
  /** For the parts that are made before the agent is. */
  private readonly request: Remote<AgentApi> = (name, ...params) => this.agent.request(name, ...params);

  constructor(
    private readonly context: vscode.ExtensionContext,
    receive: (holdfast: Holdfast, message: FromSidebar) => Promise<unknown>,
  ) {
    const dist = vscode.Uri.joinPath(context.extensionUri, 'dist');
    const changed = (): void => this.postHostState();
    this.choices = new Choices(context.workspaceState, changed);
    this.models = new Models(context.secrets, this.choices, this.request);
    this.discovery = new Discovery(this.models, this.request, this.log, changed);
    this.saves = new Saves(context.subscriptions);
    this.views = new TextViews(context.subscriptions);
    this.reviews = new Reviews(context.subscriptions, this.views, (sessionId, intent) =>
      this.agent.request('intent', { sessionId, intent }),
    );
    this.sidebar = new Sidebar(dist, (message) => receive(this, message).catch(showError));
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
    context.subscriptions.push(
      this.log,
      this.openFile,
      this.models.relay,
      this.conversations.onShown(changed),
      this.agent.onStatus(() => this.agentChanged()),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('holdfast') && changed()),
      vscode.workspace.onDidGrantWorkspaceTrust(changed),
      vscode.workspace.onDidGrantWorkspaceTrust(refreshMcp),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => uri.path.endsWith('mcp.json') && refreshMcp()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.sendRoots().catch(showError)),
    );
  }

  refreshMcp(): Promise<void> {
    return this.agent.request('refreshMcp', { trusted: vscode.workspace.isTrusted });
  }

  postHostState(): void {
    const sessionId = this.conversations.shown;
    if (!sessionId) return;
    const host = {
      sessionId,
      agent: this.agent.status,
      model: this.models.describe(sessionId),
      maxResumes: readSettings().maxResumes,
      discovered: this.discovery.state,
      mode: this.choices.mode(sessionId),
      offersAuto: !isChosen('approve'),
      trusted: vscode.workspace.isTrusted,
      mcp: this.mcp,
    };
    this.sidebar.post({ type: 'host', host });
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

  private async settings(sessionId: string): Promise<Settings> {
    await settingsSaved();
    const settings = readSettings();
    const mode = this.choices.mode(sessionId);
    if (!vscode.workspace.isTrusted) return { ...settings, readOnly: 'untrusted' };
    return mode === 'plan' ? { ...settings, readOnly: 'plan' } : { ...settings, approve: mode };
  }

  private editorApi(): Handlers<EditorApi> {
    return {
      ...editorModelsApi(this.request),
      ...mcpSignInApi(this.context.secrets),
      actions: (batch) => this.sidebar.post({ type: 'actions', ...batch }),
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
        return writeInEditor(request).finally(() => this.saves.record(request.file));
      },
      savedSince: ({ time }) => this.saves.since(time),
      settings: ({ sessionId }) => this.settings(sessionId),
      modelAccess: ({ sessionId }) => this.models.accessFor(sessionId),
      network: () => this.models.network(),
      unsavedText: ({ file }) => unsavedDocument(file)?.getText() ?? null,
      encodingOf: ({ file }) => encodingInEditor(file),
      diagnostics: readDiagnostics,
      confirm: async ({ question }) =>
        Boolean(await vscode.window.showWarningMessage(question, { modal: true }, 'Yes')),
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
