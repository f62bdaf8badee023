// Which files were saved through the editor, so that a command running meanwhile is not held to have changed them.
import * as vscode from 'vscode';
import { realPath } from './workspace';

export class Saves {
  private readonly times = new Map<string, number>();

  constructor(subscriptions: vscode.Disposable[]) {
    subscriptions.push(
      vscode.workspace.onDidSaveTextDocument(({ uri }) => uri.scheme === 'file' && this.record(realPath(uri.fsPath))),
    );
  }

  record(file: string): void {
    this.times.set(file, Date.now());
  }

  since(time: number): string[] {
    return [...this.times].filter(([, saved]) => saved > time).map(([file]) => file);
  }
}
