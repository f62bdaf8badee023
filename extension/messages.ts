import * as vscode from 'vscode';
import { describeError } from '../core/base/errors';

/** Notifications turn `[text](command:…)` into a link, and pickers turn `$(name)` into an icon. This keeps both as text. */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, '$1\u200b(');
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(plain(`Holdfast: ${describeError(error)}`));
}

export async function confirm(question: string, detail: string, answer: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, answer)) === answer;
}
