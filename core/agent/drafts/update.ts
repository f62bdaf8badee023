// A draft's next state.
import { describeError } from '../../base/errors';
import { newId } from '../../base/ids';
import type { Draft, DraftUpdate } from '../../salvage/types';
import { knowledgeOf } from '../../session/sightings';
import { currentContents } from '../../workspace/files/current';
import type { Target } from '../../workspace/files/locate';
import type { Scope } from '../turn';
import type { Joined } from './joinPiece';

export async function draftUpdate(scope: Scope, target: Target, joined: Joined, reason: string): Promise<DraftUpdate> {
  const { draft, keep, append, edit, patch, seams, closed, turn } = joined;
  const update = {
    id: draft?.id ?? newId(),
    path: target.path,
    file: target.file,
    keep,
    append,
    edit,
    patch,
    seams,
    closed,
    keptAs: draft?.keptAs,
    turn,
  };
  try {
    return { ...update, reason, targetHash: await versionBuiltOn(scope, target, joined) };
  } catch (error) {
    // The text is worth keeping even where it cannot go.
    const trouble = `${target.path} cannot be written: ${describeError(error)}.`;
    return {
      ...update,
      targetHash: null,
      reason: reason.includes(describeError(error)) ? reason : `${reason} ${trouble}`,
    };
  }
}

/** A rewrite rests on the version that the model had read, whatever has been saved since. An edit fits any. */
async function versionBuiltOn({ host, store }: Scope, { file }: Target, { draft, keep, edit }: Joined) {
  const current = (await currentContents(host, file))?.hash ?? null;
  if (edit) return current;
  return draft && keep > 0 ? draft.targetHash : (knowledgeOf(store.session, file)?.hash ?? current);
}

/** The same draft, waiting for another reason. */
export function withReason({ text, revision, ...draft }: Draft, reason: string): DraftUpdate {
  return { ...draft, reason, keep: text.length, append: '' };
}
