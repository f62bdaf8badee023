// Undo, and Redo, which is the undoing of an Undo. Each does all that it is asked to, or nothing.

import { bringBack } from '../agent/drafts/choices';
import { markAsKept } from '../agent/drafts/kept';
import { note, type Scope, type TurnOutcome } from '../agent/turn';
import { restore } from '../agent/undo/restore';
import { planReversal } from '../agent/undo/reversal';
import { clearKeptMark } from '../agent/writes/commit';
import { describeError } from '../base/errors';
import { newId } from '../base/ids';
import { firstFew } from '../base/text';
import { changesBefore, draftsBegunFrom, draftsIn, isStillKept, standingSince } from '../session/selectors';
import { actions } from '../session/slice';
import { trimUpTo } from '../session/takingBack';
import type { Change, Entry, Note, Session, Transition, UserMessage } from '../session/types';

const CONFLICTS_NAMED = 20;

export async function undoChanges(scope: Scope, changeIds?: string[]): Promise<TurnOutcome | undefined> {
  const { session } = scope.store;
  const standing = (changeIds ? changesCalled(session, changeIds) : session.changes).filter(({ undone }) => !undone);
  const changes = changeIds ? standing : standing.filter(({ turn }) => turn === standing.at(-1)?.turn);
  if (changes.length === 0) return undefined;
  const files = await undoFiles(scope, changes);
  if (!files) return 'failed';
  note(scope, {
    tone: 'info',
    forUser: describeUndo(scope.store.session, changes),
    forModel: `The user undid your changes to ${pathsOf(changes)}.`,
    changeIds: changes.map(({ id }) => id),
    redo: files,
  });
  return 'finished';
}

/** Gives what it did to the files, for Redo. If it cannot be done, it tells the user why and gives undefined. */
async function undoFiles(scope: Scope, changes: Change[]): Promise<Transition[] | undefined> {
  const files = await reverse(scope, changes, 'Nothing was undone.');
  if (!files) return undefined;
  scope.store.dispatch(actions.changesUndone({ ids: changes.map(({ id }) => id) }));
  for (const { callId, endedDraft } of changes) {
    // Its side files went with the write, so the draft is now the only place for that text.
    if (callId && endedDraft?.keptAs) bringBack(scope, endedDraft);
  }
  for (const file of new Set(changes.map((change) => change.file))) await clearKeptMark(scope, file);
  return files;
}

/** Takes back the Undo or the rewind that a note tells of. */
export async function redo(scope: Scope, wanted?: string): Promise<TurnOutcome | undefined> {
  const { store } = scope;
  const told = store.session.history.findLast((entry) =>
    wanted ? entry.id === wanted : entry.kind === 'note' && entry.redo,
  );
  if (told?.kind !== 'note' || !told.redo) return undefined;
  const noteId = told.id;
  if (!(await reverse(scope, told.redo, 'Nothing was redone.'))) return 'failed';
  const { changeIds = [] } = told;
  const dropped = store.session.dropped?.find((each) => each.noteId === noteId);
  store.dispatch(actions.redone({ noteId, changeIds, dropped }));
  const changes = changesCalled(store.session, changeIds);
  await markKeptAgain(scope, changes);
  if (!dropped) note(scope, redoNote(changes));
  return 'finished';
}

function redoNote(changes: Change[]): Omit<Note, 'kind' | 'id'> {
  return {
    tone: 'info',
    forUser: `Redid changes to ${pathsOf(changes)}.`,
    forModel: `The user brought back your changes to ${pathsOf(changes)}.`,
    changeIds: changes.map(({ id }) => id),
  };
}

async function reverse(scope: Scope, done: Transition[], refusal: string): Promise<Transition[] | undefined> {
  const refuse = (why: string): undefined => void note(scope, { tone: 'warning', forUser: `${refusal} ${why}` });
  const reversal = await planReversal(scope.host, done);
  const { conflicts, transitions } = reversal;
  if (conflicts.length > 0) return refuse(`In the way:\n${firstFew(conflicts, CONFLICTS_NAMED).join('\n')}`);
  return restore(scope, reversal).then(
    () => transitions,
    (error: unknown) => refuse(describeError(error)),
  );
}

async function markKeptAgain(scope: Scope, changes: Change[]): Promise<void> {
  const { session } = scope.store;
  const keptFiles = new Set(session.history.map((entry) => entry.kind === 'note' && entry.keptFile));
  for (const change of changes.filter(({ file }) => keptFiles.has(file) && isStillKept(session, file))) {
    await markAsKept(scope, change, change.endedDraft);
  }
}

function changesCalled({ changes }: Session, ids: string[]): Change[] {
  const wanted = new Set(ids);
  return changes.filter(({ id }) => wanted.has(id));
}

function describeUndo(session: Session, changes: Change[]): string {
  const undid = `Undid changes to ${pathsOf(changes)}.`;
  const notKept = notKeptIn(session, new Set(changes.map(({ turn }) => turn)));
  if (notKept.length === 0 && !changes.some(({ watched }) => watched)) return undid;
  const named = notKept.length > 0 ? `, among them ${firstFew(notKept).join(', ')}` : '';
  return `${undid} Files that are ignored, very large or were saved during a command are left as they are${named}.`;
}

function notKeptIn({ history }: Session, turns: Set<string>): string[] {
  let turn = '';
  const paths = history.flatMap((entry) => {
    if (entry.kind === 'user') turn = entry.id;
    return entry.kind === 'reply' && turns.has(turn) ? entry.calls.flatMap(({ notKept }) => notKept ?? []) : [];
  });
  return [...new Set(paths)];
}

function pathsOf(changes: Change[]): string {
  return firstFew([...new Set(changes.map(({ path }) => path))]).join(', ');
}

// Going back to just before a user's message.

/** With `files`, the changes since then are undone first. If they cannot be, the chat stays too. */
export async function rewind(scope: Scope, messageId: string, files: boolean): Promise<TurnOutcome | undefined> {
  const { store } = scope;
  const { session } = store;
  const index = session.history.findIndex(({ id }) => id === messageId);
  if (session.history[index]?.kind !== 'user') return undefined;
  const changes = files ? standingSince(session, index) : [];
  const redo = changes.length > 0 ? await undoFiles(scope, changes) : [];
  if (!redo) return 'failed';

  const undid = changes.length > 0 ? ` ${describeUndo(session, changes)}` : '';
  setAside(scope, index, changes, { forUser: `Went back to an earlier point.${undid}`, redo });
  return 'finished';
}

/** Makes room for a message that is sent in place of another, and gives that one. The files stay as they are. */
export function replaceMessage(scope: Scope, messageId: string): UserMessage | undefined {
  const { session } = scope.store;
  const index = session.history.findIndex(({ id }) => id === messageId);
  const message = session.history[index];
  if (message?.kind !== 'user') return undefined;
  setAside(scope, index, [], { forUser: 'Went back to send this message again.', redo: [] });
  return { ...message, changesBefore: changesBefore(session, index) };
}

/** Puts a note in the place of the chat from `index` on, by which all of that can be had back. */
function setAside(scope: Scope, index: number, undone: Change[], told: Pick<Note, 'forUser' | 'redo'>): void {
  const { store } = scope;
  const { session } = store;
  const entries = forgetFrom(scope, index, undone);
  const note: Note = {
    kind: 'note',
    id: newId(),
    tone: 'info',
    ...told,
    rewound: true,
    changeIds: undone.map(({ id }) => id),
  };
  const isWaiting = (id: string, { drafts } = store.session): boolean => drafts.some((draft) => draft.id === id);
  const dropped = {
    noteId: note.id,
    entries,
    trim: session.trim,
    drafts: session.drafts.filter(({ id }) => !isWaiting(id)),
    broughtBack: store.session.drafts.filter(({ id }) => !isWaiting(id, session)).map(({ id }) => id),
  };
  store.dispatch(actions.droppedKept({ note, dropped }));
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
