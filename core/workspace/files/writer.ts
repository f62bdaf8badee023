// The byte-level guarded writer, shared by the extension host and the command. A write is whole or absent.
import { constants, type Stats } from 'node:fs';
import { access, chmod, type FileHandle, mkdir, open, readFile, rename, rmdir, stat, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, errorCode, ifMissing } from '../../base/errors';
import type { WriteRequest, WriteResult } from '../../protocol/writes';
import { asSaved, hashOnDisk } from './contents';
import { contains, resolveLinks } from './paths';

export const CHANGED_MEANWHILE = 'it was changed by something else in the meantime';

const RENAME_TRIES = 8;

export async function writeGuarded(request: WriteRequest): Promise<WriteResult> {
  try {
    return { ok: true, hash: await write(request) };
  } catch (error) {
    const leftovers = await removeLeftovers(request).then(
      () => '',
      (failure: unknown) => `; cleaning up failed too: ${describeError(failure)}`,
    );
    return { ok: false, error: describeError(error) + leftovers };
  }
}

/** Checks, touching nothing, that `file` could be written. Gives the topmost folder that would be made. */
export async function checkWritable(file: string): Promise<{ newFolder?: string }> {
  const stats = await stat(file).catch(ifMissing);
  // The mode is checked too, because `access` lets root write anything.
  if (stats && (stats.mode & 0o222) === 0) throw new Error('it is read-only (EACCES)');
  if (stats) await access(file, constants.W_OK);
  let newFolder: string | undefined;
  let folder = dirname(file);
  while (dirname(folder) !== folder && !(await stat(folder).catch(ifMissing))) {
    newFolder = folder;
    folder = dirname(folder);
  }
  await access(folder, constants.W_OK);
  return { newFolder };
}

/** Removes a write's temporary file, and the folders made for it as far as they are empty. */
export async function removeLeftovers(write: Pick<WriteRequest, 'id' | 'file' | 'newFolder'>): Promise<void> {
  const unlessAbsent = (error: unknown): void => {
    const nothingToRemove = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ENOTEMPTY', 'EEXIST', 'EROFS'];
    if (!nothingToRemove.includes(errorCode(error) ?? '')) throw error;
  };
  await unlink(temporaryFile(write)).catch(unlessAbsent);
  for (let folder = dirname(write.file); write.newFolder && contains(write.newFolder, folder); ) {
    await rmdir(folder).catch(unlessAbsent);
    folder = dirname(folder);
  }
}

async function write(request: WriteRequest): Promise<string | null> {
  const { file, content } = request;
  await checkUnchanged(request);
  await checkWritable(file);
  if (!content) {
    await unlink(file);
    await removeLeftovers(request);
    return null;
  }
  const { bytes, hash } = await asSaved(content);
  const existing = await stat(file).catch(ifMissing);
  // Renaming would part a file from its hard links.
  const replaced = (existing?.nlink ?? 1) === 1 && (await replaceByRename(request, bytes, existing));
  if (!replaced) await overwriteInPlace(file, bytes);
  if (!replaced && request.mode !== undefined) await chmod(file, request.mode & 0o7777);
  return hash;
}

async function checkUnchanged({ file, expected }: WriteRequest): Promise<void> {
  if ((await resolveLinks(file)) !== file) throw new Error('its path now leads somewhere else');
  if ((await hashOnDisk(file)) !== expected) throw new Error(CHANGED_MEANWHILE);
}

/** False if the file belongs to someone else, since a new file could not be handed to them. */
async function replaceByRename(request: WriteRequest, bytes: Buffer, existing: Stats | undefined): Promise<boolean> {
  const temporary = temporaryFile(request);
  await mkdir(dirname(temporary), { recursive: true });
  const handle = await open(temporary, 'wx', existing || request.mode !== undefined ? 0o600 : 0o666);
  let ownerKept = true;
  try {
    await handle.writeFile(bytes);
    if (existing) ownerKept = await copyOwnerAndMode(handle, existing);
    if (ownerKept && request.mode !== undefined) await handle.chmod(request.mode & 0o7777);
    await handle.sync();
  } finally {
    await handle.close();
  }
  await checkUnchanged(request);
  await (ownerKept ? renamePatiently(temporary, request.file) : unlink(temporary));
  return ownerKept;
}

async function copyOwnerAndMode(handle: FileHandle, { uid, gid, mode }: Stats): Promise<boolean> {
  const own = await handle.stat();
  try {
    if (own.uid !== uid || own.gid !== gid) await handle.chown(uid, gid);
    if (own.mode !== mode) await handle.chmod(mode & 0o7777);
    return true;
  } catch (error) {
    if (errorCode(error) !== 'EPERM') throw error;
    return false;
  }
}

/** On Windows, indexers and virus scanners hold files open for a moment. */
async function renamePatiently(from: string, to: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (tries === RENAME_TRIES || !['EPERM', 'EBUSY'].includes(errorCode(error) ?? '')) throw error;
      await sleep(tries * 25);
    }
  }
}

async function overwriteInPlace(file: string, bytes: Buffer): Promise<void> {
  const before = await readFile(file);
  await overwrite(file, bytes).catch(async (error: unknown) => {
    await overwrite(file, before);
    throw error;
  });
}

/** Truncates last, so that on a full disk the old bytes still have their room. */
async function overwrite(file: string, bytes: Buffer): Promise<void> {
  const handle = await open(file, 'r+');
  try {
    await handle.writeFile(bytes);
    await handle.truncate(bytes.length);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Its name does not build on the file's, which may already be as long as names get. */
function temporaryFile({ id, file }: Pick<WriteRequest, 'id' | 'file'>): string {
  return join(dirname(file), `.holdfast-${id}.tmp`);
}
