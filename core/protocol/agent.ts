// Every message between the sidebar, the extension host and the agent process. Types only.
import type { WriteRequest, WriteResult } from '../workspace/files/writer';
import type { Connection } from '../models/types';
import type { EditorFailure, EditorModel, EditorPart, EditorRequest } from '../models/vscode/bridge';
import type { SessionAction } from '../session/slice';
import type { Attachment, Entry, Image, Session } from '../session/types';

export type ApprovalMode = 'ask' | 'edits' | 'all';

export interface Settings {
  approve: ApprovalMode;
  onCutOff: 'ask' | 'continue';
  maxResumes: number;
  maxSteps: number;
  /** Commands that start with one of these run without asking. */
  allowedCommands: string[];
  /** Why only reading tools may run, if that is so. */
  readOnly?: 'plan' | 'untrusted';
}

export interface DraftRef {
  draftId: string;
  revision: number;
}

/** Generated text that can be opened or saved: a draft, a call's content, or the draft that a call replaced. */
export type TextRef = { draftId: string } | { callId: string; replaced?: boolean };

/** What the user wants of the agent. A stale or repeated intent is ignored. */
export type Intent =
  /** During a run it is queued. `replaces` first rewinds to that message, whose images and selections it inherits. */
  | { type: 'send'; text: string; images?: Image[]; attachments?: Attachment[]; replaces?: string }
  | { type: 'withdraw'; messageId: string }
  /** Goes back to just before a user's message. With `files`, the writes since then are undone too. */
  | { type: 'rewind'; messageId: string; files: boolean }
  | { type: 'compact' }
  | { type: 'stop' }
  | { type: 'accept'; callId: string; edited?: string }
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
  /** Its history is only the newest page, so that a long conversation opens as fast as a short one. */
  session: Session;
  /** How many entries come before that page. */
  earlier: number;
}

/** The entries just before number `before`, of which `earlier` more remain. */
export interface HistoryPage {
  sessionId: string;
  before: number;
  entries: Entry[];
  earlier: number;
}

// ---- Sidebar and extension host ----

/** What the extension host knows and the session does not. */
export interface HostState {
  agent: { state: 'starting' | 'ready' } | { state: 'dead'; reason: string };
  /** The model in use; absent when none is set up. */
  model?: { label: string; scripted: boolean };
  maxResumes: number;
  discovered: Discovered;
  mode: Mode;
  trusted: boolean;
  mcp: McpStatus[];
}

/** Plan mode lets only reading tools run. */
export type Mode = ApprovalMode | 'plan';

export interface McpStatus {
  name: string;
  origin: 'user' | 'workspace';
  state: 'needsConsent' | 'starting' | 'ready' | 'failed';
  /** What it runs or connects to, without secrets. */
  target: string;
  /** The number of its tools, or why it failed. */
  detail: string;
}

/** One suggestion in the composer. `insert` replaces the word being typed, with its "@" or "/". */
export interface Completion {
  insert: string;
  label: string;
  detail?: string;
  /** A codicon's name. */
  icon: string;
}

/** What a word is matched by, in the agent and in the sidebar alike: no "@" or "/", no quotes, no capitals. */
export function bareName(word: string): string {
  return word.slice(1).replaceAll('"', '').toLowerCase();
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

export type Shortcut = 'focus' | 'stop' | 'accept' | 'reject' | 'continue';

export type ToSidebar =
  | { type: 'host'; host: HostState }
  | ({ type: 'snapshot' } & Snapshot)
  | ({ type: 'actions' } & ActionBatch)
  | ({ type: 'page' } & HistoryPage)
  /** From a key binding. It does what the button would, if that button is there. */
  | { type: 'shortcut'; name: Shortcut }
  | { type: 'completions'; word: string; items: Completion[] }
  /** Adds to the composer and focuses it: a selection, or the text of a message that could not be sent. */
  | { type: 'compose'; text?: string; attachment?: Attachment };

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
  /** Puts text at the cursor of the active editor. */
  | { type: 'insert'; text: string }
  | { type: 'loadEarlier'; before: number }
  | { type: 'findModels' }
  | { type: 'useModel'; serverId: number; model: string }
  | { type: 'pullModel'; serverId: number }
  | { type: 'cancelPull' }
  | { type: 'setMode'; mode: Mode }
  /** Adds the prefixes to `holdfast.allowedCommands`. The sidebar sends the `accept` itself. */
  | { type: 'allowCommands'; prefixes: string[] }
  /** `word` starts with "@", or with "/" at the start of the message. */
  | { type: 'complete'; word: string }
  | { type: 'command'; command: SidebarCommand };

export type SidebarCommand =
  | 'newConversation'
  | 'showHistory'
  | 'exportConversation'
  | 'restart'
  | 'startTour'
  | 'endTour'
  | 'setUpModel'
  | 'pickModel'
  | 'showMcpServers'
  | 'manageTrust';

// ---- Extension host and agent process ----

export interface AgentOptions {
  /** The data folder. */
  home: string;
  roots: string[];
  /** Where the editor is installed, with its own ripgrep. */
  editorRoot: string;
}

export interface SessionSummary {
  id: string;
  title: string;
  modified: number;
  /** The words round the match, when searching. */
  match?: string;
}

export interface Diagnostic {
  file: string;
  /** From 1. */
  line: number;
  severity: 'error' | 'warning';
  message: string;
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
  page(query: { before: number }): HistoryPage;
  /** Returns once the intent is taken, not once its work is done. */
  intent(message: { sessionId: string; intent: Intent }): void;
  text(source: TextRef): { path?: string; text: string } | null;
  /** A file as it was before this conversation changed it. */
  original(query: { file: string }): string;
  continueKept(query: { file: string }): void;
  dismissKept(query: { file: string }): void;
  sessions(query: { search: string }): SessionSummary[];
  renameSession(message: { sessionId: string; title: string }): void;
  deleteSession(query: { sessionId: string }): void;
  markdown(): string;
  complete(query: { word: string }): Completion[];
  /** Starts a server again. For a workspace's server, this is also the user's consent. */
  startMcpServer(query: { name: string }): void;
  /** Reads the MCP configuration again. */
  refreshMcp(): void;
  providers(): ProviderInfo[];
  listModels(connection: Connection): string[];
  /** Rejects with the reason if the model does not answer. */
  testModel(connection: Connection): void;
  /** False if it was canceled. */
  pullModel(connection: Connection): boolean;
  cancelPull(): void;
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
  encodingOf(query: { file: string }): string;
  write(request: WriteRequest): WriteResult;
  openReview(review: Review): void;
  closeReview(query: { callId: string }): void;
  /** `settle`: the file was just written, so wait a moment for its language server. */
  diagnostics(query: { file?: string; settle?: boolean }): Diagnostic[];
  keptFilesChanged(message: { any: boolean }): void;
  mcpChanged(message: { servers: McpStatus[] }): void;
  pullProgress(progress: PullProgress): void;
  editorModels(): EditorModel[];
  askEditorModel(request: { id: string } & EditorRequest): EditorFailure | null;
  cancelEditorModel(query: { id: string }): void;
}
