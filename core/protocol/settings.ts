// What the user has chosen about approval and limits.

export type ApprovalMode = 'ask' | 'edits' | 'all';

/** Plan mode lets only reading tools run. */
export type Mode = ApprovalMode | 'plan';

export interface Settings {
  approve: ApprovalMode;
  onCutOff: 'ask' | 'continue';
  maxResumes: number;
  maxSteps: number;
  /** Commands that start with one of these run without asking. */
  allowedCommands: string[];
  /** Why only reading tools may run, if that is so. */
  readOnly?: 'plan' | 'untrusted';
}
