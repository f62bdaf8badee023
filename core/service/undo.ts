// Undo, and Redo, which is the undoing of an Undo. Each does all that it is asked to, or nothing.

import { bringBack } from '../agent/drafts/choices';
import { markAsKept } from '../agent/drafts/kept';
import { note, type Scope, type TurnOutcome } from '../agent/turn';
import { carryOut } from '../agent/undo/restore';
import type { Conflict, Reversal, Step } from '../agent/undo/reversal';
import { clearKeptMark } from '../agent/writes/commit';
import { describeError } from '../base/errors';
import { newId } from '../base/ids';
import { firstFew, plural } from '../base/text';
import { isInGit, latestTurnsChanges, namesOf } from '../session/changes';
import { type Question, yesOrNo } from '../session/requests';
import { changesBefore, draftsBegunFrom, draftsIn, isStillKept, standingSince } from '../session/selectors';
import { actions } from '../session/slice';
import { trimUpTo } from '../session/takingBack';
import type { Change, Entry, Note, Session, Transition, UserMessage } from '../session/types';

const CONFLICTS_NAMED = 20;

/** What an Undo did: the changes that it took back, and what Redo needs. */
interface Undone {
  changes: Change[];
  redo: Transition[];
  /** What it left, in sentences. */
  remarks: string[];
}

export async function undoChanges(scope: Scope, changeIds?: string[]): Promise<TurnOutcome | undefined> {
  const { session } = scope.store;
  const wanted = changeIds
    ? changesCalled(session, changeIds).filter(({ undone }) => !undone)
    : latestTurnsChanges(session);
  if (wanted.length === 0) return undefined;
  const undone = await undoFiles(scope, wanted, (undone) => note(scope, undoNote(undone)));
  if (!undone) return 'failed';
  return pathsOf(undone.changes) || !undone.changes.some(({ notKept }) => notKept) ? 'finished' : 'failed';
}

function undoNote(undone: Undone): Omit<Note, 'kind' | 'id'> {
  const { changes, redo, remarks } = undone;
  const paths = pathsOf(changes);
  return {
    tone: remarks.length > 0 ? 'warning' : 'info',
    forUser: describeUndo(undone),
    forModel: paths ? `The user undid your changes to ${paths}.` : undefined,
    changeIds: changes.map(({ id }) => id),
    redo,
  };
}

/** `tell` stores what a Redo needs. If the Undo cannot be done, this tells the user why and gives undefined. */
async function undoFiles(scope: Scope, wanted: Change[], tell: (undone: Undone) => void): Promise<Undone | undefined> {
  const { store } = scope;
  const reversal = await reverse(scope, wanted, 'Nothing was undone.');
  if (!reversal) return undefined;
  const { staying, transitions: redo } = reversal;
  const changes = wanted.filter((change) => !staying.has(change));
  const skipped = wanted.filter((change) => staying.has(change));
  const undone = { changes, redo, remarks: remarksOn(changes, skipped) };
  store.inOneStep(() => {
    store.dispatch(actions.changesUndone({ ids: changes.map(({ id }) => id), skipped: skipped.map(({ id }) => id) }));
    for (const { callId, endedDraft } of changes) {
      // Its side files went with the write, so the draft is now the only place for that text.
      if (callId && endedDraft?.keptAs) bringBack(scope, endedDraft);
    }
    tell(undone);
  });
  for (const file of new Set(changes.flatMap(({ file, watched }) => (watched ? [] : file))))
    await clearKeptMark(scope, file);
  return undone;
}

function remarksOn(changes: Change[], skipped: Change[]): string[] {
  const notKept = firstFew([...new Set(changes.flatMap((change) => (change.notKept ? change.path : [])))]).join(', ');
  const remarks = [
    skipped.length > 0 && `Changes that were committed or in the way stay in ${pathsOf(skipped)}.`,
    notKept && `Undo does not cover what a command did to ${notKept}, which is left as it is.`,
  ];
  return remarks.filter((remark): remark is string => Boolean(remark));
}

/** Takes back the Undo or the rewind that a note tells of. */
export async function redo(scope: Scope, wanted?: string): Promise<TurnOutcome | undefined> {
  const { store } = scope;
  const told = store.session.history.findLast((entry) =>
    wanted ? entry.id === wanted : entry.kind === 'note' && entry.redo,
  );
  if (told?.kind !== 'note' || !told.redo) return undefined;
  const { id: noteId, redo: redone, changeIds = [] } = told;
  if (!(await reverse(scope, redone, 'Nothing was redone.'))) return 'failed';
  const dropped = store.session.dropped?.find((each) => each.noteId === noteId);
  store.inOneStep(() => {
    store.dispatch(actions.redone({ noteId, changeIds, dropped }));
    if (!dropped) note(scope, redoNote(changesCalled(store.session, changeIds), redone));
  });
  await markKeptAgain(scope, changesCalled(store.session, changeIds));
  return 'finished';
}

/** The Undo of a hunk names no changes. */
function redoNote(changes: Change[], redone: Transition[]): Omit<Note, 'kind' | 'id'> {
  const paths = pathsOf(changes) || redone.map(({ path }) => path).join(', ');
  return {
    tone: 'info',
    forUser: `Redid changes to ${paths}.`,
    forModel: `The user brought back your changes to ${paths}.`,
    changeIds: changes.map(({ id }) => id),
  };
}

async function reverse(scope: Scope, done: Step[], refusal: string): Promise<Reversal | undefined> {
  const refuse = (why: string): undefined => void note(scope, { tone: 'warning', forUser: `${refusal} ${why}` });
  const { planReversal } = await import('../agent/undo/reversal');
  let reversal = await planReversal(scope.host, done);
  const { conflicts } = reversal;
  if (conflicts.length > 0) {
    // One doubtful change can be in the way of others, as a link is of the files in the folder that it replaced.
    const mayForce =
      conflicts.every(({ unsure }) => unsure) ||
      (conflicts.some(({ unsure }) => unsure) && (await planReversal(scope.host, done, true)).conflicts.length === 0);
    const { choice } = await scope.host.ask(conflictQuestion(conflicts, mayForce));
    // The files may have changed while the user was deciding, and the answer holds only for those that were named.
    if (choice !== 'reject') reversal = await planReversal(scope.host, done, choice === 'force');
    const named = new Set(conflicts.map(({ file }) => file));
    const unsettled = reversal.conflicts.filter(({ file }) => choice !== 'accept' || !named.has(file));
    const lines = unsettled.map(({ path, why }) => `${path}: ${why}.`);
    if (lines.length > 0) return refuse(`In the way:\n${firstFew(lines, CONFLICTS_NAMED).join('\n')}`);
  }
  return carryOut(scope, reversal).then(
    (transitions) => ({ ...reversal, transitions }),
    (error: unknown) => refuse(describeError(error)),
  );
}

function conflictQuestion(conflicts: Conflict[], mayForce: boolean): Question {
  const [them, are] = conflicts.length === 1 ? ['it', 'is'] : ['them', 'are'];
  const choices = yesOrNo(`Skip ${them}`, 'Cancel');
  if (mayForce) choices.splice(1, 0, { id: 'force', label: `Take ${them} back too` });
  const files = conflicts
    .slice(0, CONFLICTS_NAMED)
    .map(({ path, file, why }) => ({ path, why, file: isInGit({ path: file }) ? undefined : file }));
  return {
    kind: 'conflict',
    title: `${plural(conflicts.length, 'change')} ${are} in the way. Nothing has been touched yet.`,
    files,
    choices,
  };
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

function describeUndo({ changes, remarks }: Undone): string {
  const paths = pathsOf(changes);
  return [paths ? `Undid changes to ${paths}.` : 'Nothing was undone.', ...remarks].join(' ');
}

function pathsOf(changes: Change[]): string {
  return firstFew(namesOf(changes)).join(', ');
}

// Going back to just before a user's message.

/** With `files`, the changes since then are undone first. If they cannot be, the chat stays too. */
export async function rewind(scope: Scope, messageId: string, files: boolean): Promise<TurnOutcome | undefined> {
  if (!scope.store.session.history.some(({ id, kind }) => id === messageId && kind === 'user')) return undefined;
  return (await goBack(scope, messageId, files, 'Went back to an earlier point.')) ? 'finished' : 'failed';
}

/** Makes room for a message that is sent in place of another, and gives that one. */
export async function replaceMessage(
  scope: Scope,
  messageId: string,
  files: boolean,
): Promise<UserMessage | undefined> {
  const { session } = scope.store;
  const index = session.history.findIndex(({ id }) => id === messageId);
  const message = session.history[index];
  if (message?.kind !== 'user' || !(await goBack(scope, messageId, files, 'Went back to send this message again.')))
    return undefined;
  return { ...message, changesBefore: changesBefore(session, index) };
}

async function goBack(scope: Scope, messageId: string, files: boolean, what: string): Promise<boolean> {
  const { session } = scope.store;
  const index = session.history.findIndex(({ id }) => id === messageId);
  const wanted = files ? standingSince(session, index) : [];
  if (wanted.length === 0) {
    scope.store.inOneStep(() => setAside(scope, index, [], { forUser: what, redo: [] }));
    return true;
  }
  const tell = (undone: Undone): void =>
    setAside(scope, index, undone.changes, { forUser: `${what} ${describeUndo(undone)}`, redo: undone.redo });
  return (await undoFiles(scope, wanted, tell)) !== undefined;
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
