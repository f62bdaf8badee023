// Joins the sidebar, the agent process and the editor.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { describeError } from '../core/errors';
import { absolutePath } from '../core/files/paths';
import type { EditorApi, FromSidebar, Intent, TextRef } from '../core/protocol';
import type { Handlers } from '../core/rpc';
import { dataFolder } from '../core/store/places';
import { AgentProcess } from './agentProcess';
import { Discovery } from './models/discovery';
import { editorModelsApi } from './models/editorModels';
import { Models } from './models/models';
import { addModel, changeKey, pickModel, type SetUp } from './models/setUp';
import { Reviews } from './reviews';
import { readSettings } from './settings';
import { Sidebar } from './sidebar';
import { unsavedDocument, workspaceRoots } from './workspace';
import { writeInEditor } from './writes';

export class Holdfast {
  readonly sidebar: Sidebar;
  readonly agent: AgentProcess;
  readonly modelPickers = {
    add: () => addModel(this.setUp),
    pick: () => pickModel(this.setUp),
    changeKey: () => changeKey(this.setUp),
  };
  private readonly models: Models;
  private readonly setUp: SetUp;
  private readonly discovery: Discovery;
  private readonly reviews: Reviews;

  constructor(context: vscode.ExtensionContext) {
    const { extensionUri, subscriptions } = context;
    const dist = vscode.Uri.joinPath(extensionUri, 'dist');
    const log = vscode.window.createOutputChannel('Holdfast', { log: true });
    this.models = new Models(context);
    this.setUp = { models: this.models, agent: (name, ...params) => this.agent.request(name, ...params) };
    this.discovery = new Discovery(this.setUp, log, () => this.postHostState());
    this.reviews = new Reviews(subscriptions);
    this.sidebar = new Sidebar(dist, (message) => this.receive(message).catch(showError));
    this.agent = new AgentProcess({
      script: vscode.Uri.joinPath(dist, 'agent.mjs').fsPath,
      log,
      options: () => ({ home: dataFolder(), roots: workspaceRoots() }),
      handlers: this.editorApi(),
    });
    subscriptions.push(
      log,
      this.models.onChange(() => this.postHostState()),
      this.agent.onStatus(() => {
        this.postHostState();
        if (this.agent.status.state !== 'ready') this.reviews.closeAll().catch(showError);
      }),
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration('holdfast') && this.postHostState(),
      ),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.agent.restart()),
    );
  }

  async newConversation(): Promise<void> {
    await this.agent.request('open', { fresh: true });
  }

  async startTour(): Promise<void> {
    this.models.setTouring(true);
    await this.sidebar.reveal();
    await this.newConversation();
    await this.tell('', { type: 'send', text: 'Show me what happens when a write is cut off.' });
  }

  async endTour(): Promise<void> {
    this.models.setTouring(false);
    await this.newConversation();
  }

  private editorApi(): Handlers<EditorApi> {
    return {
      ...editorModelsApi(this.setUp.agent),
      pullProgress: (pull) => this.discovery.update({ pull }),
      actions: (batch) => this.sidebar.post({ type: 'actions', ...batch }),
      opened: (snapshot) => {
        this.agent.sessionId = snapshot.session.id;
        this.sidebar.post({ type: 'snapshot', ...snapshot });
      },
      settings: readSettings,
      connection: () => this.models.connection(),
      unsavedText: ({ file }) => unsavedDocument(file)?.getText() ?? null,
      write: (request) =>
        request.byModel && this.agent.stopping ? { ok: false, error: 'the user pressed Stop' } : writeInEditor(request),
      confirm: async ({ question }) =>
        (await vscode.window.showWarningMessage(question, { modal: true }, 'Yes')) === 'Yes',
      openReview: (review) => this.reviews.start(review),
      closeReview: ({ callId }) => this.reviews.close(callId),
    };
  }

  private async receive(message: FromSidebar): Promise<unknown> {
    switch (message.type) {
      case 'sync':
        if (!this.models.describe()) void this.discovery.search();
        this.postHostState();
        return this.agent.status.state !== 'dead' && this.agent.request('sync');
      case 'intent':
        return this.tell(message.sessionId, message.intent);
      case 'showReview':
        return this.reviews.show(message.callId);
      case 'showChanges':
        return this.reviews.showChanges(message.file, await this.agent.request('original', { file: message.file }));
      case 'showText': {
        const found = await this.agent.request('text', message.source);
        return found && this.reviews.showText(found.path ?? 'text', found.text);
      }
      case 'saveAs':
        return this.saveAs(message.source);
      case 'openFile':
        return openFile(message.path, message.line);
      case 'copy':
        return vscode.env.clipboard.writeText(message.text);
      case 'findModels':
        return this.discovery.search();
      case 'useModel':
        return this.discovery.use(message.serverId, message.model);
      case 'pullModel':
        return this.discovery.pull(message.serverId);
      case 'command':
        return vscode.commands.executeCommand(`holdfast.${message.command}`);
    }
  }

  private async tell(sessionId: string, intent: Intent): Promise<void> {
    if (intent.type === 'stop') await Promise.all([this.agent.stopTurn(sessionId), this.reviews.closeAll()]);
    else await this.agent.request('intent', { sessionId, intent });
  }

  private async saveAs(source: TextRef): Promise<void> {
    const found = await this.agent.request('text', source);
    const [root] = workspaceRoots();
    const defaultUri = root
      ? vscode.Uri.joinPath(vscode.Uri.file(root), basename(found?.path ?? 'recovered.txt'))
      : undefined;
    const chosen = found && (await vscode.window.showSaveDialog({ defaultUri, title: 'Save the recovered text' }));
    if (chosen) await this.tell('', { type: 'saveText', source, file: chosen.fsPath });
  }

  private postHostState(): void {
    const host = { agent: this.agent.status, model: this.models.describe(), maxResumes: readSettings().maxResumes };
    this.sidebar.post({ type: 'host', host: { ...host, discovered: this.discovery.state } });
  }
}

async function openFile(path: string, line: number | undefined): Promise<void> {
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(absolutePath(workspaceRoots(), path)), {
    selection,
  });
}

function showError(error: unknown): void {
  void vscode.window.showErrorMessage(`Holdfast: ${describeError(error)}`);
}
