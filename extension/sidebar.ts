import * as vscode from 'vscode';
import type { FromSidebar, ToSidebar } from '../core/protocol';

/** The webview. It holds no state of its own, so it may be closed at any moment and sync again later. */
export class Sidebar {
  private view: vscode.WebviewView | undefined;

  constructor(
    private readonly dist: vscode.Uri,
    private readonly receive: (message: FromSidebar) => void,
  ) {}

  attach(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
    });
    view.webview.onDidReceiveMessage(this.receive);
    view.webview.options = { enableScripts: true, localResourceRoots: [this.dist] };
    view.webview.html = this.page(view.webview);
  }

  post(message: ToSidebar): void {
    void this.view?.webview.postMessage(message);
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand('holdfast.chat.focus');
  }

  private page(webview: vscode.Webview): string {
    const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(this.dist, name)).toString();
    const nonce = crypto.randomUUID();
    const own = webview.cspSource;
    const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${own}; font-src ${own}; base-uri 'none'; form-action 'none'`;
    return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Holdfast</title>
    <link rel="stylesheet" href="${asset('sidebar.css')}">
  </head>
  <body>
    <div id="root"></div>
    <script type="module" nonce="${nonce}" src="${asset('sidebar.js')}"></script>
  </body>
</html>`;
  }
}
