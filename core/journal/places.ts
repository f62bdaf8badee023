// Where things are in the data folder.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { shortHash } from '../workspace/files/contents';
import type { Workspace } from '../workspace/files/paths';

/** The extension and the command share it, so either can carry on what the other began. */
export function dataFolder(): string {
  return resolve(process.env.HOLDFAST_HOME || join(homedir(), '.holdfast'));
}

/** A folder for each root. New things go in the first, and all are searched, since roots can be added and reordered. */
export function workspaceFolders({ home, roots }: Workspace): [string, ...string[]] {
  const [first = '', ...others] = new Set(roots);
  const folderOf = (root: string): string => join(home, 'workspaces', shortHash(root));
  return [folderOf(first), ...others.map(folderOf)];
}

/** Where the session's journal is, or where it will be. */
export function journalFile(workspace: Workspace, sessionId: string): string {
  if (!/^[\w-]+$/.test(sessionId)) throw new Error(`"${sessionId}" is not a session id.`);
  const name = `${sessionId}.jsonl`;
  const folders = workspaceFolders(workspace);
  return join(folders.find((folder) => existsSync(join(folder, name))) ?? folders[0], name);
}

export function besideJournal(journal: string, extension: string): string {
  return journal.replace(/jsonl$/, extension);
}
