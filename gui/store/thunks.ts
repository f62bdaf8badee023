// All traffic with the extension host.

import type { Intent } from '../../core/protocol/intents';
import type { ActionBatch, HistoryPage } from '../../core/protocol/mirror';
import type { PageRequest } from '../../core/protocol/setUp';
import type { ConversationRequest, HostState, SidebarCommand, ToSidebar } from '../../core/protocol/sidebar';
import { actions } from '../../core/session/slice';
import { composerActions } from './composerSlice';
import { hostChanged, switched } from './hostSlice';
import { listActions } from './listSlice';
import { actionsReceived, pageReceived, snapshotReceived, snapshotRequested } from './mirror';
import { openFileActions } from './openFileSlice';
import { keepHeldEntries, pageRequested } from './paging';
import { postponed } from './postponed';
import { setUpActions } from './setUpSlice';
import type { State, Thunk } from './store';

export function receive(message: ToSidebar): Thunk {
  return (dispatch, getState) => {
    const { session, paging, host } = getState();
    switch (message.type) {
      case 'host':
        return dispatch(receiveHost(message.host));
      case 'snapshot':
        if (message.session.id !== host.sessionId) return;
        return dispatch(snapshotReceived(keepHeldEntries(session, paging, message)));
      case 'page':
        return dispatch(receivePage(message));
      case 'actions':
        return dispatch(receiveBatch(message));
      case 'stopped':
        return message.sessionId === session.id && dispatch(actions.abortStream());
      case 'deleted':
        return dispatch(composerActions.conversationDeleted(message.sessionId));
      case 'openFileChanged':
        return dispatch(openFileActions.changed(message.attachment));
      case 'focus':
        return dispatch(focusComposer());
      case 'openList':
        if (message.search) dispatch(listActions.searched(message.search));
        return dispatch(listActions.opened());
      case 'openPage':
        return dispatch(openPage(message.request));
      case 'setUp':
        return dispatch(setUpActions.heard(message.news));
      case 'listChanged':
        return dispatch(listActions.outdated());
      case 'list':
        return dispatch(listActions.received(message));
      case 'completions':
        return dispatch(composerActions.completionsReceived(message));
      case 'unsent':
        return dispatch(composerActions.returned(message));
      case 'compose': {
        const { sessionId, text, attachment } = message;
        return dispatch(composerActions.composed({ sessionId, text, attachments: attachment && [attachment] }));
      }
    }
  };
}

function receiveHost(host: HostState): Thunk {
  return (dispatch, getState) => {
    const before = getState();
    if (host.sessionId !== before.host.sessionId) dispatch(switched({ sessionId: host.sessionId }));
    dispatch(hostChanged(host));
    for (const request of before.postponed) dispatch(askEditor(request));
  };
}

function receiveBatch(batch: ActionBatch): Thunk {
  return (dispatch, getState) => {
    const { session, nextSeq } = getState();
    if (nextSeq === null || batch.sessionId !== session.id) return;
    if (batch.seq > nextSeq || rewindsPastStart(batch, getState())) dispatch(sync());
    // A snapshot may already hold the first actions of the batch that follows it.
    else dispatch(actionsReceived(batch.actions.slice(nextSeq - batch.seq)));
  };
}

/** Then the count of earlier entries no longer holds. */
function rewindsPastStart(batch: ActionBatch, { session, paging }: State): boolean {
  const isHeld = (messageId: string): boolean => session.history.some(({ id }) => id === messageId);
  return (
    paging.earlier > 0 &&
    batch.actions.some((action) => actions.rewound.match(action) && !isHeld(action.payload.messageId))
  );
}

function receivePage(page: HistoryPage): Thunk {
  return (dispatch, getState) => {
    const { session, paging } = getState();
    if (page.sessionId === session.id && page.before === paging.earlier) dispatch(pageReceived(page));
  };
}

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
