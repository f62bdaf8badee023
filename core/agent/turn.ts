import { describeError } from '../base/errors';
import { newId } from '../base/ids';
import type { SessionStore } from '../journal/sessionStore';
import type { Model } from '../models/types';
import type { Draft } from '../salvage/types';
import { actions } from '../session/slice';
import type { Note, ToolResult } from '../session/types';
import type { Tool } from '../tools/tool';
import type { BackgroundCommands } from '../workspace/exec/background';
import type { ConversationHost } from '../workspace/host';

/** What all work on one conversation needs: the program that it runs in, and its session. */
export interface Scope {
  host: ConversationHost;
  store: SessionStore;
}

/** One call of a turn, while it is planned and run. */
export interface CallScope extends Scope {
  callId: string;
  signal: AbortSignal;
  /** How many characters of result the model's window can afford. */
  room: number;
}

/** `all`: the user accepts the rest of the reply too, as far as the policy lets one answer cover it. */
export type Decision = { accepted: true; all?: boolean } | { accepted: false; reason?: string };

/** Everything that stays the same from a user's message to the model's last word. */
export interface Turn extends Scope {
  model: Model;
  system: string;
  tools: Tool[];
  /** A hash of `system` and `tools`. */
  setting: string;
  /** The paths of the instruction files in `system`. */
  instructions: string[];
  background: BackgroundCommands;
  /** The hosts that the user has let this conversation reach. */
  allowedHosts: Set<string>;
  signal: AbortSignal;
  /** Resolves with the user's answer, or as a rejection when the turn is stopped. */
  decision(callId: string): Promise<Decision>;
  /** Runs a subagent on behalf of a call of `turn`. It is given here, since the loop must not import itself. */
  explore(turn: Turn, callId: string, question: string): Promise<ToolResult>;
}

export type TurnOutcome = 'finished' | 'failed' | 'cut' | 'stopped';

/** The turn's outcome, or one more step. */
export type Next = TurnOutcome | Step;

export interface Step {
  /** The draft whose rest the model has been asked for. */
  resuming?: Draft;
  /** The reply is to begin with the draft. */
  prefilled?: boolean;
  /** The last reply did nothing, and the model has been asked on. That is not done twice in a row. */
  askedOn?: boolean;
  /** The draft is whole, so it is offered for approval without asking the model. */
  reviewing?: Draft;
}

export function note({ store }: Pick<Scope, 'store'>, fields: Omit<Note, 'kind' | 'id'>): void {
  store.dispatch(actions.noted({ kind: 'note', id: newId(), ...fields }));
}

/** Tells the user something that holds for many requests, unless this conversation has said it already. */
export function tellOnce(scope: Pick<Scope, 'store'>, forUser: string): void {
  const told = scope.store.session.history.some((entry) => entry.kind === 'note' && entry.forUser === forUser);
  if (!told) note(scope, { tone: 'info', forUser });
}

export function deliverQueued({ store }: Scope): void {
  for (const message of store.session.queued) store.dispatch(actions.userSpoke(message));
}

/** That the conversation is not being saved is the graver news, so that warning stays. */
export function warn({ store }: Pick<Scope, 'store'>, what: string, error: unknown): void {
  if (store.isSaved) store.dispatch(actions.warned({ warning: `${what}: ${describeError(error)}.` }));
}
