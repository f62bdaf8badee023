// Git goes on past a file that it cannot change, and leaves the files at odds with HEAD. The sandbox has such files,
// so a command that has met one is taken back whole.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ifInReach, logFailure } from '../../base/errors';
import type { Outcome } from '../../tools/tool';
import { fieldsOf, git, headOf, type Repository, repositoryAt } from '../../workspace/checkout/git';
import { contains, shownPath } from '../../workspace/files/paths';
import type { Scope } from '../turn';
import { takeBack } from './planted';
import { planReversal } from './reversal';

const COMPLAINT =
  /^(?:error|warning|fatal): (?:unable to (?:unlink(?: old)?|create (?:file|symlink)|rmdir)|cannot create directory at) '?(.+?)'?: (?:Read-only file system|Device or resource busy|Operation not permitted)$/m;
const NO_UPSTREAM = /^error: unable to write upstream branch configuration/im;

/** `stoppedBy` names the file if the command's work has been taken back. */
export async function guardingGit(
  scope: Scope,
  callId: string,
  run: () => Promise<Outcome>,
): Promise<{ outcome: Outcome; stoppedBy?: string }> {
  const { host, store } = scope;
  const repositories = host.roots.flatMap((root) => repositoryAt(root) ?? []);
  const heads = repositories.map((repository) => ifInReach(() => headOf(repository)));
  const outcome = await run();
  const { text, backgroundId } = outcome.result;
  const changes = store.session.changes.filter((change) => change.callId === callId && !change.undone);
  if (changes.length === 0 || backgroundId) return { outcome };

  let stoppedBy = NO_UPSTREAM.test(text) ? '.git/config' : COMPLAINT.exec(text)?.[1];
  // The complaint may have been silenced.
  for (const [at, repository] of repositories.entries())
    stoppedBy ??= await leftBehind(scope, repository, heads[at]).catch(logFailure('check that git has finished'));
  if (!stoppedBy) return { outcome };
  const reversal = await planReversal(host, changes, true);
  if (reversal.conflicts.length > 0) return { outcome };
  await takeBack(scope, changes, reversal, {
    forUser: `Git stopped half-way at ${stoppedBy}, so its work was taken back.`,
  });
  return { outcome, stoppedBy };
}

/** A file out of the sandbox's reach that is still as it was in the commit which HEAD has left. */
async function leftBehind({ host }: Scope, repository: Repository, from = ''): Promise<string | undefined> {
  const to = headOf(repository);
  if (!from || !to || from === to) return undefined;
  const isFixed = (file: string): boolean =>
    !host.roots.some((root) => contains(root, file)) || host.sandbox.readOnly.some((place) => contains(place, file));
  // A commit that is gone, with its repository, shows nothing.
  const fields = await git(['diff-tree', '-r', '-z', from, to], { env: { GIT_DIR: repository.gitFolder } }).then(
    fieldsOf,
    () => [],
  );
  for (let at = 0; at < fields.length; at += 2) {
    const [was = '', file] = [fields[at]?.split(' ')[2], join(repository.top, fields[at + 1] ?? '')];
    if (isFixed(file) && holdsBlob(file, was)) return shownPath(host.roots, file);
  }
  return undefined;
}

/** An id of zeros stands for no file. */
function holdsBlob(file: string, id: string): boolean {
  if (!existsSync(file) || !statSync(file).isFile()) return /^0+$/.test(id);
  const bytes = readFileSync(file);
  return (
    createHash(id.length === 40 ? 'sha1' : 'sha256')
      .update(`blob ${bytes.length}\0`)
      .update(bytes)
      .digest('hex') === id
  );
}
