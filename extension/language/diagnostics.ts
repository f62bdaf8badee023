import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { withLineFeeds } from '../../core/base/text';
import type { Diagnostic } from '../../core/protocol/agent';
import { readContents } from '../../core/workspace/files/contents';
import { realPath, tabsOf } from '../workspace';

/** How long a language server gets to speak up after a write, and how long to be quiet before it counts as done. */
const FIRST_WORD_MS = 1_200;
const QUIET_MS = 300;
const LONGEST_MS = 3_000;
const LOADING_MS = 60_000;

const NO_LANGUAGE_SERVER = ['plaintext', 'markdown', 'log', 'ignore'];
const TYPESCRIPT = /\.[cm]?[jt]sx?$/i;

interface TypeScriptAnswer {
  body?: { start: { line: number }; text: string; category: string }[];
}

export async function readDiagnostics({ file, settle }: { file?: string; settle?: boolean }): Promise<Diagnostic[]> {
  if (file && TYPESCRIPT.test(file) && tabsOf(file).length === 0)
    return askTypeScript(await vscode.workspace.openTextDocument(file), file);
  if (file && settle) await settled(await vscode.workspace.openTextDocument(file));
  return vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
    const place = uri.scheme === 'file' && diagnostics.length > 0 ? realPath(uri.fsPath) : undefined;
    if (!place || (file && place !== file)) return [];
    return diagnostics
      .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
      .map(({ range, severity, message }) => ({
        file: place,
        line: range.start.line + 1,
        severity: severity === vscode.DiagnosticSeverity.Error ? ('error' as const) : ('warning' as const),
        message,
      }));
  });
}

/** While it loads a project, the TypeScript server answers from one file alone, so this waits for that. */
export async function whenUnderstood(file: string): Promise<vscode.TextDocument> {
  const document = await vscode.workspace.openTextDocument(file);
  if (TYPESCRIPT.test(file)) await askTypeScript(document, file, LOADING_MS);
  return document;
}

async function settled({ uri, languageId }: vscode.TextDocument): Promise<void> {
  if (NO_LANGUAGE_SERVER.includes(languageId)) return;
  await new Promise<void>((resolve) => {
    const finish = (): void => {
      listener.dispose();
      resolve();
    };
    const deadline = Date.now() + LONGEST_MS;
    let timer = setTimeout(finish, FIRST_WORD_MS);
    const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      if (!uris.some(({ fsPath }) => fsPath === uri.fsPath)) return;
      clearTimeout(timer);
      timer = setTimeout(finish, Math.min(QUIET_MS, deadline - Date.now()));
    });
  });
}

/** The editor's TypeScript server reports only on files that have a tab, but it answers about any. */
async function askTypeScript(
  document: vscode.TextDocument,
  file: string,
  patience = 2 * LONGEST_MS,
): Promise<Diagnostic[]> {
  const extension = vscode.extensions.getExtension('vscode.typescript-language-features');
  if (!extension) return [];
  await extension.activate();
  // The editor takes a moment to follow the disk.
  const saved = withLineFeeds((await readContents(file, document.encoding))?.text ?? '');
  for (let waited = 0; waited < LONGEST_MS && withLineFeeds(document.getText()) !== saved; waited += 50)
    await sleep(50);
  const asking = Promise.all(
    ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'].map((kind) =>
      vscode.commands.executeCommand<TypeScriptAnswer | undefined>('typescript.tsserverRequest', kind, {
        file: document.uri,
      }),
    ),
  );
  return (await Promise.race([asking, sleep(patience, [])]))
    .flatMap((answer) => answer?.body ?? [])
    .map(({ start, text, category }) => ({
      file,
      line: start.line,
      severity: category === 'error' ? 'error' : 'warning',
      message: text,
    }));
}
