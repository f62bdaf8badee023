// Every message between the extension host and the agent process.

import type { ModelAccess } from '../models/types';
import type { EditorFailure, EditorModel, EditorPart, EditorRequest } from '../models/vscode/bridge';
import type { Completion } from './completions';
import type { Intent, TextRef } from './intents';
import type { McpStatus } from './mcp';
import type { ActionBatch, HistoryPage, Snapshot } from './mirror';
import type { Settings } from './settings';
import type { ProviderInfo, PullProgress } from './setUp';
import type { WriteRequest, WriteResult } from './writes';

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
  draftWaits: boolean;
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
  listModels(connection: ModelAccess): string[];
  /** Rejects with the reason if the model does not answer. */
  testModel(connection: ModelAccess): void;
  /** False if it was canceled. */
  pullModel(connection: ModelAccess): boolean;
  cancelPull(): void;
  editorModelPart(message: { id: string; part: EditorPart }): void;
}

/** Requests that the extension host answers. */
export interface EditorApi {
  actions(batch: ActionBatch): void;
  opened(snapshot: Snapshot): void;
  confirm(query: { question: string }): boolean;
  settings(): Settings;
  connection(): ModelAccess | 'tour' | null;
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
