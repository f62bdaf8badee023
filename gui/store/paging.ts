// The sidebar holds only the end of a long history, and asks for more as the user scrolls up.

import { createSlice } from '@reduxjs/toolkit';
import type { Earlier, Snapshot } from '../../core/protocol/mirror';
import type { Entry, Session, Task } from '../../core/session/types';
import { switched } from './hostSlice';
import { actionsReceived, pageReceived, snapshotReceived } from './mirror';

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
