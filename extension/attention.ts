import * as vscode from 'vscode';
import { plural } from '../core/base/text';
import { type Activity, statusOf } from '../core/protocol/conversations';
import type { Conversations } from './conversations';
import { plain, showError } from './messages';
import type { Sidebar } from './sidebar';

/** Tells the user when a conversation that is out of sight waits for a decision: once by a message, and by a badge. */
export class Attention {
  /** The revision of each draft that the user has seen or been told of. */
  private readonly knownDrafts = new Map<string, number>();

  constructor(
    private readonly sidebar: Sidebar,
    private readonly conversations: Conversations,
  ) {
    for (const onChange of [sidebar.onVisibility, conversations.onShown, conversations.onActivity]) {
      onChange(() => this.updateBadge());
    }
  }

  /** Call before the activity is recorded, since only a change is news. */
  notice({ sessionId, title, running, asking, draft }: Activity): void {
    const before = this.conversations.activities.get(sessionId);
    if (asking && asking !== before?.asking) this.call(sessionId, title, 'Holdfast is waiting for your approval.');
    if (running || !draft || this.knownDrafts.get(draft.draftId) === draft.revision) return;
    this.knownDrafts.set(draft.draftId, draft.revision);
    if (before?.running) this.call(sessionId, title, 'A write was cut off, and its draft is waiting for you.');
  }

  private call(sessionId: string, title: string, news: string): void {
    if (this.isInSight(sessionId)) return;
    const message = sessionId === this.conversations.shown ? news : plain(`“${title}”: ${news}`);
    void vscode.window
      .showInformationMessage(message, 'Show')
      .then((show) => show && Promise.all([this.conversations.show(sessionId), this.sidebar.focus()]).catch(showError));
  }

  private updateBadge(): void {
    const waiting = [...this.conversations.activities.values()]
      .filter(({ sessionId }) => !this.isInSight(sessionId))
      .map(statusOf)
      .filter((status) => status === 'needsYou' || status === 'draftWaiting');
    const tooltip = waiting.length > 0 ? `${plural(waiting.length, 'conversation')} waiting for you` : '';
    this.sidebar.setBadge({ value: waiting.length, tooltip });
  }

  private isInSight(sessionId: string): boolean {
    return this.sidebar.isVisible && sessionId === this.conversations.shown;
  }
}
