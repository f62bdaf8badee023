// Activation only registers. The rest is loaded, and the agent started, on first use.
import { createRequire } from 'node:module';
import * as vscode from 'vscode';
import type { FromSidebar } from '../core/protocol/sidebar';
import { COMMAND_NAMES } from './commandNames';
import type { Started } from './main';
import { showPage } from './sidebar/page';
import { HAS_KEPT_FILES } from './workspace';

const SEND_OFF_MS = 5;

let started: Started | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const holdfast = (): Started => {
    const main: typeof import('./main') = createRequire(__filename)('./main.cjs');
    started ??= main.start(context);
    return started;
  };
  const sidebar: vscode.WebviewViewProvider = {
    resolveWebviewView(view) {
      showPage(view.webview, context.extensionUri);
      const early: FromSidebar[] = [];
      const holding = view.webview.onDidReceiveMessage((message) => early.push(message));
      // Loading the rest would hold the page up on its way to the window.
      setTimeout(() => {
        holding.dispose();
        holdfast().attach(view, early);
      }, SEND_OFF_MS);
    },
  };
  const options = { webviewOptions: { retainContextWhenHidden: true } };
  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider('holdfast.chat', sidebar, options),
    ...COMMAND_NAMES.map((name) =>
      vscode.commands.registerCommand(`holdfast.${name}`, (argument: never) => holdfast().run(name, argument)),
    ),
  );
  // Kept partial files must get their warning even if the sidebar stays closed.
  if (context.workspaceState.get(HAS_KEPT_FILES)) holdfast();
}

export async function deactivate(): Promise<void> {
  await started?.stop();
}
