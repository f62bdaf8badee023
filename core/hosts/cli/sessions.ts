import { realpathSync } from 'node:fs';
import { listSessions } from '../../journal/history';
import { dataFolder } from '../../journal/places';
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
