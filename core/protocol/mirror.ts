// How the sidebar's copy of a session is kept in step with the agent's.
import type { SessionAction } from '../session/slice';
import type { Entry, Session, Task } from '../session/types';
import type { ToolFaces } from './tools';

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
  /** How to show the calls in it. */
  tools: ToolFaces;
}

/** The entries just before number `before`. */
export interface HistoryPage extends Earlier {
  sessionId: string;
  before: number;
  entries: Entry[];
}
