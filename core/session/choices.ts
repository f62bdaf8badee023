// The model and the mode of a conversation.

/** How hard a model reasons, from least to most. */
export const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

export type Effort = (typeof EFFORTS)[number];

export type ApprovalMode = 'ask' | 'edits' | 'auto' | 'all';

/** Plan mode lets nothing be changed. */
export type Mode = ApprovalMode | 'plan';

/** What the choices and the settings come to. */
export interface InForce {
  mode: Mode;
  /** Absent if no model is set up. */
  model?: {
    label: string;
    /** Tells entries for the same model apart. */
    variant?: string;
    effort?: Effort;
    /** `missing`: it is no longer in the user's list. */
    state: 'listed' | 'missing' | 'scripted';
  };
  maxResumes: number;
}

export const MODES: { id: Mode; name: string; description: string }[] = [
  { id: 'ask', name: 'Ask', description: 'Writes and commands ask first' },
  { id: 'edits', name: 'Edits', description: 'Ordinary writes go ahead, and commands ask' },
  { id: 'auto', name: 'Auto', description: 'Ordinary writes go ahead, and commands run in a sandbox' },
  { id: 'all', name: 'All', description: 'Nothing asks' },
  { id: 'plan', name: 'Plan', description: 'Nothing can be changed' },
];
