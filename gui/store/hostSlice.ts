import { createAction, createSlice, type PayloadAction } from '@reduxjs/toolkit';
import type { InConversation } from '../../core/protocol/conversations';
import type { ConversationRequest, HostState } from '../../core/protocol/sidebar';

/** The sidebar is to show another conversation. */
export const switched = createAction<InConversation>('host/switched');

const initialState: Omit<HostState, 'sessionId'> & Partial<InConversation> = {
  agent: { state: 'starting' },
  discovered: { searching: false, servers: [], mistakes: [] },
  offersAuto: false,
  trusted: true,
  mcp: [],
};

export const hostSlice = createSlice({
  name: 'host',
  initialState,
  reducers: {
    hostChanged: (_, { payload: host }: PayloadAction<HostState>) => host,
  },
});

export const { hostChanged } = hostSlice.actions;

/** What the user asked for before the host had named the conversation. It is sent as soon as the host does. */
export const postponedSlice = createSlice({
  name: 'postponed',
  initialState: [] as ConversationRequest[],
  reducers: {
    postponed: (requests, { payload }: PayloadAction<ConversationRequest>) => [...requests, payload],
  },
  extraReducers: (builder) => builder.addCase(switched, () => []),
});

export const { postponed } = postponedSlice.actions;
