// Activation only registers. The rest is loaded, and the agent started, on first use.
import { createRequire } from 'node:module';
import * as vscode from 'vscode';
import { COMMAND_NAMES } from './commandNames';
import type { Started } from './main';
import { HAS_KEPT_FILES } from './workspace';

let started: Started | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const holdfast = (): Started => {
    const main: typeof import('./main') = createRequire(__filename)('./main.cjs');
    started ??= main.start(context);
    return started;
  };
  const sidebar: vscode.WebviewViewProvider = { resolveWebviewView: (view) => holdfast().attach(view) };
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
