import { realpath } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type CodeLens, type Connection, DiagnosticSeverity, Range } from 'vscode-languageserver/node';
import { ifMissing, logFailure } from '../../base/errors';
import type { Holdfast } from '../../index';
import type { EditorApi } from '../../protocol/agent';
import { remote } from '../../protocol/rpc';

const FIRST_LINE = Range.create(0, 0, 0, 1_000);
const UNFINISHED = {
  range: FIRST_LINE,
  severity: DiagnosticSeverity.Warning,
  source: 'Holdfast',
  message: 'This file is unfinished: the reply that wrote it was cut off.',
};

/** The warning and the "Continue writing" lens on kept partial files. */
export class KeptFileMarks {
  private marked: string[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly holdfast: Holdfast,
  ) {
    connection.onCodeLens(({ textDocument }) => this.lenses(textDocument.uri));
  }

  publish(): void {
    this.refresh().catch(logFailure('mark kept files'));
  }

  private async refresh(): Promise<void> {
    const earlier = this.marked;
    this.marked = await this.holdfast.keptFiles();
    for (const file of new Set([...earlier, ...this.marked])) {
      const diagnostics = this.marked.includes(file) ? [UNFINISHED] : [];
      await this.connection.sendDiagnostics({ uri: pathToFileURL(file).href, diagnostics });
    }
    await remote<EditorApi>(this.connection)('keptFilesChanged', { any: this.marked.length > 0 });
    await this.connection.sendRequest('workspace/codeLens/refresh');
  }

  private async lenses(uri: string): Promise<CodeLens[]> {
    const file = this.marked.length > 0 && (await realpath(fileURLToPath(uri)).catch(ifMissing));
    if (!file || !this.marked.includes(file)) return [];
    return [
      {
        range: FIRST_LINE,
        command: { title: 'Continue writing', command: 'holdfast.continueKept', arguments: [file] },
      },
      { range: FIRST_LINE, command: { title: 'Dismiss', command: 'holdfast.dismissKept', arguments: [file] } },
    ];
  }
}
