// Activation only registers. The agent starts on first use.
import { existsSync, readdirSync } from 'node:fs';
import * as vscode from 'vscode';
import { dataFolder, keptFolder } from '../core/store/places';
import { COMMANDS } from './commands';
import type { Holdfast } from './holdfast';
import { workspaceRoots } from './workspace';

let started: Promise<Holdfast> | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const holdfast = (): Promise<Holdfast> => {
    started ??= import('./holdfast').then(({ Holdfast }) => new Holdfast(context));
    return started;
  };
  const sidebar: vscode.WebviewViewProvider = {
    resolveWebviewView: async (view) => (await holdfast()).sidebar.attach(view),
  };
  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider('holdfast.chat', sidebar, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    ...Object.entries(COMMANDS).map(([name, run]) =>
      vscode.commands.registerCommand(`holdfast.${name}`, async (argument: never) => run(await holdfast(), argument)),
    ),
  );
  // Their warning must show even if the sidebar stays closed.
  if (hasKeptFiles()) void holdfast();
}

export async function deactivate(): Promise<void> {
  await (await started)?.agent.stop();
}

function hasKeptFiles(): boolean {
  const folder = keptFolder({ home: dataFolder(), roots: workspaceRoots() });
  return existsSync(folder) && readdirSync(folder).length > 0;
}
