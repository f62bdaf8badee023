// Review after the fact, in the editor's own diff: Keep and Undo on each hunk, and going from one to the next.

import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { AgentApi } from '../../core/protocol/agent';
import type { ReviewIntent } from '../../core/protocol/intents';
import type { FileReview, ReviewHunk } from '../../core/protocol/review';
import type { Remote } from '../../core/protocol/rpc';
import { showError } from '../messages';
import { realPath } from '../workspace';
import type { TextViews } from './textViews';

/** After the last keystroke. */
const SETTLE_MS = 250;

interface Shown {
  sessionId: string;
  hunks: ReviewHunk[];
  /** The document of its earlier side. */
  before: vscode.Uri;
}

/** What a lens asks for. */
export type HunkTarget = Pick<ReviewIntent, 'file' | 'hunk'>;

export class Changes implements vscode.CodeLensProvider {
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  /** By file, for as long as its diff is open. */
  private readonly shown = new Map<string, Shown>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    subscriptions: vscode.Disposable[],
    private readonly views: TextViews,
    private readonly agent: Remote<AgentApi>,
  ) {
    subscriptions.push(
      vscode.languages.registerCodeLensProvider({ scheme: 'file' }, this),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.shownIn(document) && this.refreshSoon()),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.forget(uri)),
      vscode.window.onDidChangeActiveTextEditor(() => this.announce()),
    );
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const file = this.shown.size > 0 ? realPath(document.uri.fsPath) : '';
    return (this.shown.get(file)?.hunks ?? []).flatMap((hunk) => {
      const place = document.validateRange(new vscode.Range(hunk.from, 0, hunk.from, 0));
      const lens = (title: string, command: string): vscode.CodeLens =>
        new vscode.CodeLens(place, { title, command, arguments: [{ file, hunk }] });
      return [lens('Keep', 'holdfast.keepChange'), lens('Undo', 'holdfast.undoChange')];
    });
  }

  /** Opens it at a line, by default that of its first hunk. */
  async showFile(sessionId: string, file: string, line?: number): Promise<void> {
    const [diff] = await this.agent('unreviewed', { sessionId, file });
    // A conflict can name a file whose changes have all been kept.
    if (!diff) return this.views.showAllChanges(await this.agent('changedFiles', { sessionId, file }), basename(file));
    const at = line ?? diff.hunks[0]?.from ?? 0;
    const title = `${basename(file)} (changed by Holdfast)`;
    await vscode.commands.executeCommand('vscode.diff', ...this.sidesOf(sessionId, diff), title, {
      selection: new vscode.Range(at, 0, at, 0),
    });
    this.announce();
  }

  async showAll(sessionId: string): Promise<void> {
    const diffs = await this.agent('unreviewed', { sessionId });
    if (diffs.length === 0) throw new Error('This conversation has no changes that you have not kept.');
    const rows = diffs.map((diff) => [vscode.Uri.file(diff.file), ...this.sidesOf(sessionId, diff)]);
    await vscode.commands.executeCommand('vscode.changes', 'Changed in this conversation', rows);
    this.announce();
  }

  /** Without a target it acts at the cursor, and then goes on to the next hunk. */
  async settleHunk(choice: ReviewIntent['choice'], target?: HunkTarget): Promise<void> {
    const { file, line, shown } = target?.hunk
      ? { ...target, line: 0, shown: this.shown.get(target.file) }
      : this.atCursor();
    const hunk = target?.hunk ?? shown?.hunks.find(({ from, to }) => from <= line && line <= Math.max(from, to - 1));
    if (!shown || !hunk) throw new Error('There is no change at the cursor.');
    await this.agent('review', { sessionId: shown.sessionId, intent: { type: 'review', choice, file, hunk } });
    await this.refresh();
    if (!target?.hunk) await this.goFrom(shown.sessionId, file, hunk.from - 1, 1);
  }

  async settleFile(choice: ReviewIntent['choice']): Promise<void> {
    const { file, shown } = this.atCursor();
    if (!shown) throw new Error('Open a file from the list of changes first.');
    await this.agent('review', { sessionId: shown.sessionId, intent: { type: 'review', choice, file } });
    await this.refresh();
    await this.goFrom(shown.sessionId, file, 0, 1);
  }

  go(sessionId: string, step: 1 | -1): Promise<void> {
    const { file, line, shown } = this.atCursor();
    return this.goFrom(shown?.sessionId ?? sessionId, file, shown ? line : -1, step);
  }

  /** For when something may have been kept or undone elsewhere. */
  refreshSoon(): void {
    clearTimeout(this.timer);
    if (this.shown.size > 0) this.timer = setTimeout(() => this.refresh().catch(showError), SETTLE_MS);
  }

  /** Past the last hunk of the last file, it begins again. */
  private async goFrom(sessionId: string, file: string, line: number, step: 1 | -1): Promise<void> {
    const diffs = await this.agent('unreviewed', { sessionId });
    const stops = diffs.flatMap((diff) =>
      (diff.hunks.length > 0 ? diff.hunks : [{ from: 0 }]).map(({ from }) => ({ file: diff.file, from })),
    );
    if (step < 0) stops.reverse();
    const ahead = stops.find((stop) => stop.file === file && (stop.from - line) * step > 0);
    const next = ahead ?? stops[stops.findLastIndex((stop) => stop.file === file) + 1] ?? stops[0];
    if (next) await this.showFile(sessionId, next.file, next.from);
    else vscode.window.setStatusBarMessage('Holdfast: no changes are left to review', 5_000);
  }

  private async refresh(): Promise<void> {
    for (const [file, shown] of this.shown) {
      const [diff] = await this.agent('unreviewed', { sessionId: shown.sessionId, file });
      shown.hunks = diff?.hunks ?? [];
      const document = vscode.workspace.textDocuments.find((each) => this.shownIn(each) === shown);
      this.views.update(shown.before, diff?.before ?? document?.getText() ?? '');
    }
    this.announce();
  }

  private sidesOf(sessionId: string, { file, before, after, hunks }: FileReview): vscode.Uri[] {
    const earlier = this.shown.get(file)?.before ?? this.views.document(file, before);
    this.views.update(earlier, before);
    this.shown.set(file, { sessionId, hunks, before: earlier });
    return [earlier, after === undefined ? vscode.Uri.file(file) : this.views.document(file, after)];
  }

  private forget(uri: vscode.Uri): void {
    for (const [file, { before }] of this.shown) if (before.toString() === uri.toString()) this.shown.delete(file);
    if (uri.scheme !== 'file') this.announce();
  }

  private atCursor(): { file: string; line: number; shown?: Shown } {
    const editor = vscode.window.activeTextEditor;
    const file = editor ? realPath(editor.document.uri.fsPath) : '';
    return { file, line: editor?.selection.active.line ?? 0, shown: this.shown.get(file) };
  }

  private shownIn({ uri }: vscode.TextDocument): Shown | undefined {
    return uri.scheme === 'file' && this.shown.size > 0 ? this.shown.get(realPath(uri.fsPath)) : undefined;
  }

  private announce(): void {
    this.lensesChanged.fire();
    void vscode.commands.executeCommand(
      'setContext',
      'holdfast.reviewing',
      this.shown.size > 0 && this.atCursor().shown !== undefined,
    );
  }
}
