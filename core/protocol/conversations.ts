// What is known of a conversation without looking at it.
import type { PendingRequest } from '../session/requests';
import type { Status } from '../session/selectors';
import type { SessionAction } from '../session/slice';
import type { Entry, Session, Task } from '../session/types';

/** Every message about a conversation names it. */
export interface InConversation {
  sessionId: string;
}

/** The agent reports this whenever it changes, for shown and hidden conversations alike. */
export interface Activity extends InConversation {
  title: string;
  /** The agent holds it in memory, so it must be recovered after a crash. */
  open: boolean;
  status: Status;
  /** The most pressing of those that wait. */
  request?: PendingRequest;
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

export function isAtWork(activity: Activity | undefined): boolean {
  return activity?.status === 'running' || activity?.status === 'needsYou';
}

// How the sidebar's copy of a session is kept in step with the agent's.

/** Actions in the order they happened; `seq` numbers the first. A gap calls for a snapshot. */
export interface ActionBatch {
  sessionId: string;
  seq: number;
  actions: SessionAction[];
}

/** What comes before a page of the history. */
export interface Earlier {
  /** How many entries. */
  earlier: number;
  /** The task list as they left it. */
  earlierTasks?: Task[];
}

/** The session as it stands; the next action will have the number `seq`. */
export interface Snapshot extends Earlier {
  seq: number;
  /** Its history is only the newest page, so that a long conversation opens as fast as a short one. */
  session: Session;
}

/** The entries just before number `before`. */
export interface HistoryPage extends Earlier {
  sessionId: string;
  before: number;
  entries: Entry[];
}
