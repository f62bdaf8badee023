// What salvage works with, as plain data.

/** `file` and `rest` are in `content`: all of a file, or what follows a draft. `edits` are in `edits`, a `patch` in `input`. */
export type TextKind = 'file' | 'rest' | 'edits' | 'patch';

export interface Edit {
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

/** What can speak against a piece without proving it wrong. It is asked for once more, and then taken with a doubt. */
export const SUSPICIONS = ['spacing', 'foreign', 'trailsOff', 'uneven', 'laterSyntax'] as const;
export type Suspicion = (typeof SUSPICIONS)[number];

/** Why a piece was not taken. */
export const SLIPS = [
  'nothingLeft',
  'behind',
  'misaligned',
  'placeholder',
  'shorter',
  'unclear',
  'syntax',
  'wrongTool',
  'echo',
  ...SUSPICIONS,
] as const;
export type Slip = (typeof SLIPS)[number];

/** File text that arrived in a call, whole or not. It feeds previews and drafts, never a tool. */
export interface Piece {
  /** Absent until all of the path has arrived. */
  path?: string;
  text: string;
  edit?: { whole: Edit[]; oldText: string; replaceAll?: boolean };
  patch?: string;
  /** It came through a call that starts a text, and not one that goes on from a draft. */
  startsAfresh: boolean;
  /** The text's string was closed. */
  closed: boolean;
  /** The call says that more of the text is to come. */
  more?: boolean;
  /** Where in `text` a stray backslash shows that its escapes may have been misread. */
  unclearAt?: number;
}
