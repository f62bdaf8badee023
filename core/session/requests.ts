// What waits for the user. Every host draws this one list, and sends back one of a request's choices.

import { resumeBlock } from './selectors';
import type { Draft, Session } from './types';

/** `reject` is the no of every request that holds work up, and is what Stop answers. */
export type ChoiceId =
  'accept' | 'acceptAll' | 'always' | 'auto' | 'force' | 'reject' | 'continue' | 'discard' | 'keep' | `option${number}`;

export interface Choice {
  id: ChoiceId;
  label: string;
  /** What it does, or why it cannot be taken. */
  effect?: string;
  disabled?: boolean;
}

export type Question = {
  title: string;
  detail?: string;
  choices: Choice[];
} /** Approve a call. What it would do is the call's `approval`. */ & (
  | { kind: 'call'; callId: string }
  /** Settle a draft. It holds nothing up, and outlasts Stop. */
  | { kind: 'draft'; draftId: string }
  /** Trust an MCP server that the workspace names. */
  | { kind: 'server'; name: string }
  /** Trust the folder's hooks. Or answer the model, with one of its options or with `reject` and a text. */
  | { kind: 'hooks' | 'question' }
  /** Let sandboxed commands reach a host. */
  | { kind: 'host'; host: string }
  /** Undo in spite of these files. Other work withdraws it. */
  | { kind: 'conflict'; files: { path: string; file?: string; why: string }[] }
  /** Let a file be sent or written, or go on with another model. */
  | { kind: 'file' | 'model' }
);

/** An id is never used twice, so an answer cannot count for anything but what was shown. */
export type PendingRequest = Question & { id: string };

export type DraftRequest = Extract<PendingRequest, { kind: 'draft' }>;

export interface Answer {
  choice: ChoiceId;
  /** With `reject`: what to do instead. */
  text?: string;
}

export function yesOrNo(yes: string, no: string): Choice[] {
  return [
    { id: 'accept', label: yes },
    { id: 'reject', label: no },
  ];
}

type Source = Pick<Session, 'requests' | 'drafts' | 'counts' | 'running' | 'inForce' | 'readOnly'>;

/** The most pressing first. What waits in a read-only conversation waits for the window that owns it. */
export function pendingRequests(session: Source): PendingRequest[] {
  if (session.readOnly) return [];
  const drafts = session.running ? [] : session.drafts.toReversed();
  return [...(session.requests ?? []), ...drafts.map((draft) => requestFor(draft, session))];
}

export function requestFor(draft: Draft, session: Pick<Session, 'counts' | 'inForce'>): PendingRequest {
  const { id, revision, path, reason, whole, edit, targetHash } = draft;
  const block = whole ? undefined : resumeBlock(session, session.inForce?.maxResumes ?? Number.POSITIVE_INFINITY);
  const goOn = whole ? 'Propose it again' : 'Ask for only the rest';
  const keep = targetHash === null && !edit ? 'Write it as it is' : 'Save it beside the file';
  return {
    kind: 'draft',
    id: `${id}.${revision}`,
    draftId: id,
    title: `${edit ? 'Edit to' : 'Draft of'} ${path}`,
    detail: `${reason} ${whole ? 'The draft is whole, but nothing has been written.' : 'Nothing has been written.'}`,
    choices: [
      { id: 'continue', label: 'Continue', effect: block ?? goOn, disabled: block !== undefined },
      { id: 'discard', label: 'Discard', effect: 'Drop the draft' },
      { id: 'keep', label: 'Keep', effect: keep },
    ],
  };
}

/** Longer than the gap between two clicks or key presses that were meant as one. */
export const TIME_TO_SEE_MS = 400;
