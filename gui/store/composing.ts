// Sending a message, and taking one back.
import { handAttached } from '../../core/session/selectors';
import type { UserMessage } from '../../core/session/types';
import { composerActions } from './composerSlice';
import { selectCanSend, selectOpenFile } from './selectors';
import type { Thunk } from './store';
import { askAgent, askEditor } from './thunks';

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
  const { text, images } = message;
  return (dispatch) => dispatch(composerActions.composed({ text, images, attachments: handAttached(message) }));
}
