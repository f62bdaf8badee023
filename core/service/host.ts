// What Holdfast needs from the program that it runs in. Only `roots` and `models` must be given.

import type { EditorModels } from '../models/providers/vscode/bridge';
import type { Model, ModelAccess, ModelConfig, Network, PullProgress } from '../models/types';
import type { EarlierChoices, EditorPage } from '../protocol/agent';
import type { Activity, InConversation } from '../protocol/conversations';
import type { Settings } from '../protocol/settings';
import type { McpStatus } from '../protocol/setUp';
import type { WriteRequest, WriteResult } from '../protocol/writes';
import type { Composed } from '../session/types';
import type { Keychain } from '../tools/mcp/signIn';
import type { Editor } from '../workspace/host';
import type { Buffers } from './buffers';

type Awaitable<Value> = Value | Promise<Value>;

export interface Host {
  /** The workspace's folders, as absolute paths. */
  roots: string[];
  /** The data folder. The default is the one that the extension and the command share. */
  home?: string;
  /** The user's models. A conversation begins with the first. */
  models(): Awaitable<ModelConfig[]>;
  /** What to tell the user if there is none. */
  noModel?: string;
  /** How to reach a model. By default its key comes from the environment. */
  access?(config: ModelConfig): Awaitable<Partial<ModelAccess>>;
  /** A model of the host's own making, in place of the built-in providers. */
  connect?(config: ModelConfig, signal: AbortSignal): Promise<Model>;
  settings?(): Awaitable<Partial<Settings>>;
  /** For choices such as "Always allow". Without it they last as long as this process. */
  saveSettings?(changed: Partial<Settings>): Promise<void>;
  /** The settings and the first model decide, whatever a conversation has stored, and its stored mode stays as it is. */
  overrulesChoices?: boolean;
  /** What the host itself once stored for a conversation, which then moves into its journal. */
  earlierChoices?(sessionId: string): Promise<EarlierChoices | null>;

  /** The default writes to the disk. */
  write?(request: WriteRequest & InConversation): Promise<WriteResult>;
  /** What the user has typed into a file and not saved, if anything. It goes with `write`. */
  unsavedText?(file: string): Promise<string | null>;
  /** In place of those two, for a host that cannot tell which files are unsaved. */
  buffers?: Buffers;
  /** Besides the configured ones, by name, and in the form of `mcp.json`. They need no consent. */
  mcpServers?: Record<string, unknown>;
  /** The name of the encoding that the user has chosen for a file. The default is UTF-8. */
  encodingOf?(file: string): Promise<string>;
  network?(): Promise<Network>;
  keychain?: Keychain;
  editor?: Editor;
  editorModels?: EditorModels;
  /** What slash commands need. A host without it is told that those commands are not for it. */
  ui?: {
    show(sessionId: string): Promise<unknown>;
    openPage(page: EditorPage & InConversation): Promise<unknown>;
    /** Returns to the user what was not sent. */
    giveBack(unsent: Composed & InConversation): Promise<unknown>;
  };

  onActivity?(activity: Activity): void;
  onPullProgress?(progress: PullProgress): void;
  onMcpChange?(servers: McpStatus[]): void;
}
