// The state of one conversation. It is plain data, and schemas.ts describes all of it that the journal stores.

import type * as z from 'zod/mini';
import type { InForce } from './choices';
import type { PendingRequest } from './requests';
import type * as stored from './schemas';

type Stored<Name extends keyof typeof stored> = z.infer<ReturnType<(typeof stored)[Name]>>;

export type Approval = Stored<'approval'>;
export type Attachment = Stored<'attachment'>;
export type CallDescription = Stored<'description'>;
export type Change = Stored<'change'>;
export type Choices = Stored<'choices'>;
export type DiffSummary = Stored<'diff'>;
export type Draft = Stored<'draft'>;
export type Dropped = Stored<'dropped'>;
export type Ending = Stored<'ending'>;
export type FileSeen = Stored<'fileSeen'>;
export type Image = Stored<'image'>;
export type Limit = Stored<'limit'>;
export type Meter = Stored<'meter'>;
export type ModelRef = Stored<'modelRef'>;
export type Note = Stored<'note'>;
export type Problem = Stored<'problem'>;
export type Receipt = Stored<'receipt'>;
export type Reviewed = Stored<'reviewed'>;
export type Span = Stored<'span'>;
export type SubagentStep = Stored<'step'>;
export type ToolResult = Stored<'result'>;
export type Transition = Stored<'transition'>;
export type Trim = Stored<'trim'>;
export type Usage = Stored<'usage'>;
export type UserMessage = Stored<'userMessage'>;
export type Watch = Stored<'watch'>;

export type Entry = UserMessage | Reply | Note;
export type CallStatus = ToolCall['status'];
export type EndStatus = Exclude<CallStatus, 'generating' | 'generated' | 'calling'>;
export type DiffLine = DiffSummary['lines'][number];
export type Task = NonNullable<ToolResult['tasks']>[number];
export type ToolKind = CallDescription['kind'];
/** A part of a proposed write that can be left out. `before` is its lines in the old text. */
export type Hunk = NonNullable<Approval['hunks']>[number];
/** What the user has made of a proposed write. */
export type Revision = Pick<ToolCall, 'edited' | 'leftOut'>;
/** What a sandboxed command may change besides its temporary folder: the workspace, or nothing. */
export type Sandboxing = NonNullable<ToolCall['sandbox']>;
/** A message as the user put it together, before its mentions are read. */
export type Composed = Pick<UserMessage, 'text' | 'images' | 'attachments'>;
/** A draft's next state: the first `keep` characters of its text, then `append`. */
export type DraftUpdate = Omit<Draft, 'text' | 'revision'> & { keep: number; append: string };

export interface ToolCall extends Stored<'call'> {
  /** The latest output of a running command. */
  output?: string;
}

export interface Reply extends Stored<'reply'> {
  calls: ToolCall[];
}

export interface Session extends Stored<'session'>, Unstored {
  history: Entry[];
  reply?: Reply;
}

/** The id is the journal's name. The rest ends with the agent's process. */
export interface Unstored {
  id: string;
  inForce?: InForce;
  /** The requests that hold work up. */
  requests?: PendingRequest[];
  wait?: Wait;
  background?: BackgroundCommand[];
  /** The files that differ from what the user last kept, as of the last look. */
  unreviewed?: { files: UnreviewedFile[]; more: number };
  /** A standing problem with storage, or why the session is read-only. */
  warning?: string;
  readOnly?: boolean;
}

/** What a running turn is waiting for. Times are epoch milliseconds. */
export type Wait =
  | { kind: 'firstToken'; since: number }
  | { kind: 'stalled'; since: number }
  | { kind: 'compacting'; since: number }
  | { kind: 'retry'; until: number; reason: string };

export interface UnreviewedFile {
  path: string;
  file: string;
  added: number;
  removed: number;
  state: 'new' | 'changed' | 'deleted';
}

export interface BackgroundCommand {
  id: string;
  command: string;
  /** The end of what it has printed. */
  output: string;
  /** Where the user can reach its servers, on localhost. */
  ports: number[];
  /** How it ended, in words. Absent while it runs. */
  ending?: string;
}
