// The list of a workspace's conversations, and changes to those that are not open.
import { rmSync, statSync, utimesSync } from 'node:fs';
import { describeError } from '../base/errors';
import type { SessionSummary } from '../protocol/agent';
import { allEntries, titleOf } from '../session/selectors';
import { actions } from '../session/slice';
import type { Session } from '../session/types';
import type { Workspace } from '../workspace/files/paths';
import { replayJournal } from './journal';
import { tryLock } from './lock';
import { journalFile } from './places';
import { checkpointFile } from './replayCache';
import { openSession, storedSessions } from './sessions';

const AROUND_MATCH = 40;

/** Each journal's title and prose, kept until the journal changes, so that searching as you type reads nothing. */
const digests = new Map<string, { modified: number; title: string; prose: string }>();

/** Newest first. `search` looks in titles and in what the user and the model said. */
export function listSessions(workspace: Workspace, search = ''): SessionSummary[] {
  const wanted = search.trim().toLowerCase();
  return storedSessions(workspace).flatMap(({ id, file, modified }) => {
    const known = digests.get(file);
    const { title, prose } = known?.modified === modified ? known : digest(file, id);
    digests.set(file, { modified, title, prose });
    if (title.toLowerCase().includes(wanted)) return [{ id, title, modified }];
    const at = prose.toLowerCase().indexOf(wanted);
    return at < 0
      ? []
      : [
          {
            id,
            title,
            modified,
            match: prose.slice(Math.max(0, at - AROUND_MATCH), at + wanted.length + AROUND_MATCH),
          },
        ];
  });
}

export function renameStored(workspace: Workspace, id: string, title: string): void {
  const file = journalFile(workspace, id);
  const { atime, mtime } = statSync(file);
  const store = openSession(workspace, id);
  try {
    if (store.session.readOnly) throw new Error('It is open in another window or terminal.');
    store.dispatch(actions.titled({ title }));
  } finally {
    store.close();
  }
  // The latest conversation is the one that reopens, and renaming is not working on it.
  utimesSync(file, atime, mtime);
  digests.delete(file);
}

export function deleteStored(workspace: Workspace, id: string): void {
  const file = journalFile(workspace, id);
  const release = tryLock(file);
  if (!release) throw new Error('It is open in another window or terminal.');
  try {
    for (const stored of [checkpointFile(file), file]) rmSync(stored, { force: true });
  } finally {
    release();
  }
}

function digest(file: string, id: string): { title: string; prose: string } {
  let session: Session;
  try {
    session = replayJournal(file, id).session;
  } catch (error) {
    return { title: `Cannot be opened: ${describeError(error)}`, prose: '' };
  }
  const said = allEntries(session).map((entry) => (entry.kind === 'note' ? '' : entry.text));
  return { title: titleOf(session), prose: said.join(' ').replace(/\s+/g, ' ') };
}
