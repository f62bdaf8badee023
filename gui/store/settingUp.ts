// What the set-up page asks of the extension host.
import { nanoid } from '@reduxjs/toolkit';
import type { FormTask, ModelForm, SetUpRequest } from '../../core/protocol/setUp';
import { setUpActions } from './setUpSlice';
import type { Thunk } from './store';
import { askEditor } from './thunks';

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
