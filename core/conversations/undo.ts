import { bringBack } from '../agent/drafts/choices';
import { note, type Scope } from '../agent/turn';
import { clearKeptMark } from '../agent/writes/commit';
import { attempting, describeError } from '../base/errors';
import { newId } from '../base/ids';
import { actions } from '../session/slice';
import type { Change } from '../session/types';
import { loadBeforeImage } from '../workspace/files/beforeImages';
import { verbatim } from '../workspace/files/encoding';
import { currentHash } from '../workspace/files/proposal';

/** Restores before-images, newest first, and only where the file still holds what Holdfast wrote. */
export async function undoChanges(
  scope: Scope,
  changeIds: string[],
  { tellModel }: { tellModel: boolean },
): Promise<void> {
  const changes = scope.store.session.changes.filter(({ id, undone }) => !undone && changeIds.includes(id));
  const restored = new Set<string>();
  const refusals = new Map<string, string>();
  for (const change of changes.toReversed()) {
    if (refusals.has(change.file)) continue;
    try {
      await attempting(`undo the change to ${change.path}`, () => restore(scope, change));
      restored.add(change.path);
      // Its side files went with the write, so the draft is now the only place for that text.
      if (change.callId && change.endedDraft?.keptAs) bringBack(scope, change.endedDraft);
    } catch (error) {
      refusals.set(change.file, describeError(error));
    }
  }
  if (restored.size > 0) {
    const paths = [...restored].join(', ');
    note(scope, {
      tone: 'info',
      forUser: `Undid changes to ${paths}.`,
      forModel: tellModel ? `The user undid your changes to ${paths}.` : undefined,
    });
  }
  for (const forUser of refusals.values()) note(scope, { tone: 'warning', forUser });
}

async function restore(scope: Scope, { id, file, before, after, newFolder }: Change): Promise<void> {
  const { host, store } = scope;
  const now = await currentHash(host, file);
  // It may be back already: by the user's hand, or by an undo that a crash kept from the journal.
  if (now !== before) {
    if (now !== after) throw new Error('it has changed since Holdfast wrote it');
    // A buffer takes text, and could not be given the exact bytes.
    if (typeof (await host.editor?.unsavedText(file)) === 'string') throw new Error('it has unsaved changes');
    const result = await host.write({
      id: newId(),
      file,
      expected: after,
      content: before === null ? null : verbatim(await loadBeforeImage(host.home, before)),
      newFolder,
    });
    if (!result.ok) throw new Error(result.error);
  }
  store.dispatch(actions.changeUndone({ id }));
  await clearKeptMark(scope, file);
}
