// The sidebar's copy of the session, and its place in the agent's stream of actions.
import { createAction, createSlice, freeze, type UnknownAction } from '@reduxjs/toolkit';
import type { HistoryPage, Snapshot } from '../../core/protocol/mirror';
import { actions, type SessionAction, sessionSlice } from '../../core/session/slice';
import type { Session } from '../../core/session/types';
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
