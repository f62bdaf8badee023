import { parseArgs } from './parseArgs';
import type { Change, Composed, Draft, Ending, Entry, Reply, Session, Task, ToolCall, UserMessage } from './types';

export const MAX_FAILURES_IN_A_ROW = 5;
const MAX_IDLE_RESUMES = 2;
const TITLE_LENGTH = 80;

/** A call of the current reply. Calls in the history have ended. */
export function findCall(session: Session, id: string): ToolCall | undefined {
  return session.reply?.calls.find((call) => call.id === id);
}

export function findDraft({ drafts }: Session, id: string | undefined): Draft | undefined {
  return drafts.find((draft) => draft.id === id);
}

export function hasEnded({ status }: ToolCall): boolean {
  return status !== 'generating' && status !== 'generated' && status !== 'calling';
}

export function isCutEnding(ending: Ending | undefined): boolean {
  return ending?.kind === 'outOfRoom' || ending?.kind === 'interrupted';
}

/** Whether the reply's ending lets this call run. The last call of a cut reply is cut, even if it parses. */
export function mayRun(reply: Reply, call: ToolCall): boolean {
  if (!isCutEnding(reply.ending)) return reply.ending?.kind === 'normal';
  return reply.calls.at(-1)?.id !== call.id;
}

/** What the gate asks of a call. */
export function arrivedWhole(reply: Reply, call: ToolCall): boolean {
  return mayRun(reply, call) && parseArgs(call.args).ok;
}

export function allEntries({ history, reply }: Session): Entry[] {
  return reply ? [...history, reply] : history;
}

export function allCalls(session: Session): ToolCall[] {
  return callsIn(allEntries(session));
}

/** Each step of a turn asks for all of them, and `flatMap` would be slower. */
export function callsIn(entries: Entry[]): ToolCall[] {
  const calls: ToolCall[] = [];
  for (const entry of entries) if (entry.kind === 'reply') for (const call of entry.calls) calls.push(call);
  return calls;
}

/** The index from which the model has answered nothing: its latest reply, whose results are new, and all after it. */
export function firstUnseen(history: Entry[]): number {
  const latest = history.findLastIndex((entry) => entry.kind === 'reply' && (entry.text || entry.calls.length > 0));
  return Math.max(0, latest);
}

/** The call that set the task list. The list is read from the history, so that it follows a rewind. */
export function latestTasksCall(entries: Entry[]): ToolCall | undefined {
  const setsTasks = ({ result }: ToolCall): boolean => result?.tasks !== undefined;
  const reply = entries.findLast((entry): entry is Reply => entry.kind === 'reply' && entry.calls.some(setsTasks));
  return reply?.calls.findLast(setsTasks);
}

export function tasksIn(entries: Entry[]): Task[] | undefined {
  return latestTasksCall(entries)?.result?.tasks;
}

/** Why the model may not be asked to go on again, and what the user can do instead. */
export function resumeBlock({ counts }: Pick<Session, 'counts'>, maxResumes: number): string | undefined {
  const wayOn = 'Send a message to go on.';
  if (counts.resumes >= maxResumes) return `The limit of ${maxResumes} resumes is reached. ${wayOn}`;
  if (counts.idleResumes >= MAX_IDLE_RESUMES) return `The last two resumes added nothing. ${wayOn}`;
  return undefined;
}

/** Whether the session's last word on a file is that it was kept unfinished. */
export function isStillKept({ changes, drafts }: Session, file: string): boolean {
  const change = changes.findLast((candidate) => candidate.file === file);
  return change !== undefined && !change.undone && !change.callId && !drafts.some(({ id }) => id === change.draftId);
}

export function titleOf({ title, history }: Session): string {
  const first = history.find((entry) => entry.kind === 'user');
  return title || (first && gistOf(first).split('\n', 1)[0]?.slice(0, TITLE_LENGTH)) || 'New conversation';
}

/** A message without what its mentions and prompt files brought, since a resend reads them again. */
export function asTyped({ text, images = [], attachments = [] }: UserMessage): Required<Composed> {
  return {
    text,
    images: images.filter(({ mentioned }) => !mentioned),
    attachments: attachments.filter(({ kind = 'selection' }) => kind === 'selection' || kind === 'open'),
  };
}

export function isEmpty({ history, reply, queued, drafts }: Session): boolean {
  return !reply && history.length + queued.length + drafts.length === 0;
}

export type Status = 'running' | 'needsYou' | 'draftWaiting' | 'failed' | 'idle';

/** What waits in a read-only conversation waits for the window that owns it. */
export function statusOf({ readOnly, requests, running, drafts, history }: Session): Status {
  if (readOnly) return 'idle';
  if (requests?.length) return 'needsYou';
  if (running) return 'running';
  if (drafts.length > 0) return 'draftWaiting';
  const last = history.at(-1);
  return last?.kind === 'note' && last.tone === 'error' ? 'failed' : 'idle';
}

export function hasContent({ text, images, attachments }: Composed): boolean {
  return Boolean(text.trim() || images?.length || attachments?.length);
}

/** What stands for a message in a list, even if it has no words. */
export function gistOf({ text, attachments }: UserMessage): string {
  return text.trim() || attachments?.[0]?.label || 'An image';
}

/** The ids of the drafts that calls in these entries began or added to. */
export function draftsIn(entries: Entry[]): Set<string> {
  return new Set(
    entries.flatMap((entry) => (entry.kind === 'reply' ? entry.calls.flatMap(({ draftId }) => draftId ?? []) : [])),
  );
}

/** The ids of the drafts that go when the history is forgotten from `index` on. */
export function draftsBegunFrom(history: Entry[], index: number): string[] {
  const older = draftsIn(history.slice(0, index));
  return [...draftsIn(history.slice(index))].filter((id) => !older.has(id));
}

/** How many changes there were when the message at `index` was sent. Older journals do not say, so turns must tell. */
export function changesBefore({ history, changes }: Pick<Session, 'history' | 'changes'>, index: number): number {
  const message = history[index];
  if (message?.kind === 'user' && message.changesBefore !== undefined) return message.changesBefore;
  const earlier = new Set(history.slice(0, index).map(({ id }) => id));
  return changes.findLastIndex(({ turn }) => earlier.has(turn)) + 1;
}

/** The changes that rewinding to the message at `index` would undo. */
export function standingSince(session: Pick<Session, 'history' | 'changes'>, index: number): Change[] {
  return session.changes.slice(changesBefore(session, index)).filter(({ undone }) => !undone);
}
