// Undo, and Redo, which is the undoing of an Undo. Each does all that it is asked to, or nothing.
import { bringBack } from '../agent/drafts/choices';
import { markAsKept } from '../agent/drafts/kept';
import { note, type Scope, type TurnOutcome } from '../agent/turn';
import { restore } from '../agent/undo/restore';
import { planReversal } from '../agent/undo/reversal';
import { clearKeptMark } from '../agent/writes/commit';
import { describeError } from '../base/errors';
import { firstFew } from '../base/text';
import { isStillKept } from '../session/selectors';
import { actions } from '../session/slice';
import type { Change, Note, Session, Transition } from '../session/types';

const CONFLICTS_NAMED = 20;

export async function undoChanges(scope: Scope, changeIds: string[]): Promise<TurnOutcome | undefined> {
  const changes = changesCalled(scope.store.session, changeIds).filter(({ undone }) => !undone);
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
export async function undoFiles(scope: Scope, changes: Change[]): Promise<Transition[] | undefined> {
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
export async function redo(scope: Scope, noteId: string): Promise<TurnOutcome | undefined> {
  const { store } = scope;
  const told = store.session.history.find(({ id }) => id === noteId);
  if (told?.kind !== 'note' || !told.redo) return undefined;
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

export function describeUndo(session: Session, changes: Change[]): string {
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
