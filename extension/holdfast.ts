// Joins the sidebar, the agent process and the editor.
import * as vscode from 'vscode';
import { dataFolder } from '../core/journal/places';
import type { EditorApi } from '../core/protocol/agent';
import type { McpStatus } from '../core/protocol/mcp';
import type { Handlers } from '../core/protocol/rpc';
import type { Mode, Settings } from '../core/protocol/settings';
import type { FromSidebar } from '../core/protocol/sidebar';
import { AgentProcess } from './agentProcess';
import { Attention } from './attention';
import { readDiagnostics } from './diagnostics';
import { encodingInEditor } from './encodings';
import { showError } from './messages';
import { Discovery } from './models/discovery';
import { editorModelsApi } from './models/editorModels';
import { Models } from './models/models';
import type { SetUp } from './models/setUp';
import { Reviews } from './reviews';
import { readSettings, saveSetting, settingsSaved } from './settings';
import { Sidebar } from './sidebar';
import { HAS_KEPT_FILES, unsavedDocument, workspaceRoots } from './workspace';
import { writeInEditor } from './writes';

const PLANNING = 'planning';

export class Holdfast {
  readonly sidebar: Sidebar;
  readonly agent: AgentProcess;
  readonly models: Models;
  readonly setUp: SetUp;
  readonly discovery: Discovery;
  readonly reviews: Reviews;
  readonly log = vscode.window.createOutputChannel('Holdfast', { log: true });
  mcp: McpStatus[] = [];

  constructor(
    private readonly context: vscode.ExtensionContext,
    receive: (holdfast: Holdfast, message: FromSidebar) => Promise<unknown>,
  ) {
    const dist = vscode.Uri.joinPath(context.extensionUri, 'dist');
    const changed = (): void => this.postHostState();
    this.models = new Models(context);
    this.setUp = { models: this.models, agent: (name, ...params) => this.agent.request(name, ...params) };
    this.discovery = new Discovery(this.setUp, this.log, changed);
    this.reviews = new Reviews(context.subscriptions);
    this.sidebar = new Sidebar(dist, (message) => receive(this, message).catch(showError));
    this.agent = new AgentProcess({
      script: vscode.Uri.joinPath(dist, 'agent.cjs').fsPath,
      log: this.log,
      options: () => ({ home: dataFolder(), roots: workspaceRoots(), editorRoot: vscode.env.appRoot }),
      handlers: this.editorApi(),
    });
    const refreshMcp = (): void => void this.agent.request('refreshMcp').catch(showError);
    context.subscriptions.push(
      this.log,
      this.models.onChange(changed),
      this.agent.onStatus(() => this.agentChanged()),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('holdfast') && changed()),
      vscode.workspace.onDidGrantWorkspaceTrust(changed),
      vscode.workspace.onDidGrantWorkspaceTrust(refreshMcp),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => uri.path.endsWith('mcp.json') && refreshMcp()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.agent.restart()),
    );
  }

  get mode(): Mode {
    return this.context.workspaceState.get(PLANNING) ? 'plan' : readSettings().approve;
  }

  async setMode(mode: Mode): Promise<void> {
    // The approval mode first, so that leaving plan mode never passes through a looser one.
    if (mode !== 'plan' && mode !== readSettings().approve) await saveSetting('approve', mode);
    await this.context.workspaceState.update(PLANNING, mode === 'plan');
    this.postHostState();
  }

  postHostState(): void {
    const host = {
      agent: this.agent.status,
      model: this.models.describe(),
      maxResumes: readSettings().maxResumes,
      discovered: this.discovery.state,
      mode: this.mode,
      trusted: vscode.workspace.isTrusted,
      mcp: this.mcp,
    };
    this.sidebar.post({ type: 'host', host });
  }

  private agentChanged(): void {
    if (this.agent.status.state !== 'ready') {
      this.mcp = [];
      this.reviews.closeAll().catch(showError);
    }
    this.postHostState();
  }

  private async settings(): Promise<Settings> {
    await settingsSaved();
    const planning = this.mode === 'plan' ? 'plan' : undefined;
    return { ...readSettings(), readOnly: vscode.workspace.isTrusted ? planning : 'untrusted' };
  }

  private editorApi(): Handlers<EditorApi> {
    const attention = new Attention(this.sidebar);
    return {
      ...editorModelsApi(this.setUp.agent),
      actions: (batch) => {
        this.sidebar.post({ type: 'actions', ...batch });
        attention.watch(batch.actions);
      },
      opened: (snapshot) => {
        this.agent.sessionId = snapshot.session.id;
        this.sidebar.post({ type: 'snapshot', ...snapshot });
      },
      mcpChanged: ({ servers }) => {
        this.mcp = servers;
        this.postHostState();
      },
      write: (request) => {
        if (!vscode.workspace.isTrusted) return { ok: false, error: 'this workspace is not trusted' };
        if (request.byModel && this.agent.stopping) return { ok: false, error: 'the user pressed Stop' };
        return writeInEditor(request);
      },
      settings: () => this.settings(),
      connection: () => this.models.connection(),
      unsavedText: ({ file }) => unsavedDocument(file)?.getText() ?? null,
      encodingOf: ({ file }) => encodingInEditor(file),
      diagnostics: readDiagnostics,
      confirm: async ({ question }) =>
        Boolean(await vscode.window.showWarningMessage(question, { modal: true }, 'Yes')),
      openReview: (review) => this.reviews.start(review),
      closeReview: ({ callId }) => this.reviews.close(callId),
      keptFilesChanged: ({ any }) => void this.context.workspaceState.update(HAS_KEPT_FILES, any),
      pullProgress: (pull) => this.discovery.update({ pull }),
    };
  }
}
