// Which files hold a kept, unfinished draft. It is recorded here, so that their bytes need no marker.

import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { describeError } from '../base/errors';
import { draft } from '../session/schemas';
import { shortHash } from '../workspace/files/contents';
import type { Workspace } from '../workspace/files/paths';
import { storeWhole } from '../workspace/files/storeWhole';
import { workspaceFolders } from './places';

const recordSchema = () =>
  z.object({
    file: z.string(),
    sessionId: z.string(),
    /** The draft that the file was kept from, with only the last line of its text. Older records have none. */
    draft: z.optional(draft()),
  });

export type KeptFile = z.infer<ReturnType<typeof recordSchema>>;

export async function markKept(workspace: Workspace, kept: KeptFile): Promise<void> {
  const folders = workspaceFolders(workspace);
  const earlier = folders.find((folder) => existsSync(recordFile(folder, kept.file)));
  storeWhole(recordFile(earlier ?? folders[0], kept.file), [JSON.stringify(kept)]);
}

/** True if the file had been marked. */
export async function unmarkKept(workspace: Workspace, file: string): Promise<boolean> {
  const records = workspaceFolders(workspace)
    .map((folder) => recordFile(folder, file))
    .filter((record) => existsSync(record));
  for (const record of records) await rm(record, { force: true });
  return records.length > 0;
}

export async function keptFiles(workspace: Workspace): Promise<KeptFile[]> {
  const records = (await Promise.all(workspaceFolders(workspace).map(recordsIn))).flat();
  const onePerFile = new Map(records.map((record) => [record.file, record]));
  return [...onePerFile.values()].filter(({ file }) => existsSync(file));
}

async function recordsIn(workspaceFolder: string): Promise<KeptFile[]> {
  const folder = join(workspaceFolder, 'kept');
  const names = existsSync(folder) ? (await readdir(folder)).filter((name) => name.endsWith('.json')) : [];
  return (await Promise.all(names.map((name) => readRecord(join(folder, name))))).flat();
}

async function readRecord(record: string): Promise<KeptFile[]> {
  try {
    return [recordSchema().parse(JSON.parse(await readFile(record, 'utf8')))];
  } catch (error) {
    console.error(`Skipped ${record}: ${describeError(error)}`);
    return [];
  }
}

/** One record a file, so that two windows never write the same one. */
function recordFile(workspaceFolder: string, file: string): string {
  return join(workspaceFolder, 'kept', `${shortHash(file)}.json`);
}
