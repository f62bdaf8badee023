// What is drawn over a proposal in the diff editor: its doubtful seams, and the hunks that are left out.
import * as vscode from 'vscode';
import type { Review } from '../core/protocol/agent';
import { hunksOf, isLeftOut } from '../core/session/revision';

export class ReviewMarks {
  private readonly seam = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.findMatchHighlightBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorWarning.foreground'),
    after: remark('◂ doubtful seam'),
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
