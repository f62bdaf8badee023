// Runs inside the extension host, where vitest cannot. ../extensionHost.test.ts starts it and reads the outcomes.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { hashOf } from '../../../core/workspace/files/contents';
import { UTF8 } from '../../../core/workspace/files/encoding';
import { Writes } from '../../../extension/review/writes';

const workspace = vscode.workspace.workspaceFolders[0].uri.fsPath;
const read = (file) => readFileSync(file, 'utf8');

/** Writes `text`, provided that the file still holds `expected`. */
const write = (file, expected, text) =>
  new Writes([]).write({
    id: 'test',
    file,
    expected: expected === null ? null : hashOf(expected),
    content: { text, format: UTF8 },
  });

/** Opens a file that holds `saved`, and types `typed` at its start. */
async function openUnsaved(name, saved, typed) {
  const file = join(workspace, name);
  writeFileSync(file, saved);
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(file));
  assert.ok(await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), typed)));
  assert.ok(editor.document.isDirty);
  return { file, document: editor.document };
}

const cases = {
  async 'activation registers every contributed command'() {
    const extension = vscode.extensions.getExtension('holdfast.holdfast');
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    const contributed = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.notEqual(contributed.length, 0);
    assert.deepEqual(
      contributed.filter((command) => !registered.includes(command)),
      [],
    );
  },

  async 'a write lands, with its folder and no temporary file'() {
    const file = join(workspace, 'new', 'café.txt');
    assert.deepEqual(await write(file, null, 'héllo\r\n'), { ok: true, hash: hashOf('héllo\r\n') });
    assert.equal(read(file), 'héllo\r\n');
    assert.equal(readdirSync(join(workspace, 'new')).length, 1);
  },

  async 'a write over a file that has changed is refused'() {
    const file = join(workspace, 'stale.txt');
    writeFileSync(file, 'changed by the user\n');
    assert.match((await write(file, 'as it was read\n', 'new\n')).error, /changed/);
    assert.equal(read(file), 'changed by the user\n');
  },

  async 'a write that has not seen the unsaved changes is refused'() {
    const { file, document } = await openUnsaved('typing.txt', 'saved\n', 'typed\n');
    assert.match((await write(file, 'saved\n', 'new\n')).error, /changed/);
    assert.equal(document.getText(), 'typed\nsaved\n');
    assert.equal(read(file), 'saved\n');
    await document.save();
  },

  async 'an unsaved buffer is edited and saved, and keeps its undo stack'() {
    const { file, document } = await openUnsaved('undo.txt', 'saved\n', 'typed\n');
    const edited = 'typed\nedited\n';
    assert.deepEqual(await write(file, 'typed\nsaved\n', edited), { ok: true, hash: hashOf(edited), merged: false });
    assert.deepEqual([read(file), document.getText(), document.isDirty], [edited, edited, false]);
    for (const earlier of ['typed\nsaved\n', 'saved\n']) {
      await vscode.commands.executeCommand('undo');
      assert.equal(document.getText(), earlier);
    }
    await document.save();
  },

  async 'saving an unsaved buffer does not run format-on-save'() {
    const formatter = vscode.languages.registerDocumentFormattingEditProvider(
      { pattern: '**/format.txt' },
      { provideDocumentFormattingEdits: () => [vscode.TextEdit.insert(new vscode.Position(0, 0), 'formatted\n')] },
    );
    const { file, document } = await openUnsaved('format.txt', 'saved\n', 'typed\n');
    // The user's own save shows that the formatter is in force. The editor drops a formatting that anything disturbs.
    for (let saves = 0; !read(file).startsWith('formatted\n'); saves++) {
      assert.ok(saves < 20, "the user's own save was never formatted");
      await document.save();
      await vscode.commands.executeCommand('type', { text: '!' });
    }
    assert.ok(document.isDirty);
    assert.deepEqual(await write(file, document.getText(), 'edited\n'), {
      ok: true,
      hash: hashOf('edited\n'),
      merged: false,
    });
    assert.equal(read(file), 'edited\n');
    formatter.dispose();
  },
};

export async function run(): Promise<void> {
  const outcomes = [];
  for (const [name, check] of Object.entries(cases)) {
    outcomes.push({
      name,
      failure: await check().then(
        () => undefined,
        (error) => error.stack,
      ),
    });
  }
  writeFileSync(join(workspace, 'outcomes.json'), JSON.stringify(outcomes));
}
