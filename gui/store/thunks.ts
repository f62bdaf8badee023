// What the sidebar asks of the extension host.

import { nanoid } from '@reduxjs/toolkit';
import type { Intent } from '../../core/protocol/intents';
import type { FormTask, ModelForm, PageRequest, SetUpRequest } from '../../core/protocol/setUp';
import type { ConversationRequest, SidebarCommand } from '../../core/protocol/sidebar';
import type { ChoiceId, PendingRequest } from '../../core/session/requests';
import { asTyped } from '../../core/session/selectors';
import { actions } from '../../core/session/slice';
import type { UserMessage } from '../../core/session/types';
import { composerActions } from './composerSlice';
import { postponed } from './hostSlice';
import { listActions } from './listSlice';
import { pageRequested, snapshotRequested } from './mirror';
import { selectCanSend, selectOpenFile } from './selectors';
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

export function answer({ id }: PendingRequest, choice: ChoiceId, text?: string): Thunk {
  return askAgent({ type: 'answer', requestId: id, choice, text });
}

/** Stop waits for no one. The copy runs ahead of the agent, until the snapshot that answers the intent. */
export function stop(): Thunk {
  return (dispatch) => {
    dispatch(actions.abortStream());
    dispatch(askAgent({ type: 'stop' }));
  };
}

// Sending a message, and taking one back.

export function sendUnsent(): Thunk {
  return (dispatch, getState) => {
    if (!selectCanSend(getState())) return;
    const { unsent } = getState().composer;
    const openFile = selectOpenFile(getState());
    const attachments = openFile ? [...unsent.attachments, openFile] : unsent.attachments;
    dispatch(askAgent({ type: 'send', ...unsent, attachments }));
    dispatch(composerActions.sent());
  };
}

export function complete(word: string | undefined): Thunk {
  return (dispatch) => {
    dispatch(composerActions.wordChanged(word));
    if (word) dispatch(askEditor({ type: 'complete', word }));
  };
}

export function editQueued(message: UserMessage): Thunk {
  return (dispatch) => {
    dispatch(askAgent({ type: 'withdraw', messageId: message.id }));
    dispatch(takeBack(message));
  };
}

export function rewind(message: UserMessage, files: boolean): Thunk {
  return (dispatch) => {
    dispatch(askAgent({ type: 'rewind', messageId: message.id, files }));
    dispatch(takeBack(message));
  };
}

function takeBack(message: UserMessage): Thunk {
  return (dispatch) => dispatch(composerActions.composed(asTyped(message)));
}

// What the set-up page asks of the extension host.

export function askSetUp(request: SetUpRequest): Thunk {
  return askEditor({ type: 'setUp', request });
}

/** `key` passes through to the extension host, and into no action. */
export function startTask(kind: FormTask['kind'], key: string): Thunk {
  return (dispatch, getState) => {
    const { setUp, host } = getState();
    // With no conversation to name, the request would wait in the store, key and all.
    if (!setUp.form || setUp.form.task?.kind === 'save' || host.sessionId === undefined) return;
    dispatch(cancelTask());
    const ticket = nanoid();
    dispatch(setUpActions.taskStarted({ kind, ticket }));
    dispatch(askSetUp({ type: 'task', task: { kind, ticket, key, form: setUp.form.fields } }));
  };
}

/** Saving is not canceled: it takes a moment, and the form must hear how it ended. */
export function cancelTask(): Thunk {
  return (dispatch, getState) => {
    const task = getState().setUp.form?.task;
    if (task?.kind === 'save') return;
    dispatch(setUpActions.taskDropped());
    if (task) dispatch(askSetUp({ type: 'cancel' }));
  };
}

export function changeFields(change: Partial<ModelForm>): Thunk {
  return (dispatch, getState) => {
    // The list of models does not depend on the name that is being typed.
    const listGoesOn = 'model' in change && getState().setUp.form?.task?.kind === 'list';
    if (!listGoesOn) dispatch(cancelTask());
    dispatch(setUpActions.typed(change));
  };
}

export function dropForm(): Thunk {
  return (dispatch) => {
    dispatch(cancelTask());
    dispatch(setUpActions.formDropped());
  };
}
