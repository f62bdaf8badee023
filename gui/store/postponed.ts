import { createSlice, type PayloadAction } from '@reduxjs/toolkit';
import type { ConversationRequest } from '../../core/protocol/sidebar';
import { switched } from './hostSlice';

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
