// What the user asks of a conversation.

import type { ModelConfig } from '../models/types';
import type { ApprovalMode, Effort, Mode } from '../session/choices';
import type { Answer } from '../session/requests';
import type { Composed, Span } from '../session/types';
import type { ReviewHunk } from './review';

/** Generated text that can be opened or saved: a draft, a call's content, or another `version` of that. */
export type TextRef = { draftId: string } | { callId: string; version?: 'replaced' | 'edited' };

/** `undoFirst`: the changes since the message that it `replaces` are taken back before it is sent. */
export type SendIntent = { type: 'send'; replaces?: string; undoFirst?: boolean } & Composed;

export type AnswerIntent = { type: 'answer'; requestId: string } & Answer;

/** Without a `hunk`, it is about all that is not yet kept in the file. */
export type ReviewIntent = {
  type: 'review';
  choice: 'keep' | 'undo';
  file: string;
  hunk?: Pick<ReviewHunk, 'id' | 'from'>;
};

/** What is not named stays as it is. */
export interface Picked {
  model?: ModelConfig | 'tour';
  mode?: Mode | 'togglePlan';
  effort?: Effort | 'default';
}

/** What the user wants of the agent. A stale or repeated intent is ignored. */
export type Intent =
  /** During a run it is queued. `replaces` first rewinds to that message, and defaults to its attachments. */
  | SendIntent
  | { type: 'sendQueued' }
  | { type: 'withdraw'; messageId: string }
  /** Goes back to just before a user's message. With `files`, the changes since then are undone too. */
  | { type: 'rewind'; messageId: string; files: boolean }
  /** `focus` says what the summary must keep. */
  | { type: 'compact'; focus?: string }
  /** The conversation has another model, so its meter is out of date. */
  | { type: 'measure' }
  | { type: 'stop' }
  | AnswerIntent
  /** It holds from the next request or call on, in a running turn too. */
  | ({ type: 'choose' } & Picked)
  /** Starts a server again, or asks for consent to a workspace's. */
  | { type: 'startMcpServer'; name: string }
  /** Without `edited`, the proposal is the model's own again. */
  | { type: 'editProposal'; callId: string; edited?: string }
  | { type: 'chooseHunk'; callId: string; before: Span; taken: boolean }
  /** Stops waiting for the call's command, and leaves it running. */
  | { type: 'sendToBackground'; callId: string }
  | { type: 'stopCommand'; backgroundId: string }
  /** Puts a waiting draft in front, where the dialog shows it. */
  | { type: 'showDraft'; draftId: string }
  | { type: 'undoDiscard'; draftId: string }
  /** Finishes a kept file, from what it holds now. */
  | { type: 'continueKept'; file: string }
  /** Takes up the `goOn` or `retry` offer of the latest note. `waits`: not before its usage limit is lifted. */
  | { type: 'goOn'; noteId: string; waits?: boolean }
  /** Leaves plan mode for `mode`, and has the plan in that reply carried out. */
  | { type: 'carryOut'; replyId: string; mode: ApprovalMode }
  | { type: 'saveText'; source: TextRef; file: string }
  /** Looks again at which files differ from what the user last kept. */
  | { type: 'listChanges' }
  | { type: 'keepAll' }
  | ReviewIntent
  /** By default, the latest turn that changed files. */
  | { type: 'undo'; changeIds?: string[] }
  /** Takes back the Undo or the rewind that a note tells of, by default the latest. */
  | { type: 'redo'; noteId?: string };
