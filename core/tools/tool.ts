import type * as z from 'zod/mini';
import type { Review } from '../protocol/agent';
import type { ToolFace } from '../protocol/tools';
import type { DraftUpdate, Edit } from '../salvage/types';
import type { Revision, ToolResult } from '../session/types';
import type { BackgroundCommands } from '../workspace/exec/background';
import type { Machine } from '../workspace/host';

/** A change to one file, as the model asked for it. */
export type FileChange =
  | { path: string; edits: Edit[] }
  /** `more`: the text only grows a draft. `startsAfresh`: it does not claim to go on from one. */
  | { path: string; content: string; more?: boolean; startsAfresh: boolean };

/** All that a tool is given. It knows neither the session nor the approval mode. */
export interface ToolContext {
  machine: Machine;
  background: BackgroundCommands;
  signal: AbortSignal;
  /** How many characters of result the model's window can afford. */
  room: number;
  /** Shows output on the call's card while it runs. */
  progress(text: string): void;
  /** Plans a change behind the guards, with drafts, review and Undo. */
  planChange(change: FileChange): Promise<Plan>;
}

/** One thing that a call would do. Each caution is a sentence that says why it needs its own approval. */
export type Effect =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; cautions: string[] }
  | { kind: 'command'; command: string; cautions: string[] }
  | { kind: 'remote'; server: string };

export interface Outcome {
  result: ToolResult;
  draft?: DraftUpdate;
}

/** What a call would do. Making a plan touches nothing; only `run` does. */
export interface Plan {
  effects: Effect[];
  /** What to show if the user is asked about a write. */
  review?: Omit<Review, 'callId'>;
  /** `revision` is what the user made of that before accepting. */
  run(revision?: Revision): Promise<Outcome>;
}

export interface Tool<Args = unknown> {
  name: string;
  description: string;
  face: ToolFace;
  schema: z.ZodMiniType<Args>;
  /** The JSON Schema to show the model, where it does not come from `schema`. */
  parameters?: Record<string, unknown>;
  /** Throws to refuse the call. The error's message becomes the result. */
  plan(args: Args, context: ToolContext): Promise<Plan>;
}

/** Infers the argument type from the schema. */
export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}

/** The plan of a call that only reads `path`, or by default all of the workspace. */
export async function planRead(path: string | undefined, read: () => Promise<ToolResult>): Promise<Plan> {
  return { effects: [{ kind: 'read', path: path || '.' }], run: async () => ({ result: await read() }) };
}
