// Tells the sidebar which file the user is looking at, so that "this" in a message means something.
import * as vscode from 'vscode';
import { clip } from '../../core/base/text';
import { dataFolder } from '../../core/journal/places';
import type { Attachment } from '../../core/session/types';
import { locate } from '../../core/workspace/files/locate';
import { workspaceRoots } from '../workspace';
import { selectionIn } from './editorActions';
import type { Sidebar } from './sidebar';

const SETTLE_MS = 60;
/** The user did not ask for it to be sent, so it stays small. */
const MAX_SELECTION = 4_000;

export class OpenFile implements vscode.Disposable {
  private settling: NodeJS.Timeout | undefined;
  private looks = 0;
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(() => this.changed()),
    vscode.window.onDidChangeTextEditorSelection(() => this.changed()),
  ];

  constructor(
    private readonly sidebar: Sidebar,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  changed(): void {
    clearTimeout(this.settling);
    if (this.sidebar.isLoaded) this.settling = setTimeout(() => this.post(), SETTLE_MS);
  }

  dispose(): void {
    clearTimeout(this.settling);
    for (const listener of this.listeners) listener.dispose();
  }

  private async post(): Promise<void> {
    const look = ++this.looks;
    const attachment = await describe(vscode.window.activeTextEditor).catch(
      (error: Error) => void this.log.warn(error.message),
    );
    if (look === this.looks) this.sidebar.post({ type: 'openFileChanged', attachment });
  }
}

/** Only a file that the model could read unasked, in the workspace. */
async function describe(editor: vscode.TextEditor | undefined): Promise<Attachment | undefined> {
  const roots = workspaceRoots();
  if (editor?.document.uri.scheme !== 'file' || roots.length === 0) return undefined;
  const { path, secret, ignored, caution } = await locate({ roots, home: dataFolder() }, editor.document.uri.fsPath);
  if (secret || ignored || caution) return undefined;
  if (editor.selection.isEmpty) return { kind: 'open', label: path, text: `The user has ${path} open in the editor.` };
  const { label, text } = selectionIn(editor);
  return { kind: 'open', label, text: `The user has this selected in the editor: ${clip(text, MAX_SELECTION)}` };
}
