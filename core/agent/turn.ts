import type { Context } from '../workspace/host';
import type { Model } from '../models/types';
import { actions } from '../session/slice';
import type { Draft, Note } from '../session/types';
import { newId } from '../base/ids';
import type { Tool } from '../tools/tool';

export type Decision = { accepted: true; edited?: string } | { accepted: false; reason?: string };

/** Everything that stays the same from a user's message to the model's last word. */
export interface Turn extends Context {
  model: Model;
  system: string;
  tools: Tool[];
  /** A hash of `system` and `tools`. */
  setting: string;
  signal: AbortSignal;
  /** Resolves with the user's answer, or as a rejection when the turn is stopped. */
  decision(callId: string): Promise<Decision>;
}

export type TurnOutcome = 'finished' | 'failed' | 'cut' | 'stopped';

/** The turn's outcome, or one more step, in which the model may have been asked for the rest of a draft. */
export type Next = TurnOutcome | { resuming?: Draft };

export function note({ store }: Pick<Context, 'store'>, fields: Omit<Note, 'kind' | 'id'>): void {
  store.dispatch(actions.noted({ kind: 'note', id: newId(), ...fields }));
}

export function deliverQueued({ store }: Context): void {
  for (const message of store.session.queued) store.dispatch(actions.userSpoke(message));
}
