import type { Draft } from '../../salvage/types';
import type { Session } from '../../session/types';
import { applyEdits } from '../../workspace/edits/applyEdits';
import { currentContents } from '../../workspace/files/current';
import type { Target } from '../../workspace/files/locate';
import type { Host } from '../../workspace/host';
import type { Scope } from '../turn';
import { type Arrival, type Joined, joinPiece, type WrongPiece } from './joinPiece';

export const NO_DRAFT = 'There is no draft of this file to continue. Use write_file or edit_file.';

export function draftsOf(session: Session, file: string): Draft[] {
  return session.drafts.filter((draft) => draft.file === file);
}

/** Undefined if the piece goes on from a draft, and there is none. */
export function placePiece(
  { host, store }: Scope,
  { file }: Target,
  piece: Omit<Arrival, 'turn' | 'ended' | 'around'>,
): Promise<Joined | WrongPiece | undefined> {
  const { session } = store;
  const around: Arrival['around'] = (edit) => aroundEdit(host, file, edit);
  return joinPiece(draftsOf(session, file), {
    ...piece,
    turn: session.turn,
    ended: endedDraftsOf(session, file),
    around,
  });
}

function endedDraftsOf({ changes, discarded = [] }: Session, file: string): Draft[] {
  const written = changes.findLast(({ endedDraft }) => endedDraft?.file === file)?.endedDraft;
  return [written ?? [], discarded.filter((draft) => draft.file === file)].flat();
}

async function aroundEdit(host: Host, file: string, edit: NonNullable<Draft['edit']>): ReturnType<Arrival['around']> {
  // No text file holds this character.
  const gap = '\0';
  try {
    const original = (await currentContents(host, file))?.text ?? '';
    const { text } = await applyEdits(original, [...edit.whole, { old_text: edit.oldText, new_text: gap }]);
    const [before = '', after = ''] = text.split(gap);
    return { before, after };
  } catch {
    // The write reports why the edit does not apply. Until then its syntax is simply not known.
    return null;
  }
}
