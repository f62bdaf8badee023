import { existsSync, realpathSync } from 'node:fs';
import * as vscode from 'vscode';

/** The key of a workspace's flag, which lets activation know without reading the data folder. */
export const HAS_KEPT_FILES = 'hasKeptFiles';

/** The open folders, with links resolved as the command resolves them, so that both find the same sessions. */
export function workspaceRoots(): string[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => realPath(uri.fsPath));
}

/** The file's buffer, if it has unsaved changes. */
export function unsavedDocument(file: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.isDirty && holds(document, file));
}

export function unsavedFiles(): string[] {
  const documents = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
  return documents.map(({ uri }) => realPath(uri.fsPath));
}

export function openDocument(file: string): vscode.TextDocument | undefined {
  return unsavedDocument(file) ?? vscode.workspace.textDocuments.find((document) => holds(document, file));
}

/** The file may have been opened through a link. */
function holds({ uri }: vscode.TextDocument, file: string): boolean {
  return uri.scheme === 'file' && realPath(uri.fsPath) === file;
}

export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}

export function tabsOf(file: string): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(
    ({ input }) =>
      input instanceof vscode.TabInputText && input.uri.scheme === 'file' && realPath(input.uri.fsPath) === file,
  );
}
