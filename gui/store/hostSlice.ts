import { createAction, createSlice, type PayloadAction } from '@reduxjs/toolkit';
import type { InConversation } from '../../core/protocol/conversations';
import type { HostState } from '../../core/protocol/sidebar';

/** The sidebar is to show another conversation. */
export const switched = createAction<InConversation>('host/switched');

/** `heard` tells "no model is set up" from "the host has not answered yet". */
const initialState: Omit<HostState, 'sessionId'> & Partial<InConversation> & { heard: boolean } = {
  heard: false,
  agent: { state: 'starting' },
  maxResumes: 0,
  discovered: { searching: false, servers: [], mistakes: [] },
  mode: 'ask',
  offersAuto: false,
  trusted: true,
  mcp: [],
};

export const hostSlice = createSlice({
  name: 'host',
  initialState,
  reducers: {
    hostChanged: (_, { payload: host }: PayloadAction<HostState>) => ({ ...host, heard: true }),
  },
});

export const { hostChanged } = hostSlice.actions;
