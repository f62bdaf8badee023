import { createSlice, type PayloadAction } from '@reduxjs/toolkit';
import type { HostState } from '../../core/protocol/sidebar';

/** `heard` tells "no model is set up" from "the host has not answered yet". */
const initialState: HostState & { heard: boolean } = {
  heard: false,
  agent: { state: 'starting' },
  maxResumes: 0,
  discovered: { searching: false, servers: [] },
  mode: 'ask',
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
