// The two sides of each file that a conversation has changed, for the editor's diffs.
import type { Scope } from '../agent/turn';
import { attempting } from '../base/errors';
import type { ChangedFile, ChangeFilter } from '../protocol/agent';
import type { Change } from '../session/types';
import { loadBeforeImage } from '../workspace/files/beforeImages';
import { decode, encodingOf } from '../workspace/files/encoding';

/** Changes that were undone do not count. */
export function changedFiles(scope: Scope, { file, turn }: ChangeFilter): Promise<ChangedFile[]> {
  const standing = scope.store.session.changes.filter(({ undone }) => !undone);
  const wanted = standing.filter((change) => (!file || change.file === file) && (!turn || change.turn === turn));
  const firsts = wanted.filter((change) => change === wanted.find((other) => other.file === change.file));
  return Promise.all(
    firsts.map(async (first) => {
      const since = standing.slice(standing.indexOf(first));
      const later = since.find((change) => change.file === first.file && !wanted.includes(change));
      return {
        file: first.file,
        before: await textBefore(scope, first),
        after: later && (await textBefore(scope, later)),
      };
    }),
  );
}

function textBefore({ host }: Scope, { file, path, before }: Change): Promise<string> {
  return attempting(`show the changes to ${path}`, async () => {
    if (!before) return '';
    const decoded = await decode(await loadBeforeImage(host.home, before), await encodingOf(host, file));
    if (!decoded) throw new Error('its stored earlier version is not text');
    return decoded.text.toWellFormed();
  });
}
