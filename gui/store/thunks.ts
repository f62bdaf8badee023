// All traffic with the extension host.

import type { Intent } from '../../core/protocol/intents';
import type { ActionBatch, HistoryPage } from '../../core/protocol/mirror';
import type { FromSidebar, ToSidebar } from '../../core/protocol/sidebar';
import { actions } from '../../core/session/slice';
import { composerActions } from './composerSlice';
import { hostChanged } from './hostSlice';
import { actionsReceived, pageReceived, snapshotReceived, snapshotRequested } from './mirror';
import { keepHeldEntries, pageRequested } from './paging';
import type { State, Thunk } from './store';

type EditorRequest = Exclude<FromSidebar, { type: 'sync' | 'intent' }>;

export function receive(message: ToSidebar): Thunk {
  return (dispatch, getState) => {
    const { session, paging } = getState();
    if (message.type === 'host') dispatch(hostChanged(message.host));
    else if (message.type === 'snapshot') dispatch(snapshotReceived(keepHeldEntries(session, paging.earlier, message)));
    else if (message.type === 'page') dispatch(receivePage(message));
    else if (message.type === 'actions') dispatch(receiveBatch(message));
    else if (message.type === 'completions') dispatch(composerActions.completionsReceived(message));
    else if (message.type === 'compose') {
      const { text, attachment } = message;
      dispatch(composerActions.composed({ text, attachments: attachment && [attachment] }));
    }
  };
}

function receiveBatch(batch: ActionBatch): Thunk {
  return (dispatch, getState) => {
    const { session, nextSeq } = getState();
    if (nextSeq === null) return;
    if (batch.sessionId !== session.id || batch.seq > nextSeq || rewindsPastStart(batch, getState())) dispatch(sync());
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
  return (dispatch, getState, post) => {
    const { paging, host } = getState();
    if (paging.earlier === 0 || paging.loading || host.agent.state === 'dead') return;
    dispatch(pageRequested());
    post({ type: 'loadEarlier', before: paging.earlier });
  };
}

export function sync(): Thunk {
  return (dispatch, _, post) => {
    dispatch(snapshotRequested());
    post({ type: 'sync' });
  };
}

export function askAgent(intent: Intent): Thunk {
  return (_, getState, post) => post({ type: 'intent', sessionId: getState().session.id, intent });
}

export function askEditor(request: EditorRequest): Thunk {
  return (_dispatch, _getState, post) => post(request);
}

export function runCommand(command: Extract<FromSidebar, { type: 'command' }>['command']): Thunk {
  return askEditor({ type: 'command', command });
}

export function allowAlways(callId: string, prefixes: string[]): Thunk {
  return (dispatch) => {
    dispatch(askEditor({ type: 'allowCommands', prefixes }));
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
