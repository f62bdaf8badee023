import { existsSync, realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import { isNotebook } from '../core/workspace/files/paths';

const PRINTED = /^text\/plain$|\.notebook\.(?:stdout|stderr|error)$/;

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
  const documents = [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments];
  return documents
    .filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file')
    .map(({ uri }) => realPath(uri.fsPath));
}

/** A notebook in its own editor is no text document. */
export function unsavedNotebook(file: string): vscode.NotebookDocument | undefined {
  return vscode.workspace.notebookDocuments.find((notebook) => notebook.isDirty && holds(notebook, file));
}

/** The file as the user sees it, if that is not what is saved. */
export function unsavedText(file: string): string | null {
  const notebook = unsavedNotebook(file);
  if (!notebook || !isNotebook(file)) return unsavedDocument(file)?.getText() ?? null;
  return JSON.stringify({ cells: notebook.getCells().map(cellAsSaved) }, null, 1);
}

/** Enough of Jupyter's format for reading. It is never written. */
function cellAsSaved({ kind, document, outputs }: vscode.NotebookCell): object {
  return {
    cell_type: kind === vscode.NotebookCellKind.Code ? 'code' : 'markdown',
    source: document.getText(),
    outputs: outputs
      .flatMap(({ items }) => items)
      .map(({ mime, data }) =>
        PRINTED.test(mime) ? { text: new TextDecoder().decode(data) } : { data: { [mime]: '' } },
      ),
  };
}

export function openDocument(file: string): vscode.TextDocument | undefined {
  return unsavedDocument(file) ?? vscode.workspace.textDocuments.find((document) => holds(document, file));
}

/** The file may have been opened through a link. */
function holds({ uri }: { uri: vscode.Uri }, file: string): boolean {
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
