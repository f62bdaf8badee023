import * as vscode from 'vscode';
import { openDocument } from '../workspace';

/** Letters of many scripts, on which any two encodings differ. */
const SAMPLE = `${String.fromCharCode(...Array(0x1000).keys())}€─中體あ한😀`;

/** The encoding in which the editor has the file open, or would open or create it. */
export async function encodingInEditor(file: string): Promise<string> {
  const document = openDocument(file);
  if (document) return document.encoding;
  const uri = vscode.Uri.file(file);
  const usual = setting(uri);
  const languageIds = vscode.workspace.getConfiguration('files', uri).inspect('encoding')?.languageIds ?? [];
  if (languageIds.length === 0) return usual;

  // No API gives the language of a file that is not open. But the editor will encode text for it, by its language.
  const stored = Buffer.from(await vscode.workspace.encode(SAMPLE, { uri }));
  for (const encoding of new Set(languageIds.map((languageId) => setting({ uri, languageId })))) {
    if (stored.equals(await vscode.workspace.encode(SAMPLE, { encoding }))) return encoding;
  }
  return usual;
}

function setting(scope: vscode.ConfigurationScope): string {
  return vscode.workspace.getConfiguration('files', scope).get('encoding', 'utf8');
}
