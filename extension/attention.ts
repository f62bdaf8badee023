import * as vscode from 'vscode';
import type { SessionAction } from '../core/session/slice';
import type { Sidebar } from './sidebar';

/** Tells the user when a hidden sidebar is waiting for a decision. */
export class Attention {
  private draftWaits = false;

  constructor(private readonly sidebar: Sidebar) {}

  watch(actions: SessionAction[]): void {
    for (const action of actions) {
      if (action.type === 'session/toolEnded' && action.payload.draft) this.draftWaits = true;
      if (action.type === 'session/writeStarted' && action.payload.draftId) this.draftWaits = false;
      if (action.type === 'session/approvalRequested') this.call('Holdfast is waiting for your approval.');
      if (action.type === 'session/turnEnded' && this.draftWaits)
        this.call('A write was cut off, and its draft is waiting for you.');
      if (action.type === 'session/turnEnded') this.draftWaits = false;
    }
  }

  private call(message: string): void {
    if (!this.sidebar.flagIfHidden(message)) return;
    void vscode.window.showInformationMessage(message, 'Show').then((show) => show && this.sidebar.reveal());
  }
}
