// The message being written in each conversation. It is in the store because the editor, the queue and Rewind all add to it.
import { createSlice, type PayloadAction } from '@reduxjs/toolkit';
import type { Completion } from '../../core/protocol/composer';
import { hasContent } from '../../core/session/selectors';
import type { Attachment, Composed, Image } from '../../core/session/types';
import { switched } from './hostSlice';

export interface Unsent {
  text: string;
  images: Image[];
  attachments: Attachment[];
}

export interface ComposerState {
  /** The conversation that `unsent` belongs to. Until the host names one, it goes to the first that is shown. */
  owner?: string;
  unsent: Unsent;
  /** What waits in the other conversations, by their ids. */
  parked: Record<string, Unsent>;
  /** Goes up whenever the text box should take focus. */
  focusRequests: number;
  /** The word last asked about, and the latest answer that came in time. */
  completion: { asked?: string; answered?: string; items: Completion[] };
  /** Why images were refused. */
  refusals: string[];
}

type Addition = Partial<Unsent> & { sessionId?: string };

const nothing = (): Unsent => ({ text: '', images: [], attachments: [] });

const initialState: ComposerState = {
  unsent: nothing(),
  parked: {},
  focusRequests: 0,
  completion: { items: [] },
  refusals: [],
};

export const composerSlice = createSlice({
  name: 'composer',
  initialState,
  reducers: {
    restored(composer, { payload: { parked = {}, ...unowned } }: PayloadAction<Saved>) {
      composer.parked = parked;
      add(composer.unsent, unowned);
    },

    typed(composer, { payload: text }: PayloadAction<string>) {
      composer.unsent.text = text;
    },

    /** Adds to the message, and never replaces what is there. */
    composed(composer, { payload }: PayloadAction<Addition>) {
      const unsent = unsentOf(composer, payload.sessionId);
      add(unsent, payload);
      if (unsent === composer.unsent) composer.focusRequests++;
    },

    /** Takes no focus, which would close whatever a slash command has just opened. */
    returned(composer, { payload }: PayloadAction<Addition & Composed>) {
      if (hasContent(payload)) add(unsentOf(composer, payload.sessionId), payload);
    },

    focusRequested(composer) {
      composer.focusRequests++;
    },

    conversationDeleted(composer, { payload: sessionId }: PayloadAction<string>) {
      delete composer.parked[sessionId];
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

    sent: ({ owner, parked, focusRequests }) => ({ ...initialState, owner, parked, focusRequests: focusRequests + 1 }),
  },
  extraReducers: (builder) =>
    builder.addCase(switched, (composer, { payload: { sessionId } }) => {
      const { owner, unsent, parked } = composer;
      const next = parked[sessionId] ?? nothing();
      delete parked[sessionId];
      if (owner === undefined) add(next, unsent);
      else if (!isEmpty(unsent)) parked[owner] = unsent;
      Object.assign(composer, { owner: sessionId, unsent: next, completion: { items: [] }, refusals: [] });
    }),
});

export const composerActions = composerSlice.actions;

/** What outlives a reload. The fields beside `parked` hold a message that has no conversation yet. */
export type Saved = Partial<Unsent> & { parked?: Record<string, Unsent> };

export function toSaved({ owner, unsent, parked }: ComposerState): Saved {
  if (owner === undefined) return { ...unsent, parked };
  return { parked: isEmpty(unsent) ? parked : { ...parked, [owner]: unsent } };
}

function unsentOf(composer: ComposerState, sessionId = composer.owner): Unsent {
  if (sessionId === undefined || sessionId === composer.owner) return composer.unsent;
  composer.parked[sessionId] ??= nothing();
  return composer.parked[sessionId];
}

function isEmpty({ text, images, attachments }: Unsent): boolean {
  return text === '' && images.length === 0 && attachments.length === 0;
}

function add(unsent: Unsent, { text, images = [], attachments = [] }: Partial<Unsent>): void {
  if (text) unsent.text = unsent.text.trim() ? `${unsent.text.trimEnd()}\n${text}` : text;
  for (const image of images) {
    if (!unsent.images.some(({ data }) => data === image.data)) unsent.images.push(image);
  }
  // The open file has a chip of its own, which shows what is open now.
  for (const added of attachments.filter(({ kind }) => kind !== 'open')) {
    const isThere = unsent.attachments.some(({ label, text }) => label === added.label && text === added.text);
    if (!isThere) unsent.attachments.push(added);
  }
}

// The file in the active editor, which goes with the next message unless the user removes its chip.

export const openFileSlice = createSlice({
  name: 'openFile',
  initialState: { removed: false } as { attachment?: Attachment; removed: boolean },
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
