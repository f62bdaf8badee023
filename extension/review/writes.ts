// What only an editor knows about a write: the file may have unsaved changes.
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import type { Format, WriteRequest, WriteResult } from '../../core/protocol/writes';
import { hashOnDisk, readContents } from '../../core/workspace/files/contents';
import { strayBytesError } from '../../core/workspace/files/encoding';
import { CHANGED_MEANWHILE, checkWritable, writeGuarded } from '../../core/workspace/files/writer';
import { unsavedDocument } from '../workspace';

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

async function writeThroughBuffer(document: vscode.TextDocument, request: WriteRequest): Promise<void> {
  const { file, expected, content } = request;
  if (!content) throw new Error('it has unsaved changes');
  // The buffer has lost those bytes already, so saving it would destroy them.
  if (content.format.strays) throw strayBytesError(content.format, 'saving its unsaved changes');
  const before = document.getText();
  await checkWritable(file);
  const unchanged = (await readContents(file, document.encoding, before))?.hash === expected;
  if (!unchanged || document.getText() !== before) throw new Error(CHANGED_MEANWHILE);
  await replaceText(document, content.text);
  if (await saveAsItIs(document, request, content.format)) return;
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
