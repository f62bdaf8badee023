import type { Draft } from '../../salvage/types';
import type { Session } from '../../session/types';
import { applyEdits } from '../../workspace/edits/applyEdits';
import { currentContents } from '../../workspace/files/current';
import type { Target } from '../../workspace/files/locate';
import type { ConversationHost } from '../../workspace/host';
import type { Scope } from '../turn';
import { type Arrival, type Joined, joinPiece, type WrongPiece } from './joinPiece';

const ECHO_LENGTH = 40;

export const NO_DRAFT = 'There is no draft of this file to continue. Use write_file or edit_file.';

export function draftsOf(session: Session, file: string): Draft[] {
  return session.drafts.filter((draft) => draft.file === file);
}

/** Undefined if the piece goes on from a draft, and there is none. */
export async function placePiece(
  { host, store }: Scope,
  { file }: Target,
  piece: Omit<Arrival, 'turn' | 'ended' | 'around'>,
): Promise<Joined | WrongPiece | undefined> {
  const { session } = store;
  const draft = draftsOf(session, file).at(-1);
  if (draft && isEcho(session, draft, piece.text)) return { kind: 'wrong', draft, slip: 'echo' };
  const around: Arrival['around'] = async (edit) => {
    const [before, after, ...more] = (await aroundEdit(host, file, edit)) ?? [];
    return before === undefined || after === undefined || more.length > 0 ? null : { before, after };
  };
  return joinPiece(draftsOf(session, file), {
    ...piece,
    turn: session.turn,
    ended: endedDraftsOf(session, file),
    around,
  });
}

/** A small model may send what it was told of the draft as its rest. In prose, no syntax error would show that. */
function isEcho({ history }: Session, draft: Draft, text: string): boolean {
  const start = text.trimStart().slice(0, ECHO_LENGTH);
  const told = history.flatMap((entry) => (entry.kind === 'reply' ? entry.calls : []));
  return (
    start.length === ECHO_LENGTH &&
    told.some(({ draftId, result }) => draftId === draft.id && result?.text.startsWith(start))
  );
}

function endedDraftsOf({ changes, discarded = [] }: Session, file: string): Draft[] {
  const written = changes.findLast(({ endedDraft }) => endedDraft?.file === file)?.endedDraft;
  return [written ?? [], discarded.filter((draft) => draft.file === file)].flat();
}

/** The parts of the file between which an edit's new text goes, with the edits before it applied. */
export async function aroundEdit(
  host: ConversationHost,
  file: string,
  edit: NonNullable<Draft['edit']>,
): Promise<string[] | null> {
  // No text file holds this character.
  const gap = '\0';
  try {
    const original = (await currentContents(host, file))?.text ?? '';
    const last = { old_text: edit.oldText, new_text: gap, replace_all: edit.replaceAll };
    return (await applyEdits(original, [...edit.whole, last])).text.split(gap);
  } catch {
    // The write reports why the edit does not apply. Until then the place of its text is simply not known.
    return null;
  }
}
