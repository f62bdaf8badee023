// What only an editor knows about a write: the file may have unsaved changes.
import * as vscode from 'vscode';
import { describeError } from '../core/base/errors';
import type { WriteRequest, WriteResult } from '../core/protocol/writes';
import { hashOnDisk, readContents } from '../core/workspace/files/contents';
import { strayBytesError } from '../core/workspace/files/encoding';
import { CHANGED_MEANWHILE, checkWritable, writeGuarded } from '../core/workspace/files/writer';
import { unsavedDocument } from './workspace';

export async function writeInEditor(request: WriteRequest): Promise<WriteResult> {
  const document = unsavedDocument(request.file);
  if (!document) return writeGuarded(request);
  try {
    await writeThroughBuffer(document, request);
    return { ok: true, hash: await hashOnDisk(request.file) };
  } catch (error) {
    return { ok: false, error: describeError(error) };
  }
}

async function writeThroughBuffer(
  document: vscode.TextDocument,
  { file, expected, content }: WriteRequest,
): Promise<void> {
  if (!content) throw new Error('it has unsaved changes');
  // The buffer has lost those bytes already, so saving it would destroy them.
  if (content.format.strays) throw strayBytesError(content.format, 'saving its unsaved changes');
  const before = document.getText();
  await checkWritable(file);
  const unchanged = (await readContents(file, document.encoding, before))?.hash === expected;
  if (!unchanged || document.getText() !== before) throw new Error(CHANGED_MEANWHILE);
  await replaceText(document, content.text);
  if (await saveAsItIs(document)) return;
  await replaceText(document, before);
  throw new Error('the editor could not save it');
}

/** Replaces only the part that differs, so that cursors and folds elsewhere stay where they are. */
async function replaceText(document: vscode.TextDocument, newText: string): Promise<void> {
  const linesOf = (text: string): string[] => text.split(/(?<=\n)/);
  const [before, after] = [linesOf(document.getText()), linesOf(newText)];
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const edit = new vscode.WorkspaceEdit();
  const range = document.validateRange(new vscode.Range(head, 0, before.length - tail, 0));
  edit.replace(document.uri, range, after.slice(head, after.length - tail).join(''));
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error(CHANGED_MEANWHILE);
}

/** `document.save()` would run format-on-save. The command that skips it acts on the active editor only. */
async function saveAsItIs(document: vscode.TextDocument): Promise<boolean> {
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Active, preserveFocus: true });
  await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting');
  return !document.isDirty;
}
