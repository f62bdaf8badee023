import * as z from 'zod/mini';
import { attempting } from '../base/errors';
import { withoutKeys } from '../models/knownKeys';
import type { ToolSpec } from '../models/types';
import type { ChangedFile, Review } from '../protocol/agent';
import type { Rewrite } from '../protocol/language';
import type { Edit } from '../salvage/types';
import type { Answer, Question } from '../session/requests';
import type { CallDescription, DiffSummary, DraftUpdate, Entry, Revision, ToolResult } from '../session/types';
import type { BackgroundCommands } from '../workspace/exec/background';
import { locateAllowed } from '../workspace/files/locate';
import type { Machine } from '../workspace/host';
import type { Hosts } from '../workspace/hosts';
import type { SandboxTerms } from '../workspace/sandbox/confinement';
import type { Sandbox } from '../workspace/sandbox/sandbox';
import { MASK, maskerFor } from '../workspace/secrets/masking';

/** A change to files, as the model asked for it. */
export type FileChange =
  | { path: string; edits: Edit[] }
  | { patch: string }
  /** As the editor has worked it out. */
  | { rewrites: Rewrite[] }
  /** `more`: the text only grows a draft. `startsAfresh`: it does not claim to go on from one. */
  | { path: string; content: string; more?: boolean; startsAfresh: boolean };

/** All that a tool is given. It knows neither the session nor the approval mode. */
export interface ToolContext {
  machine: Machine;
  background: BackgroundCommands;
  sandbox: Sandbox;
  hosts: Hosts;
  signal: AbortSignal;
  /** How many characters of result the model's window can afford. */
  maxChars: number;
  /** The model is small, and does best with plain results. */
  lean?: boolean;
  /** All that has been said and done, also what the model no longer sees. */
  history(): Entry[];
  ask(question: Question): Promise<Answer>;
  /** Shows output on the call's card while it runs. */
  progress(text: string): void;
  /** Plans a change behind the guards, with drafts, review and Undo. */
  planChange(change: FileChange): Promise<Plan>;
  /** While the call runs: puts an effect that its plan could not foresee to the policy. `why` is for the user. */
  permit(effect: Effect, why: string): Promise<boolean>;
  /** Has a subagent answer a question. */
  explore(question: string): Promise<ToolResult>;
}

/** One thing that a call would do. Each caution is a sentence that says why it needs its own approval. */
export type Effect =
  | { kind: 'read'; path: string; cautions: string[] }
  | { kind: 'write'; path: string; cautions: string[] }
  /** `unsandboxed`: the model asks to run it outside the sandbox. */
  | { kind: 'command'; command: string; cautions: string[]; unsandboxed?: boolean }
  | { kind: 'web'; host: string }
  | { kind: 'remote'; tool: string };

export interface Outcome {
  result: ToolResult;
  draft?: DraftUpdate;
}

/** What a call would do. Making a plan touches nothing; only `run` does. */
export interface Plan {
  effects: Effect[];
  /** What to show if the user is asked about a write. */
  review?: Omit<Review, 'callId'>;
  /** The same for a write to several files, which is taken or left as a whole. */
  overview?: { diff: DiffSummary; files: ChangedFile[] };
  run(terms?: Terms): Promise<Outcome>;
}

/** The terms on which a call may run. */
export interface Terms {
  /** What the user made of the review before accepting. */
  revision?: Revision;
  sandbox?: SandboxTerms;
}

/** What a tool says of itself, so that no other code has to know it by its name. */
export interface ToolTraits extends Pick<CallDescription, 'kind' | 'title' | 'compact' | 'text'> {
  /** Another title, for a call that has the argument named. */
  titleWith?: Record<string, string>;
  /** The argument that says what a call is about, besides its path. */
  subject?: string;
  /** It waits for something, so calling it again with the same result is no loop. */
  waits?: boolean;
  /** Only an editor can serve it, so it is offered only there. */
  needsEditor?: boolean;
  /** A subagent has it too. */
  explores?: boolean;
  /** Calls that follow each other may run at once, if the model's server can answer several requests. */
  sideBySide?: boolean;
}

export interface Tool<Args = unknown> {
  name: string;
  description: string;
  traits: ToolTraits;
  /** Built when the tool is first called, since a run calls few of them. */
  schema(): z.ZodMiniType<Args>;
  /** The JSON Schema to show the model. That of a built-in tool is made from `schema`. */
  parameters?: Record<string, unknown>;
  /** A simpler form to show the model instead. A call is still read by the whole schema. */
  shown?: Omit<ToolSpec, 'name'>;
  /** Throws to refuse the call. The error's message becomes the result. */
  plan(args: Args, context: ToolContext): Promise<Plan>;
}

/** Infers the argument type from the schema. */
export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}

/** An optional argument that counts lines or columns. */
export function count(): z.ZodMiniOptional<z.ZodMiniInt> {
  return z.optional(z.int().check(z.minimum(0)));
}

/** The plan of a call that only reads `path`, or by default all of the workspace. `what` names the work in errors. */
export async function planRead(
  machine: Machine,
  path: string | undefined,
  what: string,
  read: () => Promise<ToolResult>,
): Promise<Plan> {
  const target = path ? await attempting(what, () => locateAllowed(machine, path)) : undefined;
  const cautions = target?.secret ? [`${target.path} may hold secrets, and the model would see them.`] : [];
  return {
    effects: [{ kind: 'read', path: path || '.', cautions }],
    run: async () => ({ result: await attempting(what, read) }),
  };
}

type Shown = Pick<ToolResult, 'text' | 'fileSeen'>;

/** `known`: values that are secret whatever they look like. */
export function withSecretsHidden<Each extends Shown>(shown: Each, known?: Iterable<string>): Each {
  return withText(shown, maskerFor(known).mask(shown.text));
}

/** For what the user has chosen to show, secrets and all. The keys to the models are still not shown. */
export function withKeysHidden<Each extends Shown>(shown: Each): Each {
  return withText(shown, withoutKeys(shown.text, MASK));
}

/** A file that was shown with a mask does not count as seen, since a rewrite of it would lose the secret. */
function withText<Each extends Shown>(shown: Each, text: string): Each {
  if (text === shown.text) return shown;
  const advice = shown.fileSeen ? '\n[A secret is masked here, so this file can be edited but not replaced.]' : '';
  return { ...shown, text: text + advice, fileSeen: undefined };
}
