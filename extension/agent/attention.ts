import * as vscode from 'vscode';
import { logFailure } from '../../core/base/errors';
import { plural } from '../../core/base/text';
import { type Activity, isAtWork } from '../../core/protocol/conversations';
import { outputOf } from '../../core/workspace/exec/output';
import { plain, showError } from '../messages';
import { userSetting } from '../settings';
import type { Sidebar } from '../sidebar/sidebar';
import type { Conversations } from './conversations';

/** Tells the user when a conversation that is out of sight has ended or waits for a decision. */
export class Attention {
  /** The requests that the user has seen or been told of. */
  private readonly known = new Set<string>();

  constructor(
    private readonly sidebar: Sidebar,
    private readonly conversations: Conversations,
  ) {
    for (const onChange of [sidebar.onVisibility, conversations.onShown, conversations.onActivity]) {
      onChange(() => this.updateBadge());
    }
  }

  /** Call before the activity is recorded, since only a change is news. */
  notice({ sessionId, title, status, request }: Activity): void {
    const wasAtWork = isAtWork(this.conversations.activities.get(sessionId));
    if (status === 'idle' && wasAtWork && !vscode.window.state.focused)
      this.call(sessionId, title, 'The turn has ended.');
    if (status === 'failed' && wasAtWork) this.call(sessionId, title, 'The turn ended with an error.');
    if (!request || this.known.has(request.id)) return;
    this.known.add(request.id);
    if (request.kind === 'question') this.call(sessionId, title, 'Holdfast has a question for you.');
    else if (request.kind !== 'draft') this.call(sessionId, title, 'Holdfast is waiting for your approval.');
    else if (wasAtWork) this.call(sessionId, title, 'A write was cut off, and its draft is waiting for you.');
  }

  private call(sessionId: string, title: string, news: string): void {
    const isAway = !vscode.window.state.focused;
    if (this.isInSight(sessionId) && !isAway) return;
    const message = sessionId === this.conversations.shown ? news : plain(`“${title}”: ${news}`);
    if (isAway) notifyOnDesktop(news);
    if (userSetting('sound')) this.sidebar.post({ type: 'chime' });
    void vscode.window
      .showInformationMessage(message, 'Show')
      .then((show) => show && Promise.all([this.conversations.show(sessionId), this.sidebar.focus()]).catch(showError));
  }

  private updateBadge(): void {
    const waiting = [...this.conversations.activities.values()]
      .filter(({ sessionId }) => !this.isInSight(sessionId))
      .filter(({ status }) => status === 'needsYou' || status === 'draftWaiting');
    const tooltip = waiting.length > 0 ? `${plural(waiting.length, 'conversation')} waiting for you` : '';
    this.sidebar.setBadge({ value: waiting.length, tooltip });
  }

  private isInSight(sessionId: string): boolean {
    return this.sidebar.isVisible && sessionId === this.conversations.shown;
  }
}

/** The editor's own messages are seen only in its window. `news` is always our own words. */
function notifyOnDesktop(news: string): void {
  if (vscode.env.remoteName || vscode.env.uiKind !== vscode.UIKind.Desktop || process.platform === 'win32') return;
  const shown =
    process.platform === 'darwin'
      ? outputOf('/usr/bin/osascript', ['-e', `display notification "${news}" with title "Holdfast"`], {})
      : outputOf('notify-send', ['Holdfast', news], {});
  shown.catch(logFailure('notify on the desktop'));
}
