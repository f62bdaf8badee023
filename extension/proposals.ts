import * as vscode from 'vscode';

export const PROPOSAL_SCHEME = 'holdfast-proposal';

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
