import type { Network } from '../models/types';
import type { ChangedFile, Diagnostic, Review } from '../protocol/agent';
import type { InConversation } from '../protocol/conversations';
import type { Renaming, Rewrite, SymbolPlace, SymbolQuery } from '../protocol/language';
import type { Settings } from '../protocol/settings';
import type { WriteRequest, WriteResult } from '../protocol/writes';
import type { Answer, Question } from '../session/requests';
import type { Span } from '../session/types';
import type { Checkouts } from './checkout/checkout';
import type { BackgroundCommands } from './exec/background';
import type { BeforeImages } from './files/beforeImages';
import type { Workspace } from './files/paths';
import type { Hosts } from './hosts';
import type { Sandbox } from './sandbox/sandbox';

/** What is needed to look at the workspace as the user sees it. Tools get no more than this. */
export interface Machine extends Workspace {
  /** The name of the encoding that the user has chosen for a file, which need not exist. A BOM overrules it. */
  encodingOf?(file: string): Promise<string>;
  unsavedText?(file: string): Promise<string | null>;
  /** The editor's proxy settings. */
  network?(): Promise<Network>;
  editor?: Pick<Editor, 'root' | 'diagnostics' | 'findSymbol' | 'planRename'>;
}

/** What only an editor can do. */
export interface Editor {
  /** Where the editor is installed, with its own ripgrep. */
  root: string;
  diagnostics(query: { file?: string; settle?: boolean }): Promise<Diagnostic[]>;
  findSymbol(query: SymbolQuery): Promise<SymbolPlace[]>;
  /** What a rename would make of each file. */
  planRename(renaming: Renaming): Promise<Rewrite[]>;
  openReview(review: Review & InConversation): Promise<void>;
  openOverview(callId: string, files: ChangedFile[]): Promise<void>;
  markLeftOut(callId: string, leftOut: Span[]): Promise<void>;
  closeReview(callId: string): Promise<void>;
  showKeptFile(file: string): Promise<void>;
  keptFilesChanged(): void;
  unsavedFiles(): Promise<string[]>;
}

/** The host as one conversation sees it, with all that this conversation owns. */
export interface ConversationHost extends Machine {
  editor?: Editor;
  images: BeforeImages;
  checkouts: Checkouts;
  background: BackgroundCommands;
  sandbox: Sandbox;
  hosts: Hosts;
  /** By question: whether the user lets this conversation send a file that links out of the project. */
  links: Map<string, Promise<boolean>>;
  /** By call, while the user is asked about it: both sides of each file that it would write. */
  proposals: Map<string, ChangedFile[]>;
  /** With this conversation's mode. */
  settings(): Promise<Settings>;
  saveSettings(changed: Partial<Settings>): Promise<void>;
  write(request: WriteRequest): Promise<WriteResult>;
  /** Stop answers with `reject`, and so does `until`, which withdraws the question. */
  ask(question: Question, until?: AbortSignal): Promise<Answer>;
}
