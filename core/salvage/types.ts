// A draft, as plain data.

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

/** Generated text that is not in the workspace yet. No tool accepts one as arguments. */
export interface Draft {
  id: string;
  /** Goes up with every change, so that a click on an outdated dialog is ignored. */
  revision: number;
  /** The target as shown to people. */
  path: string;
  /** The target, absolute and with links resolved. */
  file: string;
  /** The target's hash when the draft was last checked; null if there was no file. */
  targetHash: string | null;
  text: string;
  /** For a cut edit: `text` replaces `oldText`, together with the edits that had arrived whole. */
  edit?: { whole: Edit[]; oldText: string; replaceAll?: boolean };
  /** For a cut patch: all of it before `text`, which is applied with it. With `edit`, `text` is the hunks of an update. */
  patch?: string;
  /** Offsets in `text` where a piece was joined without proof that it belongs there. */
  seams: number[];
  /** Its last piece came whole, with `more`. */
  growing?: boolean;
  /** The model had closed the text's string, so it may well be all there is. */
  closed?: boolean;
  /** All of the text has arrived, and only the write did not happen. */
  whole?: boolean;
  /** The files beside the target that hold this text, because it was kept. They go once the target is written. */
  keptAs?: { file: string; hash: string }[];
  /** The user message under which it was last cut or continued. Until the next, a write to its file is a piece. */
  turn?: string;
  /** Why the latest piece was not taken. */
  slip?: Slip;
  /** Why the draft is waiting, as a sentence. */
  reason: string;
}

/** A draft's next state: the first `keep` characters of its text, then `append`. */
export type DraftUpdate = Omit<Draft, 'text' | 'revision'> & { keep: number; append: string };

/** File text that arrived in a call, whole or not. It feeds previews and drafts, never a tool. */
export interface Piece {
  /** Absent until all of the path has arrived. */
  path?: string;
  text: string;
  edit?: Draft['edit'];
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
