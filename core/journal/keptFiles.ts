// Which files hold a kept, unfinished draft. It is recorded here, so that their bytes need no marker.
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describeError } from '../base/errors';
import { hashOf } from '../workspace/files/contents';
import type { Workspace } from '../workspace/files/paths';
import { keptFolder } from './places';

export interface KeptFile {
  file: string;
  sessionId: string;
}

export async function markKept(workspace: Workspace, kept: KeptFile): Promise<void> {
  await mkdir(keptFolder(workspace), { recursive: true, mode: 0o700 });
  await writeFile(recordFile(workspace, kept.file), JSON.stringify(kept));
}

/** True if the file had been marked. */
export async function unmarkKept(workspace: Workspace, file: string): Promise<boolean> {
  const marked = existsSync(recordFile(workspace, file));
  if (marked) await rm(recordFile(workspace, file), { force: true });
  return marked;
}

export async function keptFiles(workspace: Workspace): Promise<KeptFile[]> {
  const folder = keptFolder(workspace);
  const names = existsSync(folder) ? await readdir(folder) : [];
  const records = await Promise.all(names.map((name) => readRecord(join(folder, name))));
  return records.flat().filter(({ file }) => existsSync(file));
}

async function readRecord(record: string): Promise<KeptFile[]> {
  try {
    return [JSON.parse(await readFile(record, 'utf8'))];
  } catch (error) {
    console.error(`Skipped ${record}: ${describeError(error)}`);
    return [];
  }
}

/** One record a file, so that two windows never write the same one. */
function recordFile(workspace: Workspace, file: string): string {
  return join(keptFolder(workspace), `${hashOf(file).slice(0, 16)}.json`);
}
