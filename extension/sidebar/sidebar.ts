import * as vscode from 'vscode';
import type { PageRequest } from '../../core/protocol/setUp';
import type { FromSidebar, ToSidebar } from '../../core/protocol/sidebar';

/** What a sync would not bring back is held until the page has loaded. */
const NOT_IN_A_SYNC: ToSidebar['type'][] = ['compose', 'focus', 'openList', 'openPage', 'unsent', 'deleted'];

/** The webview. It saves only unsent messages, and a sync brings back the rest, so it may close at any moment. */
export class Sidebar {
  private view: vscode.WebviewView | undefined;
  private listening = false;
  private readonly visibilityChanged = new vscode.EventEmitter<void>();
  readonly onVisibility = this.visibilityChanged.event;
  private readonly held: ToSidebar[] = [];

  constructor(private readonly receive: (message: FromSidebar) => void) {}

  /** `early`: what the page has said already. */
  attach(view: vscode.WebviewView, early: FromSidebar[] = []): void {
    this.view = view;
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
    });
    view.onDidChangeVisibility(() => this.visibilityChanged.fire());
    this.visibilityChanged.fire();
    this.listening = false;
    const hear = (message: FromSidebar): void => {
      this.listening = true;
      for (const held of this.held.splice(0)) this.post(held);
      this.receive(message);
    };
    view.webview.onDidReceiveMessage(hear);
    for (const message of early) hear(message);
  }

  post(message: ToSidebar): void {
    if (this.view && this.listening) void this.view.webview.postMessage(message);
    else if (NOT_IN_A_SYNC.includes(message.type)) this.held.push(message);
  }

  get isLoaded(): boolean {
    return this.listening;
  }

  get isVisible(): boolean {
    return this.view?.visible ?? false;
  }

  /** The number on the activity bar's entry. Zero shows none. */
  setBadge(badge: vscode.ViewBadge): void {
    if (this.view) this.view.badge = badge;
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand('holdfast.chat.focus');
  }

  /** Reveals the shown conversation, with the keyboard in its message box. */
  async focus(): Promise<void> {
    await this.reveal();
    this.post({ type: 'focus' });
  }

  async openPage(request: PageRequest): Promise<void> {
    await this.reveal();
    this.post({ type: 'openPage', request });
  }
}
