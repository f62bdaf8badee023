import { createSelector } from '@reduxjs/toolkit';
import { bareName } from '../../core/protocol/composer';
import { isFileChange, isInGit } from '../../core/session/changes';
import type { PendingRequest } from '../../core/session/requests';
import { pendingRequests } from '../../core/session/requests';
import { draftsBegunFrom, gistOf, hasContent, standingSince, tasksIn } from '../../core/session/selectors';
import type { Attachment, Change, Entry, Reply, Session, ToolCall, UserMessage } from '../../core/session/types';
import { describeWait } from '../../core/session/wording';
import type { State } from './store';

/** Whether an agent is there to take intents. If not, nothing may look as if it were in progress. */
export function selectCanAct({ session, host }: State): boolean {
  return host.agent.state !== 'dead' && !session.readOnly;
}

export function selectIsWorking(state: State): boolean {
  return state.session.running && selectCanAct(state);
}

export function selectIsIdle(state: State): boolean {
  return !state.session.running && selectCanAct(state);
}

export function selectCanSend(state: State): boolean {
  return selectCanAct(state) && hasContent(state.composer.unsent);
}

/** Until the answer comes, the earlier suggestions that still fit stay, so the list does not flicker. */
export const selectCompletions = createSelector(
  [(state: State) => state.composer.completion],
  ({ asked = '', answered, items }) =>
    asked === answered ? items : items.filter(({ insert }) => bareName(insert).includes(bareName(asked))),
);

// Whatever reads the history is memoised on it, so that no delta and no key press walks it.
const selectHistory = (state: State): Entry[] => state.session.history;

/** What the transcript lists. The row of the current reply is not `settled`. */
export const selectRows = createSelector(
  [selectHistory, (state: State) => state.session.reply?.id],
  (history, replyId): { id: string; settled?: Entry }[] => [
    ...history
      .filter((entry) => entry.kind !== 'note' || entry.forUser)
      .map((settled) => ({ id: settled.id, settled })),
    ...(replyId === undefined ? [] : [{ id: replyId }]),
  ],
);

export const selectTasks = createSelector(
  [selectHistory, (state: State) => state.paging.earlierTasks],
  (history, earlierTasks) => tasksIn(history) ?? earlierTasks,
);

/** The file in the active editor, unless the user has removed its chip or attached that selection by hand. */
export function selectOpenFile({ openFile: { attachment, removed }, composer }: State): Attachment | undefined {
  const isAttached = composer.unsent.attachments.some(({ label }) => label === attachment?.label);
  return removed || isAttached ? undefined : attachment;
}

const selectLatestMessage = createSelector([selectHistory], (history) =>
  history.findLast((entry) => entry.kind === 'user'),
);

/** The message that began the latest turn. Not while a draft waits, which one click on Retry would drop. */
export function selectRetryable(state: State): UserMessage | undefined {
  const latest = state.session.history.at(-1);
  // A note that offers its own next step needs no second one under it.
  if (latest?.kind === 'note' && latest.offer) return undefined;
  return selectIsIdle(state) && state.session.drafts.length === 0 ? selectLatestMessage(state) : undefined;
}

/** The paths of the waiting drafts that going back to before a message would drop. */
export const selectDraftsDroppedBy = createSelector(
  [selectHistory, (state: State) => state.session.drafts, (_: State, messageId: string) => messageId],
  (history, drafts, messageId) => {
    const dropped = draftsBegunFrom(
      history,
      history.findIndex(({ id }) => id === messageId),
    );
    return drafts.filter(({ id }) => dropped.includes(id)).map(({ path }) => path);
  },
);

/** What the user is asked first. */
export const selectRequest = createSelector(
  [
    ({ session }: State) => session.requests,
    ({ session }: State) => session.drafts,
    ({ session }: State) => session.counts,
    ({ session }: State) => session.inForce,
    ({ session }: State) => session.running,
    ({ session }: State) => session.readOnly,
  ],
  (requests, drafts, counts, inForce, running, readOnly): PendingRequest | undefined =>
    pendingRequests({ requests, drafts, counts, inForce, running, readOnly })[0],
);

export function selectNeedsModel({ session }: State): boolean {
  return session.inForce !== undefined && !session.inForce.model;
}

const selectModelSwitches = createSelector([selectHistory], (history) => {
  const replies = history.filter((entry) => entry.kind === 'reply');
  const firsts = replies.filter(({ model }, index) => model !== replies[index - 1]?.model);
  return { ids: new Set(firsts.map(({ id }) => id)), latest: replies.at(-1)?.model };
});

/** Whether another model answered before this reply, or none. */
export function selectBeginsModel(state: State, { id, model }: Reply): boolean {
  const { ids, latest } = selectModelSwitches(state);
  return id === state.session.reply?.id ? model !== latest : ids.has(id);
}

/** The errors after which a request has gone through. */
export const selectOvercome = createSelector([selectHistory], (history) => {
  const last = history.findLastIndex((entry) => entry.kind === 'reply' && entry.ending?.kind === 'normal');
  return new Set(
    history
      .slice(0, Math.max(0, last))
      .flatMap((entry) => (entry.kind === 'note' && entry.tone === 'error' && entry.offer ? entry.id : [])),
  );
});

/** Changes that have not been undone and share a file or a turn. */
export interface ChangeGroup {
  first: Change;
  last: Change;
  ids: string[];
  added: number;
  removed: number;
}

function groupChanges(changes: Change[], by: 'file' | 'turn'): ChangeGroup[] {
  const groups = new Map<string, ChangeGroup>();
  for (const change of changes.filter(({ undone }) => !undone)) {
    const group = groups.get(change[by]) ?? { first: change, last: change, ids: [], added: 0, removed: 0 };
    group.last = change;
    group.ids.push(change.id);
    group.added += change.added;
    group.removed += change.removed;
    groups.set(change[by], group);
  }
  return [...groups.values()];
}

const selectChanges = (state: State): Change[] => state.session.changes;

export const selectChangesGit = createSelector([selectChanges], (changes) =>
  changes.some((each) => !each.undone && isInGit(each)),
);

/** Newest first, each with the message that led to it. */
export const selectChangesByTurn = createSelector([selectChanges, selectHistory], (changes, history) =>
  groupChanges(changes, 'turn')
    .filter(({ first, ids }) => ids.length > 1 || !first.notKept)
    .reverse()
    .map((group) => {
      const message = history.findLast(({ id }) => id === group.first.turn);
      return { ...group, prompt: message?.kind === 'user' ? gistOf(message) : 'An earlier turn' };
    }),
);

/** How many of the user's messages rewinding to one would drop, and which files it could take back. */
export const selectRewindEffect = createSelector(
  [selectHistory, selectChanges, (_: State, messageId: string) => messageId],
  (history, changes, messageId) => {
    const index = history.findIndex(({ id }) => id === messageId);
    const since = standingSince({ history, changes }, index);
    return {
      messages: history.slice(index).filter(({ kind }) => kind === 'user').length,
      files: groupChanges(since.filter(isFileChange), 'file'),
      changesGit: since.some(isInGit),
      hasChanges: since.some(({ notKept }) => !notKept),
    };
  },
);

/** By call id: whether all or some of what the call changed has been undone. */
export const selectUndoneCalls = createSelector([selectChanges], (changes) => {
  const standing = new Set(changes.map(({ undone, callId }) => !undone && callId));
  const undone = changes.filter((change) => change.undone);
  return new Map(undone.map(({ callId }) => [callId, standing.has(callId) ? 'some' : 'all'] as const));
});

/** The state in one sentence for a screen reader. Deltas and ordinary steps leave it as it is. */
export function selectAnnouncement(state: State): string {
  const { reply, wait } = state.session;
  if (!selectIsWorking(state)) return describeRest(state.session);
  const request = selectRequest(state);
  if (request) return request.title + (request.kind === 'call' ? positionOf(request.callId, reply?.calls ?? []) : '');
  return wait && wait.kind !== 'firstToken' ? describeWait(wait) : 'Holdfast is working';
}

/** It tells two like calls in a row apart, so that both are announced. */
function positionOf(callId: string, calls: ToolCall[]): string {
  return calls.length > 1 ? `, ${calls.findIndex(({ id }) => id === callId) + 1} of ${calls.length}` : '';
}

function describeRest({ drafts, history, reply }: Session): string {
  const draft = drafts.at(-1);
  const latest = reply ?? history.at(-1);
  if (draft) return `A draft of ${draft.path} is waiting for your decision`;
  if (latest?.kind === 'note') return latest.forUser ?? '';
  if (latest?.kind !== 'reply' || !latest.ending) return '';
  const stopped = latest.ending.kind === 'stopped' || latest.calls.at(-1)?.status === 'canceled';
  return stopped ? 'Holdfast has stopped' : 'Holdfast has replied';
}
