const MEANINGS: Record<string, string> = {
  EACCES: 'permission denied',
  EBUSY: 'the file is in use',
  EDQUOT: 'the disk quota is used up',
  EEXIST: 'something else already has that name',
  EFBIG: 'the file is too large for this disk',
  EIO: 'the disk or the network drive failed',
  EISDIR: 'it is a folder',
  ELOOP: 'its links form a loop',
  EMFILE: 'too many files are open',
  ENAMETOOLONG: 'the name is too long',
  ENOENT: 'no such file or folder',
  ENOSPC: 'the disk is full',
  ENOTDIR: 'part of the path is not a folder',
  EPERM: 'the operation is not permitted',
  EROFS: 'the file system is read-only',
};

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** The cause in plain words. Node's own message for a system error would name temporary files. */
export function describeError(error: unknown): string {
  const code = errorCode(error);
  if (code && MEANINGS[code]) return `${MEANINGS[code]} (${code})`;
  return error instanceof Error ? error.message : String(error);
}

/** Runs `work`, and says what was being attempted if it fails. */
export async function attempting<T>(what: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new Error(`Cannot ${what}: ${describeError(error).replace(/([^.?\n])$/, '$1.')}`, { cause: error });
  }
}

/** For `.catch`: a missing file is an answer, and any other error is still an error. */
export function ifMissing(error: unknown): undefined {
  if (errorCode(error) !== 'ENOENT') throw error;
  return undefined;
}

/** For `.catch`, where nobody waits for the work and the user can do nothing about its failure. */
export function logFailure(what: string): (error: unknown) => undefined {
  return (error) => void console.error(`Could not ${what}: ${describeError(error)}`);
}

/** The file or the process is gone, or is another user's. macOS also says EPERM when only zombies are left. */
const OUT_OF_REACH = ['ESRCH', 'ENOENT', 'ENOTDIR', 'EPERM', 'EACCES'];

export function ifInReach<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!OUT_OF_REACH.includes(errorCode(error) ?? '')) throw error;
    return undefined;
  }
}
