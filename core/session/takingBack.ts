// For the reducer: what Undo, Redo and a rewind do to a session.
import type { Dropped, Note, Session, Trim } from './types';

const REWINDS_KEPT = 10;

/** A summary that covers forgotten messages goes too. */
export function trimUpTo({ outputs, args, signed, flat, images, summary }: Trim, length: number): Trim {
  const within = (count: number): number => Math.min(count, length);
  const kept = summary && summary.upTo <= length ? summary : undefined;
  return {
    outputs: within(outputs),
    args: within(args),
    signed: within(signed),
    flat: within(flat),
    images: images && within(images),
    summary: kept,
  };
}

export function keepDropped(session: Session, note: Note, dropped: Dropped): void {
  const all = [...(session.dropped ?? []), dropped];
  for (const { noteId } of all.slice(0, -REWINDS_KEPT)) {
    // Its files could still be brought back, but no longer in step with the chat.
    const told = [...session.history, ...all.flatMap((each) => each.entries)].find(({ id }) => id === noteId);
    if (told?.kind === 'note') told.redo = undefined;
  }
  session.history.push(note);
  session.dropped = all.slice(-REWINDS_KEPT);
}

export function markRedone(session: Session, changeIds: string[]): void {
  const redone = new Set(changeIds);
  for (const change of session.changes.filter(({ id }) => redone.has(id))) {
    change.undone = undefined;
    const { endedDraft } = change;
    session.drafts = session.drafts.filter(({ id, text }) => id !== endedDraft?.id || text !== endedDraft.text);
  }
}

/** What a rewind dropped takes the place of its note. Anything said since then stays, after it. */
export function putBack(
  session: Session,
  index: number,
  { noteId, entries, drafts, broughtBack, trim }: Dropped,
): void {
  const nothingSince = index === session.history.length - 1;
  if (index >= 0) session.history.splice(index, 1, ...entries);
  session.dropped = session.dropped?.filter((each) => each.noteId !== noteId);
  // Signed reasoning is bound to what came before it.
  session.trim = nothingSince ? trim : { ...trimUpTo(session.trim, index), signed: session.history.length };
  const waiting = session.drafts.filter(({ id }) => !nothingSince || !broughtBack.includes(id));
  session.drafts = [...waiting, ...drafts.filter(({ id }) => !waiting.some((draft) => draft.id === id))];
}
