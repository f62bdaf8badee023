// Every message between the extension host and the agent process.

import type { EditorFailure, EditorModel, EditorPart, EditorRequest } from '../models/providers/vscode/bridge';
import type { ModelAccess, ModelConfig, Network, PullProgress } from '../models/types';
import type { Choices, Composed, Revision, Span } from '../session/types';
import type { Completion } from './composer';
import type { ActionBatch, Activity, HistoryPage, InConversation, Listed, Snapshot } from './conversations';
import type { Intent, Picked, ReviewIntent, TextRef } from './intents';
import type { Renaming, Rewrite, SymbolPlace, SymbolQuery } from './language';
import type { FileReview } from './review';
import type { Settings } from './settings';
import type { McpStatus, McpSwitch, ModelList, ProviderInfo, ServerAddress } from './setUp';
import type { WriteRequest, WriteResult } from './writes';

export interface AgentOptions {
  /** The data folder. */
  home: string;
  roots: string[];
  /** Where the editor is installed, with its own ripgrep. */
  editorRoot: string;
}

export interface Diagnostic {
  file: string;
  /** From 1. */
  line: number;
  severity: 'error' | 'warning';
  message: string;
}

/** A proposed write, for the diff editor. */
export interface Review extends Revision {
  callId: string;
  path: string;
  before: string;
  after: string;
  /** Lines of `after`, from 0, where a piece was joined without proof. */
  seamLines: number[];
  /** The line to show first, if the file was resumed. */
  opensAt?: number;
}

/** Narrows a conversation's changes to one file, or to the turn that one message began. */
export interface ChangeFilter {
  file?: string;
  turn?: string;
}

/** How many changed files are listed or compared at once. Undo covers the rest too. */
export const MAX_FILES_SHOWN = 300;

export interface ChangedFile {
  file: string;
  before: string;
  /** Only if a later turn changed it again, or it is no longer a file. Otherwise the file itself is the other side. */
  after?: string;
}

/** A conversation's model and mode, as the editor's workspace state held them before the journal did. */
export type EarlierChoices = Omit<Choices, 'model'> & Pick<Picked, 'model'>;

/** What a slash command opens. */
export interface EditorPage {
  page: 'models' | 'export' | 'mcp' | 'history';
  search: string;
}

/** Requests that the agent process answers. Each goes over the wire as `holdfast/<name>`. */
export interface AgentApi extends ServiceApi {
  /**
   * Subscribes to one conversation in place of the last: a `snapshot`, which keeps its place among the actions as a
   * response would not, and then its `actions`. Gives its id, which is another one if its journal was damaged.
   */
  show(target: InConversation): string;
  editorModelPart(message: { id: string; part: EditorPart }): void;
}

/** The service by conversation id, in plain data. */
export interface ServiceApi {
  /** The id of the workspace's most recently written conversation. */
  latest(): string | null;
  /** Settles what the last agent left open. `stopped`: it did not confirm the user's Stop. */
  recover(target: InConversation & { stopped: boolean }): void;
  page(query: InConversation & { before: number }): HistoryPage;
  /** Returns once the intent is taken, not once its work is done. An unknown id names a new conversation. */
  intent(message: InConversation & { intent: Intent }): void;
  text(query: InConversation & { source: TextRef }): { path?: string; text: string } | null;
  /** A free name for that text, as an absolute path. */
  placeToSave(query: InConversation & { source: TextRef }): string | null;
  /** Kept or not. */
  changedFiles(query: InConversation & ChangeFilter): ChangedFile[];
  /** What the user has not kept yet: in one file, or in all. */
  unreviewed(query: InConversation & { file?: string }): FileReview[];
  /** Unlike `intent`, it returns once the work is done. */
  review(message: InConversation & { intent: ReviewIntent }): void;
  /** The id of the conversation that kept a partial file. */
  keptBy(query: { file: string }): string | null;
  dismissKept(query: { file: string }): void;
  list(query: { search: string }): Listed[];
  rename(message: InConversation & { title: string }): void;
  delete(target: InConversation): void;
  markdown(target: InConversation): string;
  complete(query: InConversation & { word: string }): Completion[];
  /** The place of the conversation's model among the user's, or -1. */
  modelOf(target: InConversation): number | 'tour';
  /** The conversations that had the entry stay with it. */
  modelEdited(change: { from: ModelConfig; to: ModelConfig }): void;
  settingsChanged(): void;
  /** The user is about to save a file, or with `done` has saved it. No running command is then held to have changed it. */
  saving(message: { file: string; done: boolean }): void;
  /** The bytes that snapshots and earlier versions of files take, after removing them if `clear` is set. */
  undoStorage(request: { clear: boolean }): { snapshots: number; images: number };
  /** A running turn keeps the roots that it began with. */
  setRoots(message: { roots: string[] }): void;
  switchMcp(change: McpSwitch): void;
  signOutOfMcp(server: { name: string }): void;
  /** Reads the MCP configuration again. A server that has failed stays as it is. */
  refreshMcp(): void;
  providers(): ProviderInfo[];
  /** The same text for every way to spell one provider's address. */
  endpointOf(server: ServerAddress): { endpoint: string } | { mistake: string };
  /** Rejects with the reason if the entry or the key cannot work. It asks no server. */
  checkModel(access: ModelAccess): void;
  listModels(access: ModelAccess): ModelList;
  /** False if it was canceled. Rejects with the reason if the model does not answer. */
  testModel(access: ModelAccess): boolean;
  cancelTest(): void;
  /** False if it was canceled. */
  pullModel(access: ModelAccess): boolean;
  cancelPull(): void;
}

/** Requests that the extension host answers. */
export interface EditorApi {
  actions(batch: ActionBatch): void;
  snapshot(snapshot: Snapshot): void;
  activity(activity: Activity): void;
  settings(): Settings;
  saveSettings(changed: Partial<Settings>): void;
  models(): ModelConfig[];
  modelAccess(query: { config: ModelConfig }): ModelAccess;
  earlierChoices(query: InConversation): EarlierChoices | null;
  show(target: InConversation): void;
  openPage(request: InConversation & EditorPage): void;
  giveBack(unsent: InConversation & Composed): void;
  network(): Network;
  /** The text of the file's buffer, if it has unsaved changes. */
  unsavedText(query: { file: string }): string | null;
  unsavedFiles(): string[];
  encodingOf(query: { file: string }): string;
  write(request: InConversation & WriteRequest): WriteResult;
  openReview(review: InConversation & Review): void;
  /** For a patch of several files. It is shown when the user asks for it. */
  openOverview(message: { callId: string; files: ChangedFile[] }): void;
  markLeftOut(message: { callId: string; leftOut: Span[] }): void;
  closeReview(query: { callId: string }): void;
  /** `settle`: the file was just written, so wait a moment for its language server. */
  diagnostics(query: { file?: string; settle?: boolean }): Diagnostic[];
  findSymbol(query: SymbolQuery): SymbolPlace[];
  planRename(renaming: Renaming): Rewrite[];
  showKeptFile(query: { file: string }): void;
  keptFilesChanged(message: { any: boolean }): void;
  mcpChanged(message: { servers: McpStatus[] }): void;
  /** The sign-in for the MCP server at that address, in secret storage. */
  mcpSecret(query: { server: string }): string | null;
  storeMcpSecret(message: { server: string; secret: string }): void;
  /** In a remote window, the user's browser needs another address for a port of this machine. */
  reachableAddress(query: { address: string }): string;
  openInBrowser(message: { address: string }): void;
  pullProgress(progress: PullProgress): void;
  editorModels(): EditorModel[];
  askEditorModel(request: { id: string } & EditorRequest): EditorFailure | null;
  cancelEditorModel(query: { id: string }): void;
}
