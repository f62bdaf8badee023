// Every message between the sidebar, the extension host and the agent process. Types only.
import type { WriteRequest, WriteResult } from './files/writer';
import type { Connection } from './models/types';
import type { EditorFailure, EditorModel, EditorPart, EditorRequest } from './models/vscode/bridge';
import type { SessionAction } from './session/slice';
import type { Session } from './session/types';

export type ApprovalMode = 'ask' | 'edits' | 'all';

export interface Settings {
  approve: ApprovalMode;
  onCutOff: 'ask' | 'continue';
  maxResumes: number;
  maxSteps: number;
}

export interface DraftRef {
  draftId: string;
  revision: number;
}

/** Generated text that can be opened or saved: a draft, a call's content, or the draft that a call replaced. */
export type TextRef = { draftId: string } | { callId: string; replaced?: boolean };

/** What the user wants of the agent. A stale or repeated intent is ignored. */
export type Intent =
  | { type: 'send'; text: string }
  | { type: 'stop' }
  | { type: 'accept'; callId: string }
  | { type: 'reject'; callId: string; reason?: string }
  | ({ type: 'continue' | 'discard' | 'keep' } & DraftRef)
  /** Takes up the `goOn` or `retry` offer of the latest note. */
  | { type: 'goOn'; noteId: string }
  | { type: 'saveText'; source: TextRef; file: string }
  | { type: 'undo'; changeIds: string[] };

/** Actions in the order they happened; `seq` numbers the first. A gap calls for a snapshot. */
export interface ActionBatch {
  sessionId: string;
  seq: number;
  actions: SessionAction[];
}

/** The session as it stands; the next action will have the number `seq`. */
export interface Snapshot {
  seq: number;
  session: Session;
}

// ---- Sidebar and extension host ----

/** What the extension host knows and the session does not. */
export interface HostState {
  agent: { state: 'starting' | 'ready' } | { state: 'dead'; reason: string };
  /** The model in use; absent when none is set up. */
  model?: { label: string; scripted: boolean };
  maxResumes: number;
  discovered: Discovered;
}

export interface FoundServer {
  id: number;
  label: string;
  models: string[];
  /** For an Ollama with no model: the one on offer to download. */
  pullable?: string;
}

export interface PullProgress {
  status: string;
  fraction?: number;
}

/** What the empty sidebar offers while no model is set up. */
export interface Discovered {
  searching: boolean;
  servers: FoundServer[];
  pull?: PullProgress & { failed?: boolean };
}

export type ToSidebar =
  { type: 'host'; host: HostState } | ({ type: 'snapshot' } & Snapshot) | ({ type: 'actions' } & ActionBatch);

export type FromSidebar =
  /** Sent on load and after a gap. Answered with `host` and `snapshot`. */
  | { type: 'sync' }
  /** A `stop` is answered with a snapshot, since the sidebar has run ahead of the agent. */
  | { type: 'intent'; sessionId: string; intent: Intent }
  | { type: 'showReview'; callId: string }
  | { type: 'showChanges'; file: string }
  | { type: 'showText'; source: TextRef }
  | { type: 'saveAs'; source: TextRef }
  | { type: 'openFile'; path: string; line?: number }
  | { type: 'copy'; text: string }
  | { type: 'findModels' }
  | { type: 'useModel'; serverId: number; model: string }
  | { type: 'pullModel'; serverId: number }
  | { type: 'command'; command: 'newConversation' | 'restart' | 'startTour' | 'endTour' | 'setUpModel' | 'pickModel' };

// ---- Extension host and agent process ----

export interface AgentOptions {
  /** The data folder. */
  home: string;
  roots: string[];
}

/** A proposed write, for the diff editor. */
export interface Review {
  callId: string;
  path: string;
  before: string;
  after: string;
  /** Lines of `after`, from 0, where a piece was joined without proof. */
  seamLines: number[];
}

export interface ProviderInfo {
  name: string;
  label: string;
  defaultUrl?: string;
  hasAddress: boolean;
  hosted: boolean;
}

/** Requests that the agent process answers. Each goes over the wire as `holdfast/<name>`. */
export interface AgentApi {
  /** Opens a session, or by default the workspace's latest. `stopped`: the last agent was killed for ignoring Stop. */
  open(target: { sessionId?: string; fresh?: boolean; stopped?: boolean }): void;
  /** Asks for an `opened`, which keeps its place among the actions as a response would not. */
  sync(): void;
  /** Returns once the intent is taken, not once its work is done. */
  intent(message: { sessionId: string; intent: Intent }): void;
  text(source: TextRef): { path?: string; text: string } | null;
  /** A file as it was before this conversation changed it. */
  original(query: { file: string }): string;
  continueKept(query: { file: string }): void;
  dismissKept(query: { file: string }): void;
  providers(): ProviderInfo[];
  listModels(connection: Connection): string[];
  /** Rejects with the reason if the model does not answer. */
  testModel(connection: Connection): void;
  pullModel(connection: Connection): void;
  editorModelPart(message: { id: string; part: EditorPart }): void;
}

/** Requests that the extension host answers. */
export interface EditorApi {
  actions(batch: ActionBatch): void;
  opened(snapshot: Snapshot): void;
  confirm(query: { question: string }): boolean;
  settings(): Settings;
  connection(): Connection | 'tour' | null;
  /** The text of the file's buffer, if it has unsaved changes. */
  unsavedText(query: { file: string }): string | null;
  write(request: WriteRequest): WriteResult;
  openReview(review: Review): void;
  closeReview(query: { callId: string }): void;
  pullProgress(progress: PullProgress): void;
  editorModels(): EditorModel[];
  askEditorModel(request: { id: string } & EditorRequest): EditorFailure | null;
  cancelEditorModel(query: { id: string }): void;
}
