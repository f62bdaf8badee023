// A draft's next state.
import { describeError } from '../../base/errors';
import { newId } from '../../base/ids';
import type { Draft, DraftUpdate } from '../../salvage/types';
import { currentContents } from '../../workspace/files/current';
import type { Target } from '../../workspace/files/locate';
import type { Host } from '../../workspace/host';
import type { Joined } from './joinPiece';

export async function draftUpdate(host: Host, target: Target, joined: Joined, reason: string): Promise<DraftUpdate> {
  const { draft, keep, append, edit, seams, closed, turn } = joined;
  const update = {
    id: draft?.id ?? newId(),
    path: target.path,
    file: target.file,
    keep,
    append,
    edit,
    seams,
    closed,
    keptAs: draft?.keptAs,
    turn,
  };
  try {
    return { ...update, reason, targetHash: (await currentContents(host, target.file))?.hash ?? null };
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

/** The same draft, waiting for another reason. */
export function withReason({ text, revision, ...draft }: Draft, reason: string): DraftUpdate {
  return { ...draft, reason, keep: text.length, append: '' };
}
