// What only an editor knows about a write: the file may have unsaved changes.
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import type { Format, WriteRequest, WriteResult } from '../../core/protocol/writes';
import { mergeText, replacements } from '../../core/workspace/edits/merge';
import { asSaved, hashOnDisk, readContents } from '../../core/workspace/files/contents';
import { strayBytesError } from '../../core/workspace/files/encoding';
import { CHANGED_MEANWHILE, checkWritable, writeGuarded } from '../../core/workspace/files/writer';
import { realPath, tabsOf, unsavedDocument, unsavedNotebook } from '../workspace';

/** Each keystroke between working out an edit and applying it makes the editor refuse the edit. */
const TRIES = 20;

/** A file that was typed in this recently may be typed in again before the editor has followed the disk. */
const STILL_TYPING_MS = 30_000;

export class Writes {
  private typed: { document: vscode.TextDocument; at: number } | undefined;

  constructor(subscriptions: vscode.Disposable[]) {
    subscriptions.push(
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.isDirty && document.uri.scheme === 'file') this.typed = { document, at: Date.now() };
      }),
    );
  }

  async write(request: WriteRequest): Promise<WriteResult> {
    if (unsavedNotebook(request.file))
      return { ok: false, error: 'the notebook has unsaved changes. The user must save it first' };
    try {
      const document = (await this.beingTypedIn(request)) ?? unsavedDocument(request.file);
      if (document)
        return { ok: true, merged: await writeThroughBuffer(document, request), hash: await hashOnDisk(request.file) };
      const tabs = request.content ? [] : tabsOf(request.file);
      const result = await writeGuarded(request);
      if (result.ok && tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
      return result;
    } catch (error) {
      return { ok: false, error: describeError(error) };
    }
  }

  /** A saved buffer counts only if it has followed the disk, since saving it again would undo what it has missed. */
  private async beingTypedIn({ file, base, content }: WriteRequest): Promise<vscode.TextDocument | undefined> {
    const { document, at = 0 } = this.typed ?? {};
    if (!document || base === undefined || content?.format.strays || Date.now() - at > STILL_TYPING_MS)
      return undefined;
    if (vscode.window.activeTextEditor?.document !== document || realPath(document.uri.fsPath) !== file)
      return undefined;
    // A keystroke reaches us before the news that the buffer is unsaved.
    for (let tries = 0; tries < TRIES; tries++, await sleep(50))
      if (document.isDirty || (await readContents(file, document.encoding))?.text === document.getText())
        return document;
    return undefined;
  }
}

/** True if the file now also holds what the user has typed meanwhile. */
async function writeThroughBuffer(document: vscode.TextDocument, request: WriteRequest): Promise<boolean> {
  const { file, expected, content } = request;
  if (!content) throw new Error('it has unsaved changes');
  // The buffer has lost those bytes already, so saving it would destroy them.
  if (content.format.strays) throw strayBytesError(content.format, 'saving its unsaved changes');
  const { base = document.getText() } = request;
  await checkWritable(file);
  if (request.base === undefined && (await readContents(file, document.encoding, base))?.hash !== expected)
    throw new Error(CHANGED_MEANWHILE);
  const wanted = content.text.replace(/\r?\n/g, document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n');
  await changeText(document, base, wanted);
  const version = document.version;
  // A save that typing has overtaken is no failure: the change is in the buffer, and goes with the next save.
  if ((await saveAsItIs(document, request, content.format)) || document.version !== version)
    return document.isDirty || (await hashOnDisk(file)) !== (await asSaved({ ...content, text: wanted })).hash;
  await changeText(document, wanted, base);
  throw new Error('the editor could not save it');
}

/** Replaces only the lines that differ, so that cursors and folds elsewhere stay where they are. */
async function changeText(document: vscode.TextDocument, from: string, to: string): Promise<void> {
  for (let tries = 0; tries < TRIES; tries++) {
    const [now, version] = [document.getText(), document.version];
    const merged = now === from ? to : await mergeText(from, now, to);
    if (merged === undefined) break;
    const parts = (await replacements(now, merged)) ?? [{ from: 0, to: document.lineCount, lines: [merged] }];
    const edit = new vscode.WorkspaceEdit();
    for (const part of parts)
      edit.replace(
        document.uri,
        document.validateRange(new vscode.Range(part.from, 0, part.to, 0)),
        part.lines.join(''),
      );
    if (document.version === version && (await vscode.workspace.applyEdit(edit))) return;
  }
  throw new Error(CHANGED_MEANWHILE);
}

/** Saves with no format-on-save, and without showing the document. */
async function saveAsItIs(document: vscode.TextDocument, request: WriteRequest, format: Format): Promise<boolean> {
  const text = document.getText();
  // The command that skips formatting acts on the active editor only.
  if (vscode.window.activeTextEditor?.document === document && (await saveActive(document))) return true;
  if (!(await document.save())) return false;
  if (document.isDirty || document.getText() === text) return true;
  // Saving has reformatted it. The buffer is clean now, so it follows the file back to the text that was approved.
  const restored = await writeGuarded({
    ...request,
    expected: await hashOnDisk(request.file),
    content: { text, format },
  });
  if (!restored.ok)
    vscode.window.showWarningMessage(`${request.file} was saved, but stays reformatted: ${restored.error}.`);
  return true;
}

/** `isDirty` cannot tell whether it was saved, since the user may have typed on. */
async function saveActive(document: vscode.TextDocument): Promise<boolean> {
  let saved = false;
  const listener = vscode.workspace.onDidSaveTextDocument((each) => {
    saved ||= each === document;
  });
  try {
    await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting');
    return saved;
  } finally {
    listener.dispose();
  }
}
