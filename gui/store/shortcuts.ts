// What the sidebar's keys do. Each acts only when its button could be pressed, so a key never does more than a click.
import { askingCall } from '../../core/session/selectors';
import { composerActions } from './composerSlice';
import { listActions } from './listSlice';
import { selectCanAct, selectIsIdle, selectIsWorking, selectResumeBlock } from './selectors';
import { setUpActions } from './setUpSlice';
import type { Thunk } from './store';
import { askAgent, focusComposer, stop } from './thunks';

export type Shortcut = 'escape' | 'accept' | 'reject' | 'continue';

export function pressShortcut(name: Shortcut): Thunk {
  return (dispatch, getState) => {
    const state = getState();
    // The list or a page covers the conversation, and nothing is decided unseen.
    if (state.list.open || state.setUp.page) return name === 'escape' && dispatch(focusComposer());
    if (name === 'escape') return selectIsWorking(state) && dispatch(stop());
    if (name === 'continue') {
      const draft = state.session.drafts.at(-1);
      if (!draft || !selectIsIdle(state) || selectResumeBlock(state)) return;
      return dispatch(askAgent({ type: name, draftId: draft.id, revision: draft.revision }));
    }
    const asking = askingCall(state.session);
    if (asking && selectCanAct(state)) dispatch(askAgent({ type: name, callId: asking.id }));
  };
}

export function regainFocus(): Thunk {
  return (dispatch, getState) => {
    const { list, setUp } = getState();
    if (setUp.page) dispatch(setUpActions.focusRequested());
    else dispatch(list.open ? listActions.opened() : composerActions.focusRequested());
  };
}
