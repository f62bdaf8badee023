// Joins the sidebar, the agent process and the editor.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { describeError } from '../core/errors';
import { absolutePath } from '../core/files/paths';
import type { EditorApi, FromSidebar, Intent, TextRef } from '../core/protocol';
import type { Handlers } from '../core/rpc';
import { dataFolder } from '../core/store/places';
import { AgentProcess } from './agentProcess';
import { Models } from './models';
import { Reviews } from './reviews';
import { readSettings } from './settings';
import { Sidebar } from './sidebar';
import { unsavedDocument, workspaceRoots } from './workspace';
import { writeInEditor } from './writes';

export class Holdfast {
  readonly sidebar: Sidebar;
  readonly agent: AgentProcess;
  readonly models: Models;
  private readonly reviews: Reviews;

  constructor({ extensionUri, secrets, subscriptions }: vscode.ExtensionContext) {
    const dist = vscode.Uri.joinPath(extensionUri, 'dist');
    const log = vscode.window.createOutputChannel('Holdfast', { log: true });
    this.models = new Models(secrets);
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
    this.models.touring = true;
    this.postHostState();
    await this.sidebar.reveal();
    await this.newConversation();
    await this.tell('', { type: 'send', text: 'Show me what happens when a write is cut off.' });
  }

  async endTour(): Promise<void> {
    this.models.touring = false;
    this.postHostState();
    await this.newConversation();
  }

  private editorApi(): Handlers<EditorApi> {
    return {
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
    this.sidebar.post({ type: 'host', host });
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
