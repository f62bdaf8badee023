import { bringBack } from '../agent/drafts/choices';
import type { Scope } from '../agent/turn';
import { draftsBegunFrom, draftsIn } from '../session/selectors';
import { actions } from '../session/slice';
import type { Trim, UserMessage } from '../session/types';
import { undoChanges } from './undo';

/** Goes back to just before a user's message, and gives that message. With `files`, later writes are undone. */
export async function rewind(scope: Scope, messageId: string, files: boolean): Promise<UserMessage | undefined> {
  const { history, changes, trim } = scope.store.session;
  const index = history.findIndex(({ id }) => id === messageId);
  const message = history[index];
  if (message?.kind !== 'user') return undefined;

  const forgotten = history.slice(index);
  const older = draftsIn(history.slice(0, index));
  const draftIds = draftsBegunFrom(history, index);
  scope.store.dispatch(actions.rewound({ messageId, draftIds, trim: trimUpTo(trim, index) }));

  const discardedSince = new Set(forgotten.map((entry) => entry.kind === 'note' && entry.discardedId));
  for (const draft of scope.store.session.discarded ?? []) {
    if (discardedSince.has(draft.id) && older.has(draft.id)) bringBack(scope, draft);
  }

  const turns = new Set(forgotten.map(({ id }) => id));
  const changeIds = changes.filter(({ turn }) => turns.has(turn)).map(({ id }) => id);
  if (!files) return message;
  await undoChanges(scope, changeIds, { tellModel: false });
  for (const { id, undone, endedDraft } of scope.store.session.changes) {
    // A draft that was waiting before the message waits again, now that the file made of it is gone.
    if (undone && changeIds.includes(id) && endedDraft && older.has(endedDraft.id)) bringBack(scope, endedDraft);
  }
  return message;
}

/** A summary that covers forgotten messages goes too. */
function trimUpTo({ outputs, args, signed, flat, summary }: Trim, length: number): Trim {
  const within = (count: number): number => Math.min(count, length);
  const kept = summary && summary.upTo <= length ? summary : undefined;
  return { outputs: within(outputs), args: within(args), signed: within(signed), flat: within(flat), summary: kept };
}
