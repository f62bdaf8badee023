// The state of one conversation. It is plain data: the journal stores it and the sidebar draws it.
import type { Draft } from '../salvage/types';

/** Why a request brought no reply at all. */
export type Problem =
  'setup' | 'key' | 'notFound' | 'unreachable' | 'rateLimit' | 'timeout' | 'tooLarge' | 'rejected' | 'server';

/** How a reply ended. The adapter decides, since it knows its protocol. */
export type Ending =
  | { kind: 'normal' }
  /** `unknown`: the server reported a finish, but the call's JSON was still open. */
  | { kind: 'outOfRoom'; cause: 'output' | 'window' | 'unknown' }
  | { kind: 'interrupted'; cause: 'drop' | 'eof' | 'error' | 'idle' | 'crash' | 'fault'; detail?: string }
  | { kind: 'stopped' }
  | { kind: 'refused'; reason: string }
  | { kind: 'failed'; problem: Problem; message: string };

export interface Usage {
  /** All prompt tokens, cached ones included. */
  input: number;
  output: number;
  cached?: number;
  /** The prompt tokens that were written to the cache. */
  cacheWrite?: number;
}

export interface Limit {
  tokens: number;
  /** `guessed`: the server refused more without naming its limit. */
  source: 'user' | 'server' | 'catalogue' | 'assumed' | 'guessed';
}

export type EndStatus = 'done' | 'errored' | 'canceled' | 'incomplete';
export type CallStatus = 'generating' | 'generated' | 'calling' | EndStatus;

export interface DiffLine {
  kind: 'added' | 'removed' | 'context' | 'gap';
  text: string;
}

/** Counts for the whole change, and its first few lines. */
export interface DiffSummary {
  added: number;
  removed: number;
  lines: DiffLine[];
}

/** A part of a proposed write that can be left out. `before` is its lines in the old text. */
export interface Hunk {
  before: Span;
  diff: DiffSummary;
}

/** What the user has made of a proposed write. */
export interface Revision {
  /** All of the new text, if the user has edited it. */
  edited?: string;
  /** Lines of the old text whose hunks are not to be written. */
  leftOut?: Span[];
}

/** What the user is asked to approve. */
export interface Approval {
  /** Why this call needs its own approval, one sentence each. */
  cautions: string[];
  /** Present for a write: what Accept would change. */
  diff?: DiffSummary;
  /** Present if the write has parts to choose from. */
  hunks?: Hunk[];
  /** The rules that "Always allow" would add, if any would cover this call. */
  prefixes?: string[];
}

/** Offsets into a text, in characters or in lines. `to` is the first that lies outside. */
export interface Span {
  from: number;
  to: number;
}

/** A version of a file that the model was shown, or wrote. */
export interface Sighting {
  file: string;
  hash: string;
  /**
   * The part that was shown, of a text of `length` characters with plain line feeds. The model's writes have none.
   * `line` is the number of its first line, if the result begins with that part.
   */
  shown?: Span & { length: number; encoding: string; line?: number };
  /** It was left out to fit the window before the model had seen it. Set by the reducer. */
  dropped?: boolean;
}

export interface Task {
  text: string;
  status: 'todo' | 'doing' | 'done';
}

export interface ToolResult {
  /** What the model is told. */
  text: string;
  /** One line for the card. */
  summary: string;
  /** The call ran, but what it ran did not succeed. */
  unsuccessful?: boolean;
  diff?: DiffSummary;
  saw?: Sighting;
  /** The background command that the call left. */
  backgroundId?: string;
  images?: Image[];
  /** The task list from this call on. */
  tasks?: Task[];
}

/** One call that a subagent made. `args` may be only their start. */
export interface SubagentStep {
  name: string;
  args: string;
  summary: string;
  failed: boolean;
}

/** What a sandboxed command may change besides its temporary folder: the workspace, or nothing. */
export type Sandboxing = 'workspace' | 'readOnly';

export interface BackgroundCommand {
  id: string;
  command: string;
  /** The end of what it has printed. */
  output: string;
  /** How it ended, in words. Absent while it runs. */
  ending?: string;
}

export interface ToolCall extends Revision {
  /** Holdfast's own id; servers omit and repeat theirs. */
  id: string;
  name: string;
  /** The argument text, decoded or respelt where needed. It may be cut or malformed. */
  args: string;
  status: CallStatus;
  /** Its name and arguments are not as they arrived, but as the model plainly meant them. */
  respelt?: boolean;
  /** Set while the user is being asked. */
  approval?: Approval;
  /** Hashes of a write's old and new text, by which it is known if it is proposed again. */
  proposed?: { before: string; after: string };
  /** What the user would have been asked about, had the mode not approved everything. */
  warning?: string;
  /** The sandbox that its command ran in. */
  sandbox?: Sandboxing;
  /** The latest output of a running command. */
  output?: string;
  result?: ToolResult;
  /** The draft that this call's content went into. */
  draftId?: string;
  /** The text of a draft that this call replaced, so that it stays recoverable. */
  replacedDraft?: string;
  /** Paths that changed while it ran, and that Undo will leave as they are. */
  notKept?: string[];
  steps?: SubagentStep[];
}

export interface Reply {
  kind: 'reply';
  id: string;
  model: string;
  /** A hash of the system prompt and the tools, to which signed reasoning is bound. */
  setting?: string;
  /** The size of the request, which with `usage` tells how this model counts tokens. */
  promptBytes?: number;
  reasoning: string;
  reasoningOpen: boolean;
  text: string;
  calls: ToolCall[];
  ending?: Ending;
  /** The user chose Accept all. */
  accepted?: boolean;
  usage?: Usage;
  /** In dollars, where prices are known. */
  cost?: number;
  window?: Limit;
  /** To fit the window, each result is sent only up to this many characters. */
  room?: number;
  /** What the provider signed and wants back unchanged. Only its adapter looks inside. */
  signed?: unknown;
}

export interface Image {
  mediaType: string;
  /** Base64. */
  data: string;
}

/** Text that goes to the model with a message: a mention, a selection, a prompt file, or a file that is open or named. */
export interface Attachment {
  /** Absent in a selection that version 0.1 left in an unsent message. */
  kind?: 'selection' | 'mention' | 'prompt' | 'open' | 'named';
  label: string;
  text: string;
  /** Why it could not be attached. Its text is then empty. */
  problem?: string;
  saw?: Sighting;
}

export interface UserMessage {
  kind: 'user';
  id: string;
  /** As typed. */
  text: string;
  attachments?: Attachment[];
  images?: Image[];
  /** How many changes the session had when this was first sent. Rewinding to it undoes the rest. */
  changesBefore?: number;
  /** What the model is told of the project with it: the top level, the branch and the changed files. */
  facts?: string;
  /** To fit the window, the text and each attachment are sent only up to this many characters. */
  room?: number;
}

/** A message as the user put it together, before its mentions are read. */
export type Composed = Pick<UserMessage, 'text' | 'images' | 'attachments'>;

/** Something Holdfast itself says, to the user, the model or both. */
export interface Note {
  kind: 'note';
  id: string;
  tone: 'info' | 'warning' | 'error';
  forUser?: string;
  forModel?: string;
  saw?: Sighting;
  /** The unfinished file that this note tells of, which can be continued from it. */
  keptFile?: string;
  /** The draft that this note tells of, whose Discard can be taken back from it. */
  discardedId?: string;
  /** The changes that this note says were undone or redone. */
  changeIds?: string[];
  /** What that Undo or rewind did to the files. It is there for as long as it can be taken back. */
  redo?: Transition[];
  /** It stands in the place of what a rewind dropped. */
  rewound?: boolean;
  /** The next step to offer while this note is the latest entry. */
  offer?: 'goOn' | 'retry' | 'setup';
}

export type Entry = UserMessage | Reply | Note;

/** What became of one file. Each hash names a stored image, and null means that there was no file. */
export interface Transition {
  path: string;
  file: string;
  before: string | null;
  after: string | null;
  /** As `stat` gives them, so they also tell a link from a file. A write by Holdfast keeps the mode, and has none. */
  beforeMode?: number;
  afterMode?: number;
  /** The topmost folder that was made for the file. */
  newFolder?: string;
}

/** One write by Holdfast, or what a command or an MCP tool did to one file. */
export interface Change extends Transition {
  id: string;
  /** The id of the user message that led to it. */
  turn: string;
  added: number;
  removed: number;
  /** It was found by comparing snapshots. */
  watched?: boolean;
  callId?: string;
  /** The draft that ends when this write lands. */
  draftId?: string;
  /** That draft as it was, so that rewinding past this write can bring it back. */
  endedDraft?: Draft;
  /** The write does not build on that draft's text. */
  replacesDraft?: boolean;
  undone?: boolean;
}

/** The snapshots that were taken before a command or an MCP tool began. */
export interface Watch {
  callId: string;
  /** In epoch milliseconds. */
  since: number;
  snapshots: { root: string; id: string }[];
}

/** What a rewind took away. */
export interface Dropped {
  /** The note that stands in its place. */
  noteId: string;
  entries: Entry[];
  drafts: Draft[];
  /** The ids of the drafts that it made wait again. */
  broughtBack: string[];
  trim: Trim;
}

/** What a running turn is waiting for. Times are epoch milliseconds. */
export type Wait =
  | { kind: 'firstToken'; since: number }
  | { kind: 'stalled'; since: number }
  | { kind: 'compacting'; since: number }
  | { kind: 'retry'; until: number; reason: string };

/** How far into the history requests are shortened: each field counts entries from the start. */
export interface Trim {
  /** Reasoning and long tool output are dropped. */
  outputs: number;
  /** Long arguments and very long prose are abridged. */
  args: number;
  /** Signed reasoning is dropped, since what came before it has changed. */
  signed: number;
  /** Calls and results go as plain text, because a server refused them. */
  flat: number;
  /** The first `upTo` entries are replaced by `text`. `story` is the part of it that the next summary builds on. */
  summary?: { text: string; upTo: number; story?: string };
}

/** How full the window is. */
export interface Meter {
  model: string;
  window: Limit;
  tokens: number;
  /** The server has not counted them. */
  estimated: boolean;
  /** What fills it, in bytes. */
  parts: Record<'prompt' | 'tools' | 'summary' | 'messages' | 'replies' | 'results', number>;
  /** The instruction files in the prompt. */
  instructions: string[];
}

export interface Session {
  id: string;
  /** Set by renaming. Until then the first message serves. */
  title?: string;
  history: Entry[];
  /** Typed during a run, and delivered at the next step. */
  queued: UserMessage[];
  /** The reply that is streaming or whose calls are being settled. Kept apart, so a delta never touches `history`. */
  reply?: Reply;
  running: boolean;
  /** The id of the latest user message. */
  turn: string;
  /** The last is the one that the dialog shows. */
  drafts: Draft[];
  /** The latest discarded drafts, which can be brought back. */
  discarded?: Draft[];
  changes: Change[];
  /** The write that was announced and has not been confirmed. */
  writing?: Change;
  /** Set while a command or an MCP tool runs. */
  watching?: Watch;
  /** The Undo or Redo that was announced and has not been confirmed. */
  restoring?: Transition[];
  /** What the latest rewinds took away, which can be brought back. */
  dropped?: Dropped[];
  /** Resumes since the user last typed, those in a row that added nothing, and this turn's failed steps in a row. */
  counts: { resumes: number; idleResumes: number; failures: number };
  trim: Trim;
  spent: { input: number; output: number; cost: number };
  meter?: Meter;
  wait?: Wait;
  /** They end with the agent's process, so they are not stored. */
  background?: BackgroundCommand[];
  /** A standing problem with storage, or why the session is read-only. */
  warning?: string;
  readOnly?: boolean;
}
