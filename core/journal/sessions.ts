import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { newId } from '../base/ids';
import { emptySession } from '../session/slice';
import type { Workspace } from '../workspace/files/paths';
import { Journal, replayJournal } from './journal';
import { tryLock } from './lock';
import { journalFile, workspaceFolder } from './places';
import { notSavedWarning, SessionStore } from './sessionStore';

const IN_USE = 'This conversation is open in another window or terminal, so it is read-only here.';

/** The workspace's sessions, the most recently written first. */
export function storedSessions(workspace: Workspace): { id: string; file: string; modified: number }[] {
  const folder = workspaceFolder(workspace);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.jsonl')) : [];
  return names
    .map((name) => ({ id: basename(name, '.jsonl'), file: join(folder, name) }))
    .map((stored) => ({ ...stored, modified: statSync(stored.file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.modified - a.modified);
}

/** Its journal appears with the first action, so an unused conversation leaves nothing behind. */
export function createSession(workspace: Workspace, session = emptySession(newId()), copied?: Buffer): SessionStore {
  const file = journalFile(workspace, session.id);
  return new SessionStore(session, new Journal(file, 0, copied), lock(file).release);
}

/** Throws if the journal is missing, unreadable or from a newer version. */
export function openSession(workspace: Workspace, id: string): SessionStore {
  const file = journalFile(workspace, id);
  if (!existsSync(file)) throw new Error(`this folder has no session "${id}"`);
  const { taken, release, failure } = lock(file);
  try {
    const { session, readable, damagedLine } = replayJournal(file, id);
    // Immer walks all that is not frozen, and stops at what is: this keeps it out of a long history.
    Object.freeze(session.history);
    for (const entry of session.history) Object.freeze(entry);
    if (taken) return new SessionStore({ ...session, running: false, readOnly: true, warning: IN_USE });
    // Without the lock, writing could collide with an owner.
    if (failure) return new SessionStore({ ...session, warning: notSavedWarning(failure) });
    if (damagedLine === undefined) return new SessionStore(session, new Journal(file, readable.length), release);

    release?.();
    const warning = `Line ${damagedLine} of ${file} is damaged. That file is left as it is; this is a copy of what came before.`;
    return createSession(workspace, { ...session, id: newId(), warning }, readable);
  } catch (error) {
    release?.();
    throw error;
  }
}

function lock(file: string): { taken?: boolean; release?: () => void; failure?: unknown } {
  try {
    const release = tryLock(file);
    return { taken: !release, release };
  } catch (failure) {
    return { failure };
  }
}
