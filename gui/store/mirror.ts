// The sidebar's copy of the session, and its place in the agent's stream of actions.
import { createAction, createSlice, freeze, type UnknownAction } from '@reduxjs/toolkit';
import type { Earlier, HistoryPage, Snapshot } from '../../core/protocol/conversations';
import { actions, type SessionAction, sessionSlice } from '../../core/session/slice';
import type { Entry, Session, Task } from '../../core/session/types';
import { switched } from './hostSlice';

export const snapshotRequested = createAction('mirror/snapshotRequested');
export const snapshotReceived = createAction<Snapshot>('mirror/snapshotReceived');
export const pageReceived = createAction<HistoryPage>('mirror/pageReceived');
/** A whole batch is one action, so that it is drawn once. */
export const actionsReceived = createAction<SessionAction[]>('mirror/actionsReceived');

/** The number of the next action, or null while only a snapshot can bring the copy up to date. */
export const nextSeqSlice = createSlice({
  name: 'nextSeq',
  initialState: null as number | null,
  reducers: {},
  extraReducers: (builder) =>
    builder
      .addCase(snapshotRequested, () => null)
      .addCase(switched, () => null)
      .addCase(actions.abortStream, () => null)
      .addCase(snapshotReceived, (_, { payload }) => payload.seq)
      .addCase(actionsReceived, (seq, { payload }) => (seq === null ? null : seq + payload.length)),
});

export function mirrorSession(session: Session | undefined, action: UnknownAction): Session {
  if (switched.match(action)) return sessionSlice.getInitialState();
  if (snapshotReceived.match(action)) return sealHistory(action.payload.session);
  const current = sessionSlice.reducer(session, action);
  if (pageReceived.match(action))
    return sealHistory({ ...current, history: [...action.payload.entries, ...current.history] });
  return actionsReceived.match(action) ? action.payload.reduce(sessionSlice.reducer, current) : current;
}

/** Immer walks all that is not frozen, and stops at what is: a shallow freeze keeps it out of the history. */
function sealHistory(session: Session): Session {
  for (const entry of session.history) freeze(entry);
  return { ...session, history: freeze(session.history) };
}

// The sidebar holds only the end of a long history, and asks for more as the user scrolls up.

interface Paging {
  /** How many entries come before those that are held. */
  earlier: number;
  /** The task list as those entries left it. */
  earlierTasks?: Task[];
  loading: boolean;
  /** The latest change was at the start, so the list must hold its place from the end. */
  prepended: boolean;
}

const initialState: Paging = { earlier: 0, loading: false, prepended: false };

function holding({ earlier, earlierTasks }: Earlier, prepended: boolean): Paging {
  return { earlier, earlierTasks, loading: false, prepended };
}

export const pagingSlice = createSlice({
  name: 'paging',
  initialState,
  reducers: {
    pageRequested(paging) {
      paging.loading = true;
    },
  },
  extraReducers: (builder) =>
    builder
      .addCase(switched, () => initialState)
      .addCase(snapshotReceived, (_, { payload }) => holding(payload, false))
      .addCase(pageReceived, (_, { payload }) => holding(payload, true))
      .addCase(actionsReceived, (paging) => {
        paging.prepended = false;
      }),
});

export const { pageRequested } = pagingSlice.actions;

/** An entry that is already held stands in for its copy, so that it is not drawn again, and loaded pages stay. */
export function keepHeldEntries(held: Session, { earlier, earlierTasks }: Earlier, snapshot: Snapshot): Snapshot {
  if (held.id !== snapshot.session.id) return snapshot;
  const offset = snapshot.earlier - earlier;
  const page = snapshot.session.history.map((entry, index) => {
    const twin = held.history[offset + index];
    return twin?.id === entry.id && offersRedo(twin) === offersRedo(entry) ? twin : entry;
  });
  const joins = offset >= 0 && page.length > 0 && page[0]?.id === held.history[offset]?.id;
  const history = joins ? [...held.history.slice(0, offset), ...page] : page;
  const unchanged =
    history.length === held.history.length && history.every((entry, index) => entry === held.history[index]);
  return {
    ...snapshot,
    ...(joins && { earlier, earlierTasks }),
    session: { ...snapshot.session, history: unchanged ? held.history : history },
  };
}

/** This is all that the sidebar shows of a settled entry that can still change. */
function offersRedo(entry: Entry): boolean {
  return entry.kind === 'note' && entry.redo !== undefined;
}
