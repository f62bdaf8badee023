// The list of conversations, which covers the shown one while it is open.
import { createSelector, createSlice, type PayloadAction } from '@reduxjs/toolkit';
import type { Listed } from '../../core/protocol/conversations';
import type { ComposerState } from './composerSlice';

interface ListState {
  open: boolean;
  search: string;
  /** The latest rows that came in time, and the search that they answer. */
  answer?: { search: string; rows: Listed[] };
  /** Goes up whenever the rows must be asked for again. */
  changes: number;
  /** Goes up whenever the search box should take focus. */
  focusRequests: number;
}

const initialState: ListState = { open: false, search: '', changes: 0, focusRequests: 0 };

export const listSlice = createSlice({
  name: 'list',
  initialState,
  reducers: {
    opened(list) {
      list.open = true;
      list.focusRequests++;
    },

    closed: () => initialState,

    searched(list, { payload: search }: PayloadAction<string>) {
      list.search = search;
    },

    outdated(list) {
      if (list.open) list.changes++;
    },

    received(list, { payload: { search, rows } }: PayloadAction<{ search: string; rows: Listed[] }>) {
      if (list.open && search === list.search) list.answer = { search, rows };
    },
  },
});

export const listActions = listSlice.actions;

/** `unsent`: the agent does not list it, since all that it has is a message in its composer. */
export type Row = Omit<Listed, 'status'> & { status: Listed['status'] | 'unsent' };

type Source = { list: ListState; composer: ComposerState };

export const selectListRows = createSelector(
  [(state: Source) => state.list.answer, (state: Source) => state.composer.parked],
  (answer, parked): Row[] | undefined => {
    if (!answer || answer.search.trim()) return answer?.rows;
    const unsent = Object.entries(parked)
      .filter(([id]) => !answer.rows.some((row) => row.id === id))
      .map(([id, { text }]): Row => ({ id, title: text.trim().slice(0, 80) || 'New conversation', status: 'unsent' }));
    return [...unsent, ...answer.rows];
  },
);
