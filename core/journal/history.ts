// The list of a workspace's conversations, and changes to those that are not open.
import { rmSync } from 'node:fs';
import { actions } from '../session/slice';
import type { Workspace } from '../workspace/files/paths';
import { forgetDigest, proseOf, withDigests } from './digests';
import { tryLock } from './lock';
import { journalFile } from './places';
import { replayCacheFile } from './replayCache';
import { keepingItsTime, openSession, storedSessions } from './sessions';
import { version1Files } from './version1/files';

const AROUND_MATCH = 40;

export interface SessionSummary {
  id: string;
  title: string;
  modified: number;
  draftWaits: boolean;
  /** The words round the match, when searching. */
  match?: string;
}

/** Newest first, without the empty ones. `search` looks in titles and in what the user and the model said. */
export function listSessions(workspace: Workspace, search = ''): SessionSummary[] {
  const wanted = search.trim().toLowerCase();
  return withDigests(storedSessions(workspace)).flatMap(({ id, file, modified, digest }) => {
    const { title, draftWaits, empty } = digest;
    if (empty) return [];
    const summary = { id, title, modified, draftWaits };
    if (title.toLowerCase().includes(wanted)) return [summary];
    const prose = proseOf(file, id, digest);
    const at = prose.toLowerCase().indexOf(wanted);
    if (at < 0) return [];
    return [{ ...summary, match: prose.slice(Math.max(0, at - AROUND_MATCH), at + wanted.length + AROUND_MATCH) }];
  });
}

export function renameStored(workspace: Workspace, id: string, title: string): void {
  keepingItsTime(journalFile(workspace, id), () => {
    const store = openSession(workspace, id);
    try {
      if (store.session.readOnly) throw new Error('It is open in another window or terminal.');
      // What opens of a damaged journal is a copy, and naming that would add a conversation.
      if (store.session.id !== id) throw new Error('Its journal is damaged.');
      store.dispatch(actions.titled({ title }));
      if (!store.isSaved) throw new Error(store.session.warning);
    } finally {
      store.close();
    }
  });
}

export function deleteStored(workspace: Workspace, id: string): void {
  const file = journalFile(workspace, id);
  const release = tryLock(file);
  if (!release) throw new Error('It is open in another window or terminal.');
  try {
    for (const stored of [...version1Files(file), replayCacheFile(file), file]) rmSync(stored, { force: true });
    forgetDigest(file, id);
  } finally {
    release();
  }
}
