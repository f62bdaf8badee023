// What the sidebar and the commands ask of the editor itself.

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { dataFolder } from '../../core/journal/places';
import type { Attachment } from '../../core/session/types';
import { absolutePath, shownPath } from '../../core/workspace/files/paths';
import { realPath, workspaceRoots } from '../workspace';

export async function openFile(path: string, line: number | undefined): Promise<void> {
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  const uri = vscode.Uri.file(absolutePath(workspaceRoots(), path));
  await vscode.commands.executeCommand('vscode.open', uri, { selection });
}

/** Opens it at its lens on the first line, and beside a tab that is not a file, such as the walkthrough. */
export async function showKeptFile(file: string): Promise<void> {
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  const viewColumn = activeTab && !activeTab.input ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
  await vscode.window.showTextDocument(vscode.Uri.file(file), { viewColumn, preserveFocus: true, preview: false });
}

export async function insertAtCursor(text: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error('Open a file and put the cursor where the code should go.');
  if (!(await editor.edit((edit) => edit.replace(editor.selection, text))))
    throw new Error('That editor is read-only.');
}

export async function askWhereToSave(suggested: string): Promise<string | undefined> {
  const defaultUri = vscode.Uri.file(suggested);
  return (await vscode.window.showSaveDialog({ defaultUri, title: 'Save the recovered text' }))?.fsPath;
}

export function selectedText(): Attachment {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) throw new Error('Select some text in an editor first.');
  return selectionIn(editor);
}

export function selectionIn({ document, selection }: vscode.TextEditor): Attachment {
  const last = selection.end.character === 0 ? selection.end.line : selection.end.line + 1;
  const lines = `${selection.start.line + 1}-${last}`;
  const path = shownPath(workspaceRoots(), realPath(document.uri.fsPath));
  const text = `${path}, lines ${lines}:\n${document.getText(selection)}`;
  return { kind: 'selection', label: `${basename(path)}:${lines}`, text };
}

export async function openMcpConfig(): Promise<void> {
  const file = join(dataFolder(), 'mcp.json');
  mkdirSync(dataFolder(), { recursive: true, mode: 0o700 });
  if (!existsSync(file)) writeFileSync(file, '{\n  "mcpServers": {}\n}\n', { mode: 0o600 });
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}
