// What the user has chosen about approval and limits.

export type ApprovalMode = 'ask' | 'edits' | 'auto' | 'all';

/** Plan mode lets nothing be changed. */
export type Mode = ApprovalMode | 'plan';

export interface Settings {
  approve: ApprovalMode;
  onCutOff: 'ask' | 'continue';
  maxResumes: number;
  maxSteps: number;
  /** Commands that start with one of these run without asking. One that ends in `EXACT_MARK` is a whole command. */
  allowedCommands: string[];
  /** Why nothing may be changed, if that is so. */
  readOnly?: 'plan' | 'untrusted';
}

export const EXACT_MARK = ' $';

/** Allow rules in words, for the question whether to add them. */
export function describeRules(rules: string[]): string {
  return rules
    .map((rule) => (rule.endsWith(EXACT_MARK) ? `exactly “${rule.slice(0, -EXACT_MARK.length)}”` : `“${rule}”`))
    .join(', ');
}
