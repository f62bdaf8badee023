// Read-only documents: drafts, and the earlier side of a diff. Nothing here touches the disk.
import { parse } from 'node:path';
import * as vscode from 'vscode';
import type { ChangedFile } from '../../core/protocol/agent';

const SCHEME = 'holdfast';
export const PROPOSAL_SCHEME = 'holdfast-proposal';

export class TextViews implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(subscriptions: vscode.Disposable[]) {
    subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query)),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.query) ?? '';
  }

  document(path: string, text: string): vscode.Uri {
    const key = crypto.randomUUID();
    this.texts.set(key, text);
    return uriOf(SCHEME, path, key);
  }

  update(uri: vscode.Uri, text: string): void {
    if (this.texts.get(uri.query) === text) return;
    this.texts.set(uri.query, text);
    this.changed.fire(uri);
  }

  async showText(path: string, text: string, what: string): Promise<void> {
    const { name, ext } = parse(path);
    await vscode.window.showTextDocument(this.document(`${name} (${what})${ext}`, text), { preview: true });
  }

  async showAllChanges(files: ChangedFile[], title: string): Promise<void> {
    if (files.length === 0) throw new Error('There are no changes to show.');
    const rows = files.map((changed) => [vscode.Uri.file(changed.file), ...this.sidesOf(changed)]);
    await vscode.commands.executeCommand('vscode.changes', title, rows);
  }

  private sidesOf({ file, before, after }: ChangedFile): vscode.Uri[] {
    return [this.document(file, before), after === undefined ? vscode.Uri.file(file) : this.document(file, after)];
  }
}

/** The path's ending picks the language. */
export function uriOf(scheme: string, path: string, key: string): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${path.replace(/^[/\\]+/, '')}`, query: key });
}

/** Holds proposed texts in memory, as files that the diff editor may edit. Each is known by its URI's query. */
export class Proposals implements vscode.FileSystemProvider {
  readonly contents = new Map<string, Uint8Array>();
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  stat(uri: vscode.Uri): vscode.FileStat {
    // A constant time and size, so that the editor never suspects a change behind its back.
    return { type: uri.path === '/' ? vscode.FileType.Directory : vscode.FileType.File, ctime: 0, mtime: 0, size: 0 };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    const bytes = this.contents.get(uri.query);
    if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
    return bytes;
  }

  writeFile(uri: vscode.Uri, bytes: Uint8Array): void {
    if (this.contents.has(uri.query)) this.contents.set(uri.query, bytes);
  }

  watch = (): vscode.Disposable => vscode.Disposable.from();
  readDirectory = refuse;
  createDirectory = refuse;
  delete = refuse;
  rename = refuse;
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions('A proposal can only be edited.');
}
