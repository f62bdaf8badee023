// Going back to just before a user's message.
import { bringBack } from '../agent/drafts/choices';
import type { Scope, TurnOutcome } from '../agent/turn';
import { newId } from '../base/ids';
import { changesBefore, draftsBegunFrom, draftsIn, standingSince } from '../session/selectors';
import { actions } from '../session/slice';
import { trimUpTo } from '../session/takingBack';
import type { Change, Entry, Note, UserMessage } from '../session/types';
import { describeUndo, undoFiles } from './undo';

/** With `files`, the changes since then are undone first. If they cannot be, the chat stays too. */
export async function rewind(scope: Scope, messageId: string, files: boolean): Promise<TurnOutcome | undefined> {
  const { store } = scope;
  const { session } = store;
  const index = session.history.findIndex(({ id }) => id === messageId);
  if (session.history[index]?.kind !== 'user') return undefined;
  const changes = files ? standingSince(session, index) : [];
  const redo = changes.length > 0 ? await undoFiles(scope, changes) : [];
  if (!redo) return 'failed';

  const entries = forgetFrom(scope, index, changes);
  const forUser = `Went back to an earlier point.${changes.length > 0 ? ` ${describeUndo(session, changes)}` : ''}`;
  const changeIds = changes.map(({ id }) => id);
  const note: Note = { kind: 'note', id: newId(), tone: 'info', forUser, rewound: true, redo, changeIds };
  const isWaiting = (id: string, { drafts } = store.session): boolean => drafts.some((draft) => draft.id === id);
  const dropped = {
    noteId: note.id,
    entries,
    trim: session.trim,
    drafts: session.drafts.filter(({ id }) => !isWaiting(id)),
    broughtBack: store.session.drafts.filter(({ id }) => !isWaiting(id, session)).map(({ id }) => id),
  };
  store.dispatch(actions.droppedKept({ note, dropped }));
  return 'finished';
}

/** Makes room for a message that is sent in place of another, and gives that one. The files stay as they are. */
export function replaceMessage(scope: Scope, messageId: string): UserMessage | undefined {
  const { session } = scope.store;
  const index = session.history.findIndex(({ id }) => id === messageId);
  const message = session.history[index];
  if (message?.kind !== 'user') return undefined;
  forgetFrom(scope, index, []);
  return { ...message, changesBefore: changesBefore(session, index) };
}

/** Cuts the chat, puts the drafts as they were at that point, and gives the entries that are gone. */
function forgetFrom(scope: Scope, index: number, undone: Change[]): Entry[] {
  const { store } = scope;
  const { history, changes, trim, discarded = [] } = store.session;
  const later = history.slice(index);
  const olderChanges = new Set(changes.slice(0, changesBefore(store.session, index)).map(({ id }) => id));
  // What remains of the chat tells of those changes, so it must go on telling that they were undone.
  const staying = later.filter(
    (entry): entry is Note => entry.kind === 'note' && (entry.changeIds ?? []).some((id) => olderChanges.has(id)),
  );
  const draftIds = draftsBegunFrom(history, index);
  store.dispatch(actions.rewound({ messageId: later[0]?.id ?? '', draftIds, trim: trimUpTo(trim, index) }));
  for (const note of staying) store.dispatch(actions.noted(note));

  // A draft that was waiting before the message waits again, if it was discarded or the file made of it is gone.
  const older = draftsIn(history.slice(0, index));
  const discardedSince = new Set(later.map((entry) => entry.kind === 'note' && entry.discardedId));
  const ended = [
    ...discarded.filter(({ id }) => discardedSince.has(id)),
    ...undone.flatMap((each) => each.endedDraft ?? []),
  ];
  for (const draft of ended.filter(({ id }) => older.has(id))) bringBack(scope, draft);
  return later.filter((entry) => entry.kind !== 'note' || !staying.includes(entry));
}
