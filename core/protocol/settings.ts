// What the user has chosen about approval and limits.
import type { ApprovalMode } from '../session/choices';

export interface Settings {
  approve: ApprovalMode;
  onCutOff: 'ask' | 'continue';
  maxResumes: number;
  maxSteps: number;
  /** Commands that start with one of these run without asking. One that ends in `EXACT_MARK` is a whole command. */
  allowedCommands: string[];
  /** Rules of the same kind, for commands that Auto runs outside the sandbox. */
  unsandboxedCommands: string[];
  /** MCP tools that run without asking. */
  allowedTools: string[];
  /** What sandboxed commands and fetch_url reach without asking. */
  allowedHosts: string[];
  /** Places outside the workspace that sandboxed commands may change. */
  writablePaths: string[];
  /** Secret files that the sandbox does not hide. */
  visiblePaths: string[];
  /** Why nothing may be changed, if that is so. */
  readOnly?: 'plan' | 'untrusted';
  /** The user has not yet said which mode conversations start in. */
  offersAuto?: boolean;
}

export const DEFAULT_SETTINGS: Settings = {
  approve: 'ask',
  onCutOff: 'ask',
  maxResumes: 8,
  maxSteps: 200,
  allowedCommands: [],
  unsandboxedCommands: [],
  allowedTools: [],
  allowedHosts: [],
  writablePaths: [],
  visiblePaths: [],
};

export const EXACT_MARK = ' $';

/** Allow rules in words, for the question whether to add them. */
export function describeRules(rules: string[]): string {
  return rules
    .map((rule) => (rule.endsWith(EXACT_MARK) ? `exactly “${rule.slice(0, -EXACT_MARK.length)}”` : `“${rule}”`))
    .join(', ');
}

export const ABOUT_AUTO = 'In Auto mode, edits and sandboxed commands run without asking, and you can undo them.';
