import type { Model, Network } from '../models/types';
import type { ChangedFile, Diagnostic, Review } from '../protocol/agent';
import type { Settings } from '../protocol/settings';
import type { WriteRequest, WriteResult } from '../protocol/writes';
import type { Span } from '../session/types';
import type { Workspace } from './files/paths';

/** What is needed to look at the workspace as the user sees it. Tools get no more than this. */
export interface Machine extends Workspace {
  /** The name of the encoding that the user has chosen for a file, which need not exist. A BOM overrules it. */
  encodingOf?(file: string): Promise<string>;
  /** The editor's proxy settings. */
  network?(): Promise<Network>;
  editor?: EditorView;
}

interface EditorView {
  /** Where the editor is installed, with its own ripgrep. */
  root: string;
  diagnostics(query: { file?: string; settle?: boolean }): Promise<Diagnostic[]>;
  unsavedText(file: string): Promise<string | null>;
}

/** What core needs from the program it runs in: the editor, or the command. */
export interface ConversationHost extends Machine {
  settings(): Promise<Settings>;
  /** Throws if no model is set up, or its configuration is wrong. */
  model(signal: AbortSignal): Promise<Model>;
  /** Finds out the model's key before any request is sent, so that it can be hidden in a message. Never rejects. */
  learnKey?(): Promise<void>;
  write(request: WriteRequest): Promise<WriteResult>;
  /** False when there is nobody to ask. */
  confirm(question: string): Promise<boolean>;
  editor?: EditorView & {
    openReview(review: Review): Promise<void>;
    openOverview(callId: string, files: ChangedFile[]): Promise<void>;
    markLeftOut(callId: string, leftOut: Span[]): Promise<void>;
    closeReview(callId: string): Promise<void>;
    showKeptFile(file: string): Promise<void>;
    keptFilesChanged(): void;
    /** The files that the user or any conversation has saved since then. */
    savedSince(time: number): Promise<string[]>;
  };
}
