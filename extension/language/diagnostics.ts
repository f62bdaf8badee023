import * as vscode from 'vscode';
import type { Diagnostic } from '../../core/protocol/agent';
import { realPath } from '../workspace';

/** How long a language server gets to speak up after a write, and how long to be quiet before it counts as done. */
const FIRST_WORD_MS = 1_200;
const QUIET_MS = 300;
const LONGEST_MS = 3_000;

const NO_LANGUAGE_SERVER = ['plaintext', 'markdown', 'log', 'ignore'];

export async function readDiagnostics({ file, settle }: { file?: string; settle?: boolean }): Promise<Diagnostic[]> {
  if (file && settle) await settled(file);
  return vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
    const place = uri.scheme === 'file' && diagnostics.length > 0 ? realPath(uri.fsPath) : undefined;
    if (!place || (file && place !== file)) return [];
    return diagnostics
      .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
      .map(({ range, severity, message }) => ({
        file: place,
        line: range.start.line + 1,
        severity: severity === vscode.DiagnosticSeverity.Error ? ('error' as const) : ('warning' as const),
        message,
      }));
  });
}

async function settled(file: string): Promise<void> {
  const { uri, languageId } = await vscode.workspace.openTextDocument(file);
  if (NO_LANGUAGE_SERVER.includes(languageId)) return;
  const quiet = new Promise<void>((resolve) => {
    const finish = (): void => {
      listener.dispose();
      resolve();
    };
    const deadline = Date.now() + LONGEST_MS;
    let timer = setTimeout(finish, FIRST_WORD_MS);
    const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      if (!uris.some(({ fsPath }) => fsPath === uri.fsPath)) return;
      clearTimeout(timer);
      timer = setTimeout(finish, Math.min(QUIET_MS, deadline - Date.now()));
    });
  });
  // Many language servers only look at files that have a tab. One in the background disturbs nobody.
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const hasTab = tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === uri.fsPath);
  // A group has one preview tab, so a new one would close the one that the user is in.
  const preview = !vscode.window.tabGroups.activeTabGroup.activeTab?.isPreview;
  if (!hasTab)
    await vscode.commands.executeCommand('vscode.open', uri, { background: true, preserveFocus: true, preview });
  await quiet;
}
