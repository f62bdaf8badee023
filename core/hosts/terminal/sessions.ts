import { realpathSync } from 'node:fs';
import { attempting } from '../../base/errors';
import { listSessions } from '../../journal/history';
import { dataFolder } from '../../journal/places';
import type { SessionStore } from '../../journal/sessionStore';
import { openSession, storedSessions } from '../../journal/sessions';
import type { Workspace } from '../../workspace/files/paths';
import { printable } from './terminal';

/** The current folder's sessions, newest first. */
export function printSessions({ search, json }: { search: string; json: boolean }): void {
  const sessions = listSessions({ home: dataFolder(), roots: [realpathSync(process.cwd())] }, search);
  for (const { id, title, modified: at } of sessions) {
    const modified = new Date(at).toISOString();
    console.log(
      json ? JSON.stringify({ id, title, modified }) : printable(`${id}  ${modified.slice(0, 16)}Z  ${title}`),
    );
  }
  if (sessions.length === 0) console.error(search ? 'No session matches.' : 'This folder has no sessions.');
}

/** The session with that id, or else the folder's latest. `purpose` words the error. */
export function openEarlier(
  workspace: Workspace,
  sessionId: string | undefined,
  purpose: string,
): Promise<SessionStore> {
  return attempting(purpose, () => {
    const id = sessionId ?? storedSessions(workspace)[0]?.id;
    if (!id) throw new Error('this folder has no earlier session');
    const store = openSession(workspace, id);
    if (store.session.readOnly) throw new Error('it is in use in another window or terminal');
    return store;
  });
}
