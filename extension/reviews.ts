// Proposed changes and drafts as virtual documents. Nothing here touches the disk or takes the keyboard.
import { basename, parse } from 'node:path';
import * as vscode from 'vscode';
import type { Review } from '../core/protocol/agent';
import type { InConversation } from '../core/protocol/conversations';
import { withLineFeeds } from '../core/workspace/files/lineEndings';
import { PROPOSAL_SCHEME, Proposals } from './proposals';

const SCHEME = 'holdfast';

export class Reviews implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly proposals = new Proposals();
  private readonly open = new Map<string, Review & InConversation>();
  /** Only this conversation's proposals are on screen. The others wait, with the user's edits. */
  private shown: string | undefined;
  private readonly seamMark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.findMatchHighlightBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorWarning.foreground'),
    after: {
      contentText: '◂ doubtful seam',
      margin: '0 0 0 2em',
      color: new vscode.ThemeColor('editorWarning.foreground'),
    },
  });

  constructor(subscriptions: vscode.Disposable[]) {
    subscriptions.push(
      this.seamMark,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.workspace.registerFileSystemProvider(PROPOSAL_SCHEME, this.proposals, { isCaseSensitive: true }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.markSeams()),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.query) ?? '';
  }

  async start(review: Review & InConversation): Promise<void> {
    this.open.set(review.callId, review);
    // The mark makes the editor read it as UTF-8, whatever its default encoding.
    this.proposals.contents.set(review.callId, Buffer.from(`\ufeff${review.after}`));
    await this.show(review.callId);
  }

  async show(callId: string): Promise<void> {
    const review = this.open.get(callId);
    if (!review || review.sessionId !== this.shown) return;
    const [seam] = review.seamLines;
    await vscode.commands.executeCommand(
      'vscode.diff',
      this.document(review.path, review.before, `${callId}-before`),
      uriOf(PROPOSAL_SCHEME, review.path, callId),
      `${basename(review.path)} (proposed)`,
      {
        preserveFocus: true,
        preview: true,
        selection: seam === undefined ? undefined : new vscode.Range(seam, 0, seam, 0),
      },
    );
    this.markSeams();
    // It may have been settled, or its conversation left, while the diff was opening.
    if (!this.open.has(callId) || review.sessionId !== this.shown) await this.hide(callId);
  }

  async switchTo(sessionId: string): Promise<void> {
    if (sessionId === this.shown) return;
    this.shown = sessionId;
    const reviews = [...this.open.values()];
    await Promise.all(
      reviews.filter((review) => review.sessionId !== sessionId).map(({ callId }) => this.hide(callId)),
    );
    await Promise.all(reviews.map(({ callId }) => this.show(callId)));
  }

  /** The proposal as the user has edited it, saved or not. Undefined if it is as the model sent it. */
  editedText(callId: string): string | undefined {
    const saved = this.proposals.contents.get(callId);
    const text = proposalDocument(callId)?.getText() ?? (saved && new TextDecoder().decode(saved));
    const proposed = this.open.get(callId)?.after ?? '';
    return text === undefined || withLineFeeds(text) === withLineFeeds(proposed) ? undefined : text;
  }

  async close(callId: string): Promise<void> {
    this.open.delete(callId);
    await this.hide(callId);
    this.proposals.contents.delete(callId);
  }

  /** Closes those of one conversation, or without an id those of all. */
  async closeAll(sessionId?: string): Promise<void> {
    const reviews = [...this.open.values()].filter((review) => !sessionId || review.sessionId === sessionId);
    await Promise.all(reviews.map(({ callId }) => this.close(callId)));
  }

  private async hide(callId: string): Promise<void> {
    // Closing an edited one would ask whether to save it.
    const document = proposalDocument(callId);
    if (document?.isDirty) await document.save();
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const own = tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.query === callId);
    await vscode.window.tabGroups.close(own, true);
  }

  async showText(path: string, text: string): Promise<void> {
    const { name, ext } = parse(path);
    await vscode.window.showTextDocument(this.document(`${name} (draft)${ext}`, text), { preview: true });
  }

  async showChanges(file: string, original: string): Promise<void> {
    const title = `${basename(file)} (changed by Holdfast)`;
    await vscode.commands.executeCommand('vscode.diff', this.document(file, original), vscode.Uri.file(file), title);
  }

  private document(path: string, text: string, key: string = crypto.randomUUID()): vscode.Uri {
    this.texts.set(key, text);
    return uriOf(SCHEME, path, key);
  }

  private markSeams(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges = this.open
        .get(editor.document.uri.query)
        ?.seamLines.map((line) => new vscode.Range(line, 0, line, 0));
      if (ranges) editor.setDecorations(this.seamMark, ranges);
    }
  }
}

/** The path's ending picks the language. */
function uriOf(scheme: string, path: string, key: string): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${path.replace(/^[/\\]+/, '')}`, query: key });
}

function proposalDocument(callId: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === PROPOSAL_SCHEME && uri.query === callId);
}
