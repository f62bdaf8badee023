// A write, as the agent asks its host for it.

/** How text is stored. A file's format is only ever one that gives its bytes back exactly. */
export interface Format {
  encoding: string;
  bom: boolean;
  /** Some bytes do not decode. The text holds a stand-in for each. */
  strays?: boolean;
}

export interface Decoded {
  text: string;
  format: Format;
}

export interface WriteRequest {
  /** Names the temporary file, so that recovery can find it after a crash. */
  id: string;
  /** Absolute, with links resolved. */
  file: string;
  /** The hash that the file must still have; null if there must be no file. */
  expected: string | null;
  /** Null removes the file, which is how its creation is undone. */
  content: Decoded | null;
  /** The text that `content` was made from. With it, an editor merges round what has been typed since. */
  base?: string;
  /** The mode to give the file, for Undo. Otherwise it keeps the one that it has. */
  mode?: number;
  /** The topmost folder made for this file. It goes again with the file, if it is empty. */
  newFolder?: string;
  /** The model asked for this write, so Stop forbids it. */
  byModel?: boolean;
}

/** `merged`: the file also holds what the user has typed meanwhile. */
export type WriteResult = { ok: true; hash: string | null; merged?: boolean } | { ok: false; error: string };
