// The list of a workspace's conversations, and changes to those that are not open.

import { rmSync, statSync } from 'node:fs';
import type { Listed } from '../protocol/conversations';
import { isEmpty } from '../session/selectors';
import { actions } from '../session/slice';
import type { Workspace } from '../workspace/files/paths';
import type { Proses } from './digests';
import { forgetDigest, proseOf, withDigests } from './digests';
import { earlierFiles } from './earlierVersions';
import { tryLock } from './lock';
import { journalFile } from './places';
import { replayCacheFile, replayJournal } from './replay';
import type { StoredSession } from './sessions';
import { keepingItsTime, openSession, storedSessions } from './sessions';

const AROUND_MATCH = 40;

/** A longer journal holds more than picks of a model or a mode. */
const MAYBE_EMPTY_BYTES = 20_000;

/** Newest first, without the empty ones. `search` looks in titles and in what the user and the model said. */
export function listSessions(workspace: Workspace, search = '', proses: Proses = new Map()): Listed[] {
  const wanted = search.trim().toLowerCase();
  return withDigests(storedSessions(workspace), proses).flatMap((stored) => {
    const { title, status, empty } = stored.digest;
    if (empty) return [];
    const listed = { id: stored.id, title, modified: stored.modified, status };
    if (title.toLowerCase().includes(wanted)) return [listed];
    const prose = proseOf(stored, proses);
    const at = prose.toLowerCase().indexOf(wanted);
    if (at < 0) return [];
    return [{ ...listed, match: prose.slice(Math.max(0, at - AROUND_MATCH), at + wanted.length + AROUND_MATCH) }];
  });
}

/** The id of the conversation that was last worked in. */
export function latestSession(workspace: Workspace): string | undefined {
  const onlyPicks = ({ file, id }: StoredSession): boolean => {
    try {
      const { session, damagedLine } = replayJournal(file, id);
      return isEmpty(session) && session.choices !== undefined && damagedLine === undefined;
    } catch {
      // Opening it names the fault.
      return false;
    }
  };
  return storedSessions(workspace).find(
    (stored) => statSync(stored.file).size > MAYBE_EMPTY_BYTES || !onlyPicks(stored),
  )?.id;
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
    for (const stored of [...earlierFiles(file), replayCacheFile(file), file]) rmSync(stored, { force: true });
    forgetDigest(file, id);
  } finally {
    release();
  }
}
