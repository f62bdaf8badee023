import { existsSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { basename, join } from 'node:path';
import { newId } from '../base/ids';
import { emptySession } from '../session/slice';
import type { Session } from '../session/types';
import type { BeforeImages } from '../workspace/files/beforeImages';
import type { Workspace } from '../workspace/files/paths';
import { keepOriginal } from './earlierVersions';
import { Journal } from './journal';
import { Ownership } from './lock';
import { journalFile, workspaceFolders } from './places';
import { JOURNAL_VERSION, type Replayed, replayJournal } from './replay';
import { notSavedWarning, SessionStore } from './sessionStore';

const IN_USE = 'This conversation is open in another window or terminal, so it is read-only here.';
const COPIED = 'That file is left as it is; this is a copy of what came before.';

type Storage = Workspace & { images?: BeforeImages };

export interface StoredSession {
  id: string;
  file: string;
  modified: number;
  /** Changes whenever the journal does. */
  stamp: string;
}

/** The workspace's sessions, the most recently written first. */
export function storedSessions(workspace: Workspace): StoredSession[] {
  return workspaceFolders(workspace)
    .flatMap((folder) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []))
    .filter((file) => file.endsWith('.jsonl'))
    .map((file) => {
      const { mtimeMs = 0, ctimeMs, size } = statSync(file, { throwIfNoEntry: false }) ?? {};
      return { id: basename(file, '.jsonl'), file, modified: mtimeMs, stamp: `${ctimeMs} ${size}` };
    })
    .sort((a, b) => b.modified - a.modified);
}

/** Its journal appears with the first action, so an unused conversation leaves nothing behind. */
export function createSession(workspace: Storage, session = emptySession(newId())): SessionStore {
  return ownedStore(workspace, new Ownership(journalFile(workspace, session.id)), { session, length: 0 });
}

/** Throws if the journal is missing, unreadable or from a newer version. */
export function openSession(workspace: Storage, id: string): SessionStore {
  const file = journalFile(workspace, id);
  if (!existsSync(file)) throw new Error(`this folder has no session "${id}"`);
  const ownership = new Ownership(file);
  const obstacle = tryToOwn(ownership);
  try {
    const replayed = replayJournal(file, id);
    const { session, version, damagedLine } = replayed;
    // Immer walks all that is not frozen, and stops at what is: this keeps it out of a long history.
    Object.freeze(session.history);
    for (const entry of session.history) Object.freeze(entry);
    if (obstacle) return new SessionStore({ ...session, ...obstacle });
    if (damagedLine !== undefined) {
      ownership.release();
      const warning = `Line ${damagedLine} of ${file} is damaged. ${COPIED}`;
      return createSession(workspace, { ...session, id: newId(), warning });
    }
    const store = ownedStore(workspace, ownership, replayed);
    // A journal of an older version is written afresh, in the current one.
    if (version && version < JOURNAL_VERSION) keepingItsTime(file, () => store.flush());
    return store;
  } catch (error) {
    ownership.release();
    throw error;
  }
}

/** The latest conversation is the one that reopens, so a change that is not work on it must not make it the latest. */
export function keepingItsTime(file: string, change: () => void): void {
  const before = statSync(file, { throwIfNoEntry: false });
  change();
  if (before && statSync(file).mtimeMs !== before.mtimeMs)
    utimesSync(file, before.atimeMs / 1_000, before.mtimeMs / 1_000);
}

/** If the lock cannot be had, says how the session is to be shown. Writing it could collide with an owner. */
function tryToOwn(ownership: Ownership): Partial<Session> | undefined {
  try {
    return ownership.take() ? undefined : { running: false, readOnly: true, warning: IN_USE };
  } catch (error) {
    return { warning: notSavedWarning(error) };
  }
}

function ownedStore(workspace: Storage, ownership: Ownership, { session, version, length }: Replayed): SessionStore {
  const { file } = ownership;
  let originalVersion = version === JOURNAL_VERSION ? undefined : version;
  // The journal is new, in an older format, or gone. If it is gone, the lock and the before-images may be too.
  const prepare = ({ changes, writing }: Session): void => {
    if (!ownership.take()) throw new Error('another window or terminal has taken it over');
    if (originalVersion && existsSync(file)) keepOriginal(file, originalVersion);
    originalVersion = undefined;
    workspace.images?.saveLost([...changes, writing].flatMap((change) => change?.before ?? []));
  };
  const saved = version === JOURNAL_VERSION ? { session, length } : undefined;
  return new SessionStore(session, new Journal(file, prepare, saved), () => ownership.release());
}
