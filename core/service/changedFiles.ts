// The two sides of each file that a conversation has changed, for the editor's diffs.

import { readlink } from 'node:fs/promises';
import type { Scope } from '../agent/turn';
import { attempting } from '../base/errors';
import { plural } from '../base/text';
import type { ChangedFile, ChangeFilter } from '../protocol/agent';
import { MAX_FILES_SHOWN } from '../protocol/agent';
import { isContent, isFileChange } from '../session/changes';
import type { Change } from '../session/types';
import { hashOnDisk } from '../workspace/files/contents';
import { readText } from '../workspace/files/current';
import { decode, encodingOf } from '../workspace/files/encoding';
import { look } from '../workspace/files/versions';

/** Changes that were undone do not count. */
export async function changedFiles(scope: Scope, { file, turn }: ChangeFilter): Promise<ChangedFile[]> {
  const firsts = new Map<string, Change>();
  const laters = new Map<string, Change>();
  for (const change of scope.store.session.changes.filter((each) => !each.undone && isFileChange(each))) {
    const isWanted = (!file || change.file === file) && (!turn || change.turn === turn);
    if (isWanted && !firsts.has(change.file)) firsts.set(change.file, change);
    if (!isWanted && firsts.has(change.file) && !laters.has(change.file)) laters.set(change.file, change);
  }
  const files: ChangedFile[] = [];
  for (const first of [...firsts.values()].slice(0, MAX_FILES_SHOWN)) {
    const later = laters.get(first.file);
    const after = later ? await textBefore(scope, later) : await standIn(first.file);
    files.push({ file: first.file, before: await textBefore(scope, first), after });
  }
  return files;
}

/** What one call would write, while the user is asked about it, and afterwards what it has changed. */
export async function changedBy(scope: Scope, callId: string): Promise<ChangedFile[]> {
  const made = scope.store.session.changes.filter((each) => each.callId === callId && isFileChange(each));
  async function sides(change: Change): Promise<ChangedFile[]> {
    const { file } = change;
    const before = await textBefore(scope, change);
    if (isContent(change.before))
      return [{ file, before, after: await textBefore(scope, { ...change, before: change.after }) }];
    // No copy is kept of a new file, so it can be shown only while it is as it was made.
    const isAsMade = (await hashOnDisk(file)) === change.after;
    return isAsMade ? [{ file, before, after: await readText(scope.host, file) }] : [];
  }
  return scope.host.proposals.get(callId) ?? (await Promise.all(made.slice(0, MAX_FILES_SHOWN).map(sides))).flat();
}

/** The editor cannot show a file that is gone, and would follow a link. */
export async function standIn(file: string): Promise<string | undefined> {
  const stats = await look(file);
  if (stats?.isFile()) return undefined;
  return stats?.isSymbolicLink() ? readlink(file) : '';
}

export function textBefore(
  { host }: Scope,
  { file, path, before }: Pick<Change, 'file' | 'path' | 'before'>,
): Promise<string> {
  return attempting(`show the changes to ${path}`, async () => {
    if (!isContent(before)) return '';
    const bytes = await host.images.load(before);
    const decoded = await decode(bytes, await encodingOf(host, file));
    return decoded ? decoded.text.toWellFormed() : `[A binary file of ${plural(bytes.length, 'byte')}]`;
  });
}
