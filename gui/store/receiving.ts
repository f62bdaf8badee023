// What the sidebar does with a message from the extension host.

import type { ActionBatch, HistoryPage } from '../../core/protocol/conversations';
import type { HostState, ToSidebar } from '../../core/protocol/sidebar';
import { actions } from '../../core/session/slice';
import { composerActions, openFileActions } from './composerSlice';
import { hostChanged, switched } from './hostSlice';
import { listActions } from './listSlice';
import { actionsReceived, keepHeldEntries, pageReceived, snapshotReceived } from './mirror';
import { setUpActions } from './setUpSlice';
import type { State, Thunk } from './store';
import { askEditor, focusComposer, openPage, sync } from './thunks';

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
        // Its row had the focus, and the editor's dialog may not have given that back yet.
        if (getState().list.open) dispatch(listActions.opened());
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
      case 'chime':
        return chime();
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

/** Whether the batch rewinds to a message that is not loaded. `paging.earlier` would then be wrong. */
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

/** Two soft notes. A webview may make a sound once the user has clicked or typed in it. */
function chime(): void {
  const audio = new AudioContext();
  for (const [at, frequency] of [660, 880].entries()) {
    const [tone, volume, start] = [
      new OscillatorNode(audio, { frequency }),
      new GainNode(audio),
      audio.currentTime + at * 0.15,
    ];
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.4);
  }
  setTimeout(() => void audio.close(), 1_000);
}
