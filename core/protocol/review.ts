// A file's changes that the user has not kept yet, for the editor's diff.

/** One run of changed lines. `from` and `to` are lines of the file as it is now, from 0. */
export interface ReviewHunk {
  /** Stands for its old and its new text, so that a click on an outdated one changes nothing else. */
  id: string;
  from: number;
  to: number;
}

export interface FileReview {
  file: string;
  /** What the user last kept, with their own later edits. */
  before: string;
  /** Only if it is no text file any more. Otherwise the file itself is the other side. */
  after?: string;
  hunks: ReviewHunk[];
}
