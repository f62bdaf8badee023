// What is known of a conversation without looking at it.
import type { DraftRef } from './intents';

/** Every message about a conversation names it. */
export interface InConversation {
  sessionId: string;
}

/** The agent reports this whenever it changes, for shown and hidden conversations alike. */
export interface Activity extends InConversation {
  title: string;
  /** The agent holds it in memory, so it must be recovered after a crash. */
  open: boolean;
  running: boolean;
  /** The id of the call that awaits approval. */
  asking?: string;
  /** The newest draft. */
  draft?: DraftRef;
}

export type Status = 'running' | 'needsYou' | 'draftWaiting' | 'idle';

export function statusOf({ running, asking, draft }: Activity): Status {
  if (asking) return 'needsYou';
  if (running) return 'running';
  return draft ? 'draftWaiting' : 'idle';
}

/** One row of the list of conversations. */
export interface Listed {
  id: string;
  title: string;
  status: Status;
  modified?: number;
  /** The words round the match, when searching. */
  match?: string;
}
