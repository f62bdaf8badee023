// The kinds of change that a session records, and which of them Undo takes next.

import type { Change, Session, Transition } from './types';

/** Stands in a transition where a file would have its hash. */
export const FOLDER = 'folder';

export function isInGit({ path }: Pick<Transition, 'path'>): boolean {
  return /(?:^|[\\/])\.git(?:[\\/]|$)/.test(path);
}

export function isContent(side: string | null): side is string {
  return side !== null && side !== FOLDER;
}

/** Whether it belongs in a list of changed files. Folders and git's own files go back with their turn. */
export function isFileChange(change: Change): boolean {
  return !isInGit(change) && (isContent(change.before) || isContent(change.after));
}

/** What the changes are to, as the user thinks of it. */
export function namesOf(changes: Change[]): string[] {
  const files = changes.filter(isFileChange);
  const named = files.length > 0 ? files : changes.filter((change) => !isInGit(change) && !change.notKept);
  return [...new Set(named.map(({ path }) => path)), ...(changes.some(isInGit) ? ["git's state"] : [])];
}

/** A background command's changes may be recorded after those of later turns. */
export function latestTurnsChanges({ changes, history }: Session): Change[] {
  const standing = changes.filter(({ undone, skipped }) => !undone && !skipped);
  const turns = new Set(standing.map(({ turn }) => turn));
  const inHistory = history.filter(({ id }) => turns.has(id));
  // A turn that was resent or rewound is not in the history.
  const last = [...turns].at(-1);
  const latest = inHistory.some(({ id }) => id === last) ? inHistory.at(-1)?.id : last;
  return standing.filter(({ turn }) => turn === latest);
}
