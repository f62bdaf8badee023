// What the sidebar asks of the extension host.

import type { Intent } from '../../core/protocol/intents';
import type { PageRequest } from '../../core/protocol/setUp';
import type { ConversationRequest, SidebarCommand } from '../../core/protocol/sidebar';
import { actions } from '../../core/session/slice';
import { composerActions } from './composerSlice';
import { listActions } from './listSlice';
import { snapshotRequested } from './mirror';
import { pageRequested } from './paging';
import { postponed } from './postponed';
import { setUpActions } from './setUpSlice';
import type { Thunk } from './store';

export function loadEarlier(): Thunk {
  return (dispatch, getState) => {
    const { paging, host } = getState();
    if (paging.earlier === 0 || paging.loading || host.agent.state === 'dead') return;
    dispatch(pageRequested());
    dispatch(askEditor({ type: 'loadEarlier', before: paging.earlier }));
  };
}

export function sync(): Thunk {
  return (dispatch, _, post) => {
    dispatch(snapshotRequested());
    post({ type: 'sync' });
  };
}

export function askAgent(intent: Intent): Thunk {
  return askEditor({ type: 'intent', intent });
}

/** The request is about the conversation that is shown, unless another is named. */
export function askEditor(request: ConversationRequest, named?: string): Thunk {
  return (dispatch, getState, post) => {
    const sessionId = named ?? getState().host.sessionId;
    if (sessionId === undefined) dispatch(postponed(request));
    else post({ ...request, sessionId });
  };
}

export function askForList(search: string): Thunk {
  return (_dispatch, _getState, post) => post({ type: 'list', search });
}

export function focusComposer(): Thunk {
  return (dispatch) => {
    dispatch(listActions.closed());
    dispatch(composerActions.focusRequested());
  };
}

export function openPage(request: PageRequest): Thunk {
  return (dispatch) => {
    dispatch(listActions.closed());
    dispatch(setUpActions.opened(request));
  };
}

export function runCommand(command: SidebarCommand): Thunk {
  return askEditor({ type: 'command', command });
}

export function allowAlways(callId: string, prefixes: string[]): Thunk {
  return (dispatch) => {
    dispatch(askEditor({ type: 'allowCommands', prefixes }));
    dispatch(askAgent({ type: 'accept', callId }));
  };
}

export function allowAndUseAuto(callId: string): Thunk {
  return (dispatch) => {
    dispatch(askEditor({ type: 'setUsualMode', mode: 'auto' }));
    dispatch(askAgent({ type: 'accept', callId }));
  };
}

/** Stop waits for no one. The copy runs ahead of the agent, until the snapshot that answers the intent. */
export function stop(): Thunk {
  return (dispatch) => {
    dispatch(actions.abortStream());
    dispatch(askAgent({ type: 'stop' }));
  };
}
