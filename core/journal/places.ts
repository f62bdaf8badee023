// Where things are in the data folder.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { hashOf } from '../workspace/files/contents';
import type { Workspace } from '../workspace/files/paths';

/** The extension and the command share it, so either can carry on what the other began. */
export function dataFolder(): string {
  return resolve(process.env.HOLDFAST_HOME || join(homedir(), '.holdfast'));
}

export function workspaceFolder({ home, roots }: Workspace): string {
  return join(home, 'workspaces', hashOf(roots[0] ?? '').slice(0, 16));
}

export function keptFolder(workspace: Workspace): string {
  return join(workspaceFolder(workspace), 'kept');
}

export function journalFile(workspace: Workspace, sessionId: string): string {
  if (!/^[\w-]+$/.test(sessionId)) throw new Error(`"${sessionId}" is not a session id.`);
  return join(workspaceFolder(workspace), `${sessionId}.jsonl`);
}
