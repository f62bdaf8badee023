import type * as z from 'zod/mini';
import type { SessionStore } from '../journal/sessionStore';
import type { Review } from '../protocol/agent';
import type { ApprovalMode, Settings } from '../protocol/settings';
import type { DraftUpdate } from '../salvage/types';
import type { Approval, ToolResult } from '../session/types';
import type { BackgroundCommands } from '../workspace/exec/background';
import type { Host } from '../workspace/host';

export interface ToolContext {
  host: Host;
  store: SessionStore;
  settings: Settings;
  background: BackgroundCommands;
  signal: AbortSignal;
  callId: string;
  /** How many characters of result the model's window can afford. */
  room: number;
}

export interface Outcome {
  result: ToolResult;
  draft?: DraftUpdate;
}

/** What a call would do. Making a plan touches nothing; only `run` does. */
export interface Plan {
  /** `waivedBy` is the weakest approval mode that lets it run unasked. Absent if it never asks. */
  approval?: Approval & { waivedBy: Exclude<ApprovalMode, 'ask'> };
  review?: Omit<Review, 'callId'>;
  /** `edited` is the reviewed text, if the user changed it before accepting. */
  run(edited?: string): Promise<Outcome>;
}

export interface Tool<Args = unknown> {
  name: string;
  description: string;
  /** Only a tool that just reads may run in plan mode or in an untrusted workspace. */
  effect: 'read' | 'change';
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
