// The message being written. It is in the store because the editor, the queue and Rewind all add to it.
import { createSlice, type PayloadAction } from '@reduxjs/toolkit';
import type { Completion } from '../../core/protocol/completions';
import type { Attachment, Image } from '../../core/session/types';

export interface Unsent {
  text: string;
  images: Image[];
  attachments: Attachment[];
}

interface ComposerState {
  unsent: Unsent;
  /** Goes up whenever the text box should take focus. */
  focusRequests: number;
  /** The word last asked about, and the latest answer that came in time. */
  completion: { asked?: string; answered?: string; items: Completion[] };
  /** Why images were refused. */
  refusals: string[];
}

const initialState: ComposerState = {
  unsent: { text: '', images: [], attachments: [] },
  focusRequests: 0,
  completion: { items: [] },
  refusals: [],
};

export const composerSlice = createSlice({
  name: 'composer',
  initialState,
  reducers: {
    restored(composer, { payload }: PayloadAction<Unsent>) {
      composer.unsent = payload;
    },

    typed(composer, { payload: text }: PayloadAction<string>) {
      composer.unsent.text = text;
    },

    /** Adds to the message, and never replaces what is there. */
    composed(composer, { payload: { text, images = [], attachments = [] } }: PayloadAction<Partial<Unsent>>) {
      const { unsent } = composer;
      if (text) unsent.text = unsent.text.trim() ? `${unsent.text.trimEnd()}\n${text}` : text;
      for (const image of images) {
        if (!unsent.images.some(({ data }) => data === image.data)) unsent.images.push(image);
      }
      for (const added of attachments) {
        const isThere = unsent.attachments.some(({ label, text }) => label === added.label && text === added.text);
        if (!isThere) unsent.attachments.push(added);
      }
      composer.focusRequests++;
    },

    removed(composer, { payload }: PayloadAction<{ from: 'images' | 'attachments'; index: number }>) {
      composer.unsent[payload.from].splice(payload.index, 1);
      composer.focusRequests++;
    },

    imagesRefused(composer, { payload: reasons }: PayloadAction<string[]>) {
      composer.refusals = reasons;
    },

    wordChanged(composer, { payload: word }: PayloadAction<string | undefined>) {
      composer.completion = word ? { ...composer.completion, asked: word } : { items: [] };
    },

    completionsReceived({ completion }, { payload }: PayloadAction<{ word: string; items: Completion[] }>) {
      if (payload.word !== completion.asked) return;
      completion.answered = payload.word;
      completion.items = payload.items;
    },

    sent: ({ focusRequests }) => ({ ...initialState, focusRequests: focusRequests + 1 }),
  },
});

export const composerActions = composerSlice.actions;
