import { describeError } from '../errors';
import { currentContents } from '../files/changes';
import type { Target } from '../files/paths';
import type { Host } from '../host';
import type { Joined } from '../salvage/drafts';
import type { Draft, DraftUpdate, Session } from '../session/types';
import { newId } from '../store/ids';

export function draftsOf(session: Session, file: string): Draft[] {
  return session.drafts.filter((draft) => draft.file === file);
}

export async function draftUpdate(host: Host, target: Target, joined: Joined, reason: string): Promise<DraftUpdate> {
  const { draft, keep, append, edit, seams } = joined;
  const place = { id: draft?.id ?? newId(), path: target.path, file: target.file };
  try {
    const targetHash = (await currentContents(host, target.file))?.hash ?? null;
    return { ...place, targetHash, keep, append, edit, seams, reason };
  } catch (error) {
    // The text is worth keeping even where it cannot go.
    const trouble = `${target.path} cannot be written: ${describeError(error)}.`;
    return {
      ...place,
      targetHash: null,
      keep,
      append,
      edit,
      seams,
      reason: reason.includes(describeError(error)) ? reason : `${reason} ${trouble}`,
    };
  }
}
