// The pages for models and MCP servers, which cover the conversation. No key is ever put in the store.
import { createSlice, isAnyOf, type PayloadAction } from '@reduxjs/toolkit';
import type {
  FormTask,
  ListedModel,
  ModelForm,
  Outcome,
  PageRequest,
  ProviderInfo,
  SetUpNews,
} from '../../core/protocol/setUp';
import { listActions } from './listSlice';

export interface FormState {
  fields: ModelForm;
  /** Whether the fields' address has a key; `unknown` until the extension has said. */
  storedKey: 'unknown' | 'stored' | 'none';
  /** The user came to type a key. */
  wantsKey: boolean;
  /** The models that the server listed. */
  names: string[];
  task?: Pick<FormTask, 'kind' | 'ticket'>;
  /** The outcome of the last task, and which kind that was. */
  report?: Pick<Outcome, 'tone' | 'text'> & Pick<FormTask, 'kind'>;
}

interface SetUpState {
  page?: 'models' | 'form' | 'mcp';
  providers: ProviderInfo[];
  models?: ListedModel[];
  /** It outlasts the page, so that a half-filled form is still there after a look at something else. */
  form?: FormState;
  /** Goes up whenever a form is begun, which must not inherit the key that was typed into the last. */
  formsBegun: number;
  /** Goes up whenever the page should take focus. */
  focusRequests: number;
}

const initialState: SetUpState = { providers: [], formsBegun: 0, focusRequests: 0 };
const BLANK: ModelForm = { provider: 'openai-compatible', baseUrl: '', model: '' };

function beginForm(state: SetUpState, fields: ModelForm, wantsKey = false): void {
  state.form = { fields, wantsKey, storedKey: 'unknown', names: [] };
  state.formsBegun++;
}

function finishTask(state: SetUpState, form: FormState, { tone, text, names, saved }: Outcome): void {
  form.report = form.task && { kind: form.task.kind, tone, text };
  form.task = undefined;
  if (names) form.names = names;
  if (names?.length === 1) form.fields.model ||= names[0] ?? '';
  if (!saved) return;
  // A new model is there to be used, so the conversation comes back.
  if (state.page === 'form') state.page = form.fields.id === undefined || form.wantsKey ? undefined : 'models';
  state.form = undefined;
}

export const setUpSlice = createSlice({
  name: 'setUp',
  initialState,
  reducers: {
    opened(state, { payload: request }: PayloadAction<PageRequest>) {
      state.page = request.page === 'models' || request.page === 'mcp' ? request.page : 'form';
      state.focusRequests++;
      if ('form' in request) beginForm(state, request.form, request.page === 'key');
      else if (request.page === 'newModel' && (!state.form || state.form.fields.id)) beginForm(state, BLANK);
    },

    focusRequested(state) {
      state.focusRequests++;
    },

    formDropped(state) {
      state.form = undefined;
      state.page = state.models?.length ? 'models' : undefined;
    },

    typed({ form }, { payload: change }: PayloadAction<Partial<ModelForm>>) {
      if (!form) return;
      Object.assign(form.fields, change);
      if (!('model' in change)) form.names = [];
    },

    taskStarted({ form }, { payload: task }: PayloadAction<FormState['task']>) {
      if (form) Object.assign(form, { task, report: undefined });
    },

    /** What was tested or listed is no longer what the form holds, or the user does not want to wait. */
    taskDropped({ form }) {
      if (form) Object.assign(form, { task: undefined, report: undefined });
    },

    heard(state, { payload: news }: PayloadAction<SetUpNews>) {
      const { form } = state;
      if (news.type === 'overview') Object.assign(state, { providers: news.providers, models: news.models });
      if (news.type === 'outcome' && form?.task?.ticket === news.ticket) finishTask(state, form, news.outcome);
      if (news.type !== 'keyState' || !form) return;
      const { provider, baseUrl } = form.fields;
      if (news.server.provider === provider && news.server.baseUrl === baseUrl)
        form.storedKey = news.stored ? 'stored' : 'none';
    },
  },
  extraReducers: (builder) =>
    // Whoever asks for the list or for the message box wants to see it.
    builder.addMatcher(isAnyOf(listActions.opened, listActions.closed), (state) => {
      state.page = undefined;
    }),
});

export const setUpActions = setUpSlice.actions;
