import { describeError } from '../base/errors';
import { newId } from '../base/ids';
import type { SessionStore } from '../journal/sessionStore';
import type { Model } from '../models/types';
import { actions } from '../session/slice';
import type { Draft, Note, ToolCall, ToolResult } from '../session/types';
import type { Tool } from '../tools/tool';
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
  maxChars: number;
}

/** What the model is given besides the conversation. It stays the same, so that caches and signed reasoning hold. */
export interface Prompt {
  system: string;
  tools: Tool[];
  /** Of `system` and `tools`. Only signed replies need it. */
  hash(): string;
  /** The paths of the instruction files in `system`. */
  instructions: string[];
}

/** The work from a user's message to the model's last word. */
export interface Turn extends Scope {
  model: Model;
  prompt: Prompt;
  signal: AbortSignal;
  watcher: CommandWatch;
  hooks: Hooks;
  /** This turn, or its like with what the user has picked since. Undefined if that model cannot be had. */
  current(): Promise<Turn | undefined>;
  /** Runs a subagent on behalf of a call of `turn`. It is given here, since the loop must not import itself. */
  explore(turn: Turn, callId: string, question: string): Promise<ToolResult>;
}

export interface WatchedCall {
  callId: string;
  sandboxed: boolean;
  signal: AbortSignal;
  /** Called if no snapshot could be taken. Throws unless the work is to go ahead all the same. */
  withoutUndo(why: string): Promise<void>;
}

export interface CommandWatch {
  /** Runs `work`, and records what it changed, even if it fails or is stopped. It is given what must be read-only. */
  during<T>(call: WatchedCall, work: (uncovered: string[]) => Promise<T>): Promise<T>;
}

/** `files` are the paths that a call reads or writes. */
export interface Hooks {
  /** False if a hook has ended the turn. */
  beforeRequest(signal: AbortSignal): Promise<boolean>;
  /** Throws if a hook blocks the call. */
  beforeCall(
    call: ToolCall,
    args: unknown,
    files: string[],
    signal: AbortSignal,
  ): Promise<{ permission?: 'allow' | 'ask'; forModel?: string }>;
  /** Gives what to add to the result. */
  afterCall(call: ToolCall, args: unknown, files: string[], result: ToolResult, signal: AbortSignal): Promise<string>;
  /** False if a hook sends the model back to work. */
  beforeEnd(lastWords: string, signal: AbortSignal): Promise<boolean>;
}

export type TurnOutcome = 'finished' | 'failed' | 'cut' | 'stopped';

/** The turn's outcome, or one more step. */
export type Next = TurnOutcome | Step;

/** `nudged`: the last reply did nothing, and the model has been asked on. That is not done twice in a row. */
export type Step =
  | { kind: 'ask'; nudged?: boolean }
  /** The model has been asked for the rest of a draft. With `prefill`, its reply is begun for it. */
  | { kind: 'resume' | 'prefill'; draft: Draft; nudged?: boolean }
  /** The draft is whole, so it is offered for approval without asking the model. */
  | { kind: 'review'; draft: Draft };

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
