// The list of a workspace's conversations, and changes to those that are not open.
import { rmSync, statSync } from 'node:fs';
import { describeError } from '../base/errors';
import type { SessionSummary } from '../protocol/agent';
import { allEntries, titleOf } from '../session/selectors';
import { actions } from '../session/slice';
import type { Workspace } from '../workspace/files/paths';
import { tryLock } from './lock';
import { journalFile } from './places';
import { replayJournal } from './replay';
import { replayCacheFile } from './replayCache';
import { keepingItsTime, openSession, storedSessions } from './sessions';
import { version1Files } from './version1/files';

const AROUND_MATCH = 40;

interface Digest {
  title: string;
  prose: string;
  draftWaits: boolean;
  empty: boolean;
}

/** Each is kept until its journal changes, so that searching as you type reads nothing. */
const digests = new Map<string, Digest & { stamp: string }>();

/** Newest first, without the empty ones. `search` looks in titles and in what the user and the model said. */
export function listSessions(workspace: Workspace, search = ''): SessionSummary[] {
  const wanted = search.trim().toLowerCase();
  return storedSessions(workspace).flatMap(({ id, file, modified }) => {
    const { title, prose, draftWaits, empty } = digestOf(file, id);
    if (empty) return [];
    const summary = { id, title, modified, draftWaits };
    if (title.toLowerCase().includes(wanted)) return [summary];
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
  } finally {
    release();
  }
}

/** A journal that cannot be read is listed as such, so that it can be deleted and the others are still shown. */
function digestOf(file: string, id: string): Digest {
  try {
    const { mtimeMs, size } = statSync(file);
    const stamp = `${mtimeMs} ${size}`;
    const known = digests.get(file);
    const digest = known?.stamp === stamp ? known : { ...readDigest(file, id), stamp };
    digests.set(file, digest);
    return digest;
  } catch (error) {
    return { title: `Cannot be opened: ${describeError(error)}`, prose: '', draftWaits: false, empty: false };
  }
}

function readDigest(file: string, id: string): Digest {
  const { session, damagedLine } = replayJournal(file, id);
  const said = allEntries(session).map((entry) => (entry.kind === 'note' ? '' : entry.text));
  const draftWaits = session.drafts.length > 0;
  const empty = said.length === 0 && session.queued.length === 0 && !draftWaits;
  if (empty && damagedLine !== undefined) throw new Error(`line ${damagedLine} of ${file} is damaged`);
  return { title: titleOf(session), prose: said.join(' ').replace(/\s+/g, ' '), draftWaits, empty };
}
