import { combineReducers, configureStore, type ThunkAction, type UnknownAction } from '@reduxjs/toolkit';
import { useDispatch, useSelector } from 'react-redux';
import type { FromSidebar } from '../../core/protocol/sidebar';
import { composerSlice, openFileSlice } from './composerSlice';
import { hostSlice, postponedSlice } from './hostSlice';
import { listSlice } from './listSlice';
import { mirrorSession, nextSeqSlice, pagingSlice } from './mirror';
import { setUpSlice } from './setUpSlice';

type Post = (message: FromSidebar) => void;

const reducer = combineReducers({
  session: mirrorSession,
  nextSeq: nextSeqSlice.reducer,
  paging: pagingSlice.reducer,
  host: hostSlice.reducer,
  composer: composerSlice.reducer,
  openFile: openFileSlice.reducer,
  list: listSlice.reducer,
  setUp: setUpSlice.reducer,
  postponed: postponedSlice.reducer,
});

export function createStore(post: Post) {
  return configureStore({
    reducer,
    devTools: false,
    // The two checks would walk the whole history on every delta.
    middleware: (defaults) =>
      defaults({ thunk: { extraArgument: post }, immutableCheck: false, serializableCheck: false }),
  });
}

export type Store = ReturnType<typeof createStore>;
export type State = ReturnType<typeof reducer>;
export type Thunk = ThunkAction<void, State, Post, UnknownAction>;

export const useAppSelector = useSelector.withTypes<State>();
export const useAppDispatch = useDispatch.withTypes<Store['dispatch']>();
