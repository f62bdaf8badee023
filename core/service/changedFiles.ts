// The two sides of each file that a conversation has changed, for the editor's diffs.

import { readlink } from 'node:fs/promises';
import type { Scope } from '../agent/turn';
import { attempting } from '../base/errors';
import { plural } from '../base/text';
import type { ChangedFile, ChangeFilter } from '../protocol/agent';
import { MAX_FILES_SHOWN } from '../protocol/agent';
import { isContent, isFileChange } from '../session/changes';
import type { Change } from '../session/types';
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
