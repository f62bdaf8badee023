// What a tool says of itself, so that no view has to know a tool by its name.
import type { TextKind } from '../salvage/types';

/** The most that a tool can do. `remote`: another program or machine does the work, and may do anything. */
export type ToolKind = 'read' | 'write' | 'command' | 'web' | 'remote';

export interface ToolFace {
  kind: ToolKind;
  /** The first words of a call's title. */
  verb: string;
  /** Other first words, for a call that has the argument named. */
  verbWith?: Record<string, string>;
  /** The argument that says what a call is about, besides its path. */
  subject?: string;
  /** Once a call is done, one line says enough. */
  compact?: boolean;
  /** It waits for something, so calling it again with the same result is no loop. */
  waits?: boolean;
  /** A subagent has it too. */
  explores?: boolean;
  /** Calls that follow each other may run at once, if the model's server can answer several requests. */
  sideBySide?: boolean;
  /** The file text that its arguments carry, which is what a cut call can save. */
  text?: TextKind;
}

/** By the tool's name. */
export type ToolFaces = Record<string, ToolFace>;
