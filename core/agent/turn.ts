import type { Context } from '../host';
import type { Model } from '../models/types';
import { actions } from '../session/slice';
import type { Note } from '../session/types';
import { newId } from '../store/ids';
import type { Tool } from '../tools/tool';

export type Decision = { accepted: true } | { accepted: false; reason?: string };

/** What can stop a turn or answer it from outside. */
export interface Controls {
  signal: AbortSignal;
  /** Resolves with the user's answer, or as a rejection when the turn is stopped. */
  decision(callId: string): Promise<Decision>;
}

/** Everything that stays the same from a user's message to the model's last word. */
export interface Turn extends Context, Controls {
  model: Model;
  system: string;
  tools: Tool[];
}

export type TurnOutcome = 'finished' | 'failed' | 'cut' | 'stopped';

export function note({ store }: Pick<Context, 'store'>, fields: Omit<Note, 'kind' | 'id'>): void {
  store.dispatch(actions.noted({ kind: 'note', id: newId(), ...fields }));
}
