// Every message between the sidebar and the extension host.

import type { ApprovalMode } from '../session/choices';
import type { Attachment, Composed } from '../session/types';
import type { Completion } from './composer';
import type { ActionBatch, HistoryPage, InConversation, Listed, Snapshot } from './conversations';
import type { Intent, TextRef } from './intents';
import type { Discovered, McpStatus, McpSwitch, PageRequest, SetUpNews, SetUpRequest } from './setUp';

/** What the extension host knows and the session does not. It names the conversation that is to be shown. */
export interface HostState extends InConversation {
  agent: { state: 'starting' | 'ready' } | { state: 'dead'; reason: string };
  discovered: Discovered;
  /** The user has not yet said which mode conversations start in. */
  offersAuto: boolean;
  trusted: boolean;
  mcp: McpStatus[];
}

export type ToSidebar =
  | { type: 'host'; host: HostState }
  | ({ type: 'snapshot' } & Snapshot)
  | ({ type: 'actions' } & ActionBatch)
  | ({ type: 'page' } & HistoryPage)
  /** The Stop command has stopped it. The sidebar shows that at once, without waiting for the agent. */
  | ({ type: 'stopped' } & InConversation)
  | ({ type: 'deleted' } & InConversation)
  /** The file in the active editor and its selection, if it may go with a message. */
  | { type: 'openFileChanged'; attachment?: Attachment }
  /** Closes the list, and focuses the message box. */
  | { type: 'focus' }
  | { type: 'openList'; search?: string }
  | { type: 'openPage'; request: PageRequest }
  | { type: 'setUp'; news: SetUpNews }
  | { type: 'chime' }
  | { type: 'listChanged' }
  | { type: 'list'; search: string; rows: Listed[] }
  | { type: 'completions'; word: string; items: Completion[] }
  /** Returns to the composer what was not sent, and leaves the focus where it is. */
  | ({ type: 'unsent' } & Composed & InConversation)
  /** Adds to the composer and focuses it. */
  | ({ type: 'compose'; text?: string; attachment?: Attachment } & InConversation);

export type FromSidebar =
  /** Sent on load and after a gap. Answered with `host` and `snapshot`. */
  { type: 'sync' } | { type: 'list'; search: string } | (ConversationRequest & InConversation);

/** What the sidebar asks about one conversation: the one that it shows, or a row of the list. */
export type ConversationRequest =
  | { type: 'show' }
  | { type: 'rename'; title: string }
  /** The user is asked first, by this title. */
  | { type: 'delete'; title: string }
  /** A `stop` is answered with a snapshot, since the sidebar has run ahead of the agent. */
  | { type: 'intent'; intent: Intent }
  | { type: 'showReview'; callId: string }
  | { type: 'showChanges'; file: string }
  /** Without a `turn`, all that the user has not kept yet. */
  | { type: 'showAllChanges'; turn?: string }
  | { type: 'showText'; source: TextRef }
  | { type: 'saveAs'; source: TextRef }
  | { type: 'openFile'; path: string; line?: number }
  | { type: 'copy'; text: string }
  /** Puts text at the cursor of the active editor. */
  | { type: 'insert'; text: string }
  | { type: 'loadEarlier'; before: number }
  | { type: 'findModels' }
  | { type: 'useModel'; serverId: number; model: string }
  | { type: 'pullModel'; serverId: number }
  | { type: 'cancelPull' }
  | { type: 'setUp'; request: SetUpRequest }
  | { type: 'switchMcp'; change: McpSwitch }
  | { type: 'signOutOfMcp'; name: string }
  | { type: 'editMcpServers' }
  /** Saves it as `holdfast.approve`, and switches this conversation to it. */
  | { type: 'setUsualMode'; mode: ApprovalMode }
  /** `word` starts with "@", or with "/" at the start of the message. */
  | { type: 'complete'; word: string }
  | { type: 'command'; command: SidebarCommand };

export type SidebarCommand =
  | 'newConversation'
  | 'restart'
  | 'startTour'
  | 'endTour'
  | 'setUpModel'
  | 'pickModel'
  | 'showMcpServers'
  | 'manageTrust';
