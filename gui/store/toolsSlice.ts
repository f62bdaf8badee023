// How to show each tool's calls, as the agent has declared it.
import { createSlice } from '@reduxjs/toolkit';
import type { ToolFace, ToolFaces } from '../../core/protocol/tools';
import { snapshotReceived } from './mirror';

export const toolsSlice = createSlice({
  name: 'tools',
  initialState: {} as ToolFaces,
  reducers: {},
  // They never change, so the first copy stays and no card is drawn again for a new one.
  extraReducers: (builder) =>
    builder.addCase(snapshotReceived, (known, { payload }) => ({ ...payload.tools, ...known })),
});

/** The name comes from a model, so it may be one such as "constructor". */
export function selectFace({ tools }: { tools: ToolFaces }, name: string): ToolFace | undefined {
  return Object.hasOwn(tools, name) ? tools[name] : undefined;
}
