// The file in the active editor, which goes with the next message unless the user removes its chip.
import { createSlice, type PayloadAction } from '@reduxjs/toolkit';
import type { Attachment } from '../../core/session/types';

const initialState: { attachment?: Attachment; removed: boolean } = { removed: false };

export const openFileSlice = createSlice({
  name: 'openFile',
  initialState,
  reducers: {
    /** A chip that was removed stays away until there is another file or selection to show. */
    changed(open, { payload: attachment }: PayloadAction<Attachment | undefined>) {
      if (attachment?.label !== open.attachment?.label) open.removed = false;
      open.attachment = attachment;
    },

    removed(open) {
      open.removed = true;
    },
  },
});

export const openFileActions = openFileSlice.actions;
