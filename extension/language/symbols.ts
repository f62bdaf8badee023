// Definitions, references, symbols and renames, from the editor's own providers. Nothing is changed here.

import * as vscode from 'vscode';
import type { Renaming, Rewrite, SymbolPlace, SymbolQuery } from '../../core/protocol/language';
import { realPath } from '../workspace';
import { whenUnderstood } from './diagnostics';

/** A name's first use may be in a comment, where no provider knows it. */
const USES_TRIED = 10;
const LINE_LENGTH = 200;

type Listed = vscode.SymbolInformation & { children?: Listed[]; range?: vscode.Range };

async function ask<Answer>(provider: string, ...args: unknown[]): Promise<Answer | undefined> {
  return vscode.commands.executeCommand<Answer | undefined>(`vscode.execute${provider}Provider`, ...args);
}

export async function findSymbol({ what, symbol = '', file, line }: SymbolQuery): Promise<SymbolPlace[]> {
  if (!file) return listed((await ask<Listed[]>('WorkspaceSymbol', symbol)) ?? []);
  const document = await whenUnderstood(file);
  if (what === 'symbols') return listed((await ask<Listed[]>('DocumentSymbol', document.uri)) ?? [], document.uri);
  for (const position of usesOf(document, symbol, line).slice(0, USES_TRIED)) {
    const found = await ask<(vscode.Location | vscode.LocationLink)[]>(
      what === 'definition' ? 'Definition' : 'Reference',
      document.uri,
      position,
    );
    if (found?.length) return Promise.all(found.map(withItsLine));
  }
  return [];
}

export async function planRename({ file, line, symbol, newName }: Renaming): Promise<Rewrite[]> {
  const document = await whenUnderstood(file);
  const edit = await ask<vscode.WorkspaceEdit>(
    'DocumentRename',
    document.uri,
    usesOf(document, symbol, line)[0],
    newName,
  );
  const rewrites = (edit?.entries() ?? []).map(async ([uri, edits]) => {
    const changed = await vscode.workspace.openTextDocument(uri);
    const from = changed.getText();
    const to = edits
      .toSorted((a, b) => b.range.start.compareTo(a.range.start))
      .reduce(
        (text, { range, newText }) =>
          text.slice(0, changed.offsetAt(range.start)) + newText + text.slice(changed.offsetAt(range.end)),
        from,
      );
    return { file: realPath(uri.fsPath), from, to };
  });
  return Promise.all(rewrites);
}

function usesOf(document: vscode.TextDocument, symbol: string, line?: number): vscode.Position[] {
  const whole = new RegExp(`(?<![\\w$])${symbol.replace(/[^\w]/g, '\\$&')}(?![\\w$])`, 'g');
  const all = Array.from(document.getText().matchAll(whole), ({ index }) =>
    document.positionAt(index + symbol.lastIndexOf('.') + 1),
  );
  const wanted = all.filter((position) => !line || position.line === line - 1);
  if (wanted.length === 0) throw new Error(`it does not occur ${line ? `on line ${line}` : 'in that file'}`);
  return wanted;
}

async function withItsLine(place: vscode.Location | vscode.LocationLink): Promise<SymbolPlace> {
  const [uri, { start }] =
    'uri' in place ? [place.uri, place.range] : [place.targetUri, place.targetSelectionRange ?? place.targetRange];
  const { text } = (await vscode.workspace.openTextDocument(uri)).lineAt(start.line);
  return { file: realPath(uri.fsPath), line: start.line + 1, text: text.trim().slice(0, LINE_LENGTH) };
}

function listed(symbols: Listed[], within?: vscode.Uri, indent = ''): SymbolPlace[] {
  return symbols.flatMap(({ name, kind, location, range, children = [] }) => [
    {
      file: realPath((within ?? location.uri).fsPath),
      line: ((range ?? location.range)?.start.line ?? 0) + 1,
      text: `${indent}${vscode.SymbolKind[kind].toLowerCase()} ${name}`,
    },
    ...(indent ? [] : listed(children, within, '  ')),
  ]);
}
