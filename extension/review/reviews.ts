// Proposed changes in the diff editor. Unasked, none takes the keyboard or covers the editor that has it.

import { basename } from 'node:path';
import * as vscode from 'vscode';
import { KeyedQueue } from '../../core/base/async';
import { withLineFeeds } from '../../core/base/text';
import type { ChangedFile, Review } from '../../core/protocol/agent';
import type { InConversation } from '../../core/protocol/conversations';
import type { Intent } from '../../core/protocol/intents';
import { hunksOf, isLeftOut } from '../../core/session/revision';
import type { Span } from '../../core/session/types';
import { showError } from '../messages';
import { PROPOSAL_SCHEME, Proposals, type TextViews, uriOf } from './textViews';

/** How often the agent hears of edits while the user types. Each report is stored whole. */
const REPORT_MS = 500;

interface OpenReview extends Review, InConversation {
  /** The documents of its diff. Each showing has new ones, so that the editor's cached text never comes back. */
  sides?: { before: vscode.Uri; after: vscode.Uri };
  /** Set while the agent has not heard of the latest edit. */
  report?: NodeJS.Timeout;
}

export class Reviews {
  /** By call: the files of a patch, which are compared side by side and cannot be edited. */
  readonly overviews = new Map<string, ChangedFile[]>();
  private readonly proposals = new Proposals();
  private readonly marks: ReviewMarks;
  private readonly open = new Map<string, OpenReview>();
  /** Only this conversation's proposals are on screen. The others wait, with the user's edits. */
  private shown: string | undefined;
  private readonly queue = new KeyedQueue();

  constructor(
    subscriptions: vscode.Disposable[],
    private readonly views: TextViews,
    private readonly tellAgent: (sessionId: string, intent: Intent) => Promise<void>,
  ) {
    this.marks = new ReviewMarks(subscriptions);
    subscriptions.push(
      vscode.workspace.registerFileSystemProvider(PROPOSAL_SCHEME, this.proposals, { isCaseSensitive: true }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.noticeEdit(document)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.drawMarks().catch(showError)),
    );
  }

  async start(review: Review & InConversation): Promise<void> {
    const open = { ...review };
    this.open.set(review.callId, open);
    await this.inTurn(() => this.show(open, { asked: false }));
  }

  /** The user asked to see it, so it gets the keyboard. */
  async reveal(callId: string): Promise<void> {
    const review = this.open.get(callId);
    if (review) await this.inTurn(() => this.show(review, { asked: true }));
    const files = this.overviews.get(callId);
    if (files) await this.views.showAllChanges(files, 'Proposed patch');
  }

  async switchTo(sessionId: string): Promise<void> {
    if (sessionId === this.shown) return;
    this.shown = sessionId;
    for (const review of this.open.values()) review.sides = undefined;
    const tabs = this.inTurn(async () => {
      await this.closeUnusedTabs();
      for (const review of [...this.open.values()]) await this.show(review, { asked: false });
    });
    await Promise.all([this.reportEdits(), tabs]);
  }

  async close(callId: string): Promise<void> {
    const reported = this.reportEdits();
    this.open.delete(callId);
    this.overviews.delete(callId);
    await Promise.all([reported, this.inTurn(() => this.closeUnusedTabs())]);
  }

  /** Closes those of one conversation, or without an id those of all. */
  async closeAll(sessionId?: string): Promise<void> {
    const reviews = [...this.open.values()].filter((review) => !sessionId || review.sessionId === sessionId);
    await Promise.all(reviews.map(({ callId }) => this.close(callId)));
  }

  /** Tells the agent of the edits that it has not heard of. It keeps them with the call. */
  async reportEdits(): Promise<void> {
    const unreported = [...this.open.values()].filter(({ report }) => report);
    await Promise.all(
      unreported.map((review) => {
        clearTimeout(review.report);
        review.report = undefined;
        return this.tellAgent(review.sessionId, { type: 'editProposal', callId: review.callId, edited: review.edited });
      }),
    );
  }

  async markLeftOut(callId: string, leftOut: Span[]): Promise<void> {
    const review = this.open.get(callId);
    if (review) review.leftOut = leftOut;
    await this.drawMarks();
  }

  /** Leaves out the hunk at the cursor, or takes it back in. */
  async toggleHunk(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const review = editor && this.reviewIn(editor.document);
    if (!editor || !review) throw new Error('Put the cursor on a change in the new text of a proposal first.');
    const { line } = editor.selection.active;
    const hunks = await hunksOf(review.before, editor.document.getText());
    const hunk = hunks.find(({ after }) => after.from <= line && line <= after.to);
    if (!hunk) throw new Error('There is no change at the cursor that could be left out.');
    await this.reportEdits();
    const { sessionId, callId } = review;
    await this.tellAgent(sessionId, {
      type: 'chooseHunk',
      callId,
      before: hunk.before,
      taken: isLeftOut(hunk, review),
    });
  }

  private noticeEdit(document: vscode.TextDocument): void {
    const review = this.reviewIn(document);
    if (!review) return;
    const text = document.getText();
    const edited = withLineFeeds(text) === withLineFeeds(review.after) ? undefined : text;
    if (edited === review.edited) return;
    review.edited = edited;
    review.report ??= setTimeout(() => this.reportEdits().catch(showError), REPORT_MS);
  }

  /** Tabs are opened and closed one at a time, since each step depends on what the last one left on screen. */
  private inTurn(work: () => Promise<void>): Promise<void> {
    return this.queue.run('tabs', work);
  }

  private async show(review: OpenReview, { asked }: { asked: boolean }): Promise<void> {
    if (!this.open.has(review.callId) || review.sessionId !== this.shown) return;
    const tab = proposalTabs().find(({ uri }) => uri.query === review.sides?.after.query)?.tab;
    if (tab && !asked) return;
    const sides = (tab && review.sides) ?? this.newSides(review);
    review.sides = sides;
    const { opensAt } = review;
    const title = `${basename(review.path)} (proposed)`;
    await vscode.commands.executeCommand('vscode.diff', sides.before, sides.after, title, {
      viewColumn: tab?.group.viewColumn ?? freeColumn(),
      preserveFocus: !asked,
      // A preview would close the user's own preview tab.
      preview: false,
      selection: opensAt === undefined ? undefined : new vscode.Range(opensAt, 0, opensAt, 0),
    });
    await this.drawMarks();
  }

  private newSides({ path, before, after, edited }: Review): NonNullable<OpenReview['sides']> {
    const key = crypto.randomUUID();
    // The mark makes the editor read it as UTF-8, whatever its default encoding.
    this.proposals.contents.set(key, Buffer.from(`\ufeff${edited ?? after}`));
    return { before: this.views.document(path, before), after: uriOf(PROPOSAL_SCHEME, path, key) };
  }

  /** Those that the editor brought back after a reload go too. */
  private async closeUnusedTabs(): Promise<void> {
    const isUnused = ({ uri }: { uri: vscode.Uri }): boolean =>
      uri.scheme === PROPOSAL_SCHEME && !this.reviewIn({ uri });
    // Closing an edited one would ask whether to save it. Its edits are with the call already.
    for (const document of vscode.workspace.textDocuments.filter(isUnused)) if (document.isDirty) await document.save();
    const unused = proposalTabs().filter(isUnused);
    await vscode.window.tabGroups.close(
      unused.map(({ tab }) => tab),
      true,
    );
    for (const key of this.proposals.contents.keys()) if (!this.reviewWithKey(key)) this.proposals.contents.delete(key);
  }

  private reviewIn({ uri }: { uri: vscode.Uri }): OpenReview | undefined {
    return uri.scheme === PROPOSAL_SCHEME ? this.reviewWithKey(uri.query) : undefined;
  }

  private reviewWithKey(key: string): OpenReview | undefined {
    return [...this.open.values()].find(({ sides }) => sides?.after.query === key);
  }

  private async drawMarks(): Promise<void> {
    for (const editor of vscode.window.visibleTextEditors) {
      const review = this.reviewIn(editor.document);
      if (review) await this.marks.draw(editor, review);
    }
  }
}

/** Whatever the active group shows may be in use: a file that is being typed in, or the walkthrough. */
function freeColumn(): vscode.ViewColumn {
  return vscode.window.tabGroups.activeTabGroup.activeTab ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
}

function proposalTabs(): { tab: vscode.Tab; uri: vscode.Uri }[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) => (tab.input instanceof vscode.TabInputTextDiff ? [{ tab, uri: tab.input.modified }] : []))
    .filter(({ uri }) => uri.scheme === PROPOSAL_SCHEME);
}

// What is drawn over a proposal in the diff editor: its doubtful seams, and the hunks that are left out.

class ReviewMarks {
  private readonly seam = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.findMatchHighlightBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorWarning.foreground'),
    after: remark('◂ the reply was cut off here: check this line'),
  });
  private readonly faded = vscode.window.createTextEditorDecorationType({ isWholeLine: true, opacity: '0.45' });
  private readonly leftOut = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    after: remark('◂ left out'),
  });

  constructor(subscriptions: vscode.Disposable[]) {
    subscriptions.push(this.seam, this.faded, this.leftOut);
  }

  async draw(editor: vscode.TextEditor, review: Review): Promise<void> {
    const hunks = review.leftOut?.length ? await hunksOf(review.before, editor.document.getText()) : [];
    const leftOut = hunks.filter((hunk) => isLeftOut(hunk, review));
    const spans = leftOut.map(({ after }) => lines(after.from, Math.max(after.from, after.to - 1)));
    const firstChanges = leftOut.map((hunk) => hunk.after.from + hunk.lines.findIndex((line) => line[0] !== ' '));
    editor.setDecorations(this.seam, review.seamLines.map(line));
    editor.setDecorations(this.faded, spans);
    editor.setDecorations(this.leftOut, firstChanges.map(line));
  }
}

function remark(contentText: string): vscode.ThemableDecorationAttachmentRenderOptions {
  return { contentText, margin: '0 0 0 2em', color: new vscode.ThemeColor('editorWarning.foreground') };
}

function lines(first: number, last: number): vscode.Range {
  return new vscode.Range(first, 0, last, 0);
}

function line(index: number): vscode.Range {
  return lines(index, index);
}
