// The receipt of a turn. The user learns what happened from the journal, and not from the model.

import type { Scope } from '../agent/turn';
import type { Watcher } from '../agent/undo/watch';
import { MAX_FILES_SHOWN } from '../protocol/agent';
import { isFileChange, isInGit } from '../session/changes';
import { tasksIn } from '../session/selectors';
import { actions } from '../session/slice';
import type { Change, Receipt, Reply, Session, ToolCall } from '../session/types';
import { readContents } from '../workspace/files/contents';
import { encodingOf } from '../workspace/files/encoding';
import { countsOf, hunksBetween, textOf, textWithout } from './netChange';

const CHANGE_VERBS = new Set(
  'updated created changed fixed added removed deleted renamed replaced modified edited written wrote implemented'.split(
    ' ',
  ),
);
const SAYS_IT_IS_DONE = /\b(?:i|i've|i have|has been|have been|was|were|successfully)(?: now| also)?$/;

/** `began` is the session as it was when the work began, which may be in the middle of a turn that was cut. */
export async function sumUp(scope: Scope & { watcher: Watcher }, began: Session, isPlanning: boolean): Promise<void> {
  const { history, changes, spent, drafts } = scope.store.session;
  const entries = history.slice(
    Math.max(
      0,
      history.findLastIndex(({ id }) => id === began.turn),
    ),
  );
  const replies = entries.filter((entry): entry is Reply => entry.kind === 'reply');
  const last = replies.at(-1);
  if (!last || began.history.includes(last)) return;
  const [calls, turns] = [replies.flatMap((reply) => reply.calls), new Set(entries.map(({ id }) => id))];
  const isPlan =
    (isPlanning && last.ending?.kind === 'normal' && last.calls.length === 0 && last.text.trim() !== '') || undefined;
  const acted =
    calls.some((call) => ['write', 'command', 'remote'].includes(kindOf(call))) ||
    (!isPlanning && claimsAChange(last.text));
  if (!acted && calls.length === 0)
    return isPlan && scope.store.dispatch(actions.turnSummedUp({ id: last.id, isPlan }));

  const own = changes.filter(({ turn, undone }) => turns.has(turn) && !undone);
  const [files, earlier] = [await netChanges(scope, own), replies.findLast(({ receipt }) => receipt)];
  const ran = (call: ToolCall): boolean => call.status === 'done' && kindOf(call) === 'command';
  const isUnseen = ({ notKept, file }: Change): boolean => notKept === true && scope.host.roots.includes(file);
  const edits = new Set(own.flatMap(({ watched, callId }) => (watched ? [] : callId)));
  const lastEdit = calls.findLastIndex(({ id }) => edits.has(id));
  const receipt: Receipt = {
    ...files,
    commands: calls.filter(ran).map(({ description, result }) => ({
      command: description?.command ?? '',
      exitCode: result?.command?.exitCode ?? null,
      ending: result?.summary ?? '',
    })),
    // While a draft waits, its dialog says that nothing has been written.
    acted: acted && (drafts.length === 0 || own.length > 0 || calls.some(ran)),
    changedGit: own.some(isInGit),
    incomplete: scope.watcher.isBehind || own.some(isUnseen) || undefined,
    ranAfterLastEdit: lastEdit < 0 || files.fileCount === 0 ? undefined : calls.slice(lastEdit).some(ran),
    openTasks: tasksIn(history)?.filter(({ status }) => status !== 'done').length ?? 0,
    notUndoable: [
      ...new Set([
        ...own.flatMap(({ notKept, path }) => (notKept ? path : [])).slice(0, MAX_FILES_SHOWN),
        ...calls.flatMap((call) =>
          kindOf(call) === 'remote' && call.status === 'done' ? `what ${call.description?.title} did elsewhere` : [],
        ),
      ]),
    ],
    cost: (earlier?.receipt?.cost ?? 0) + spent.cost - began.spent.cost,
  };
  scope.store.dispatch(actions.turnSummedUp({ id: last.id, receipt, isPlan, replaces: earlier?.id }));
}

function claimsAChange(text: string): boolean {
  const words = text.toLowerCase().split(' ');
  return words.some(
    (word, at) =>
      CHANGE_VERBS.has(word.split(/\W/, 1).join('')) &&
      SAYS_IT_IS_DONE.test(words.slice(Math.max(0, at - 3), at).join(' ')),
  );
}

function kindOf({ description }: ToolCall): string {
  return description?.kind ?? '';
}

async function netChanges(scope: Scope, changes: Change[]): Promise<Pick<Receipt, 'files' | 'fileCount'>> {
  const byFile = new Map<string, [Change, ...Change[]]>();
  for (const change of changes.filter(isFileChange))
    byFile.get(change.file)?.push(change) ?? byFile.set(change.file, [change]);
  const changed = [...byFile.values()].filter((steps) => {
    const [{ before, beforeMode }, last] = [steps[0], steps.at(-1)];
    return before !== last?.after || (steps.length === 1 && beforeMode !== last.afterMode);
  });
  const files: Receipt['files'] = [];
  for (const steps of changed.slice(0, MAX_FILES_SHOWN)) {
    const [{ path, added, removed }] = steps;
    files.push({ path, ...(steps.length === 1 ? { added, removed } : await netCounts(scope, steps)) });
  }
  return { files, fileCount: changed.length };
}

async function netCounts({ host }: Scope, steps: [Change, ...Change[]]): Promise<{ added: number; removed: number }> {
  const [{ file }, hash] = [steps[0], steps.at(-1)?.after ?? null];
  // The text of a new file is not stored. One that is no text has no lines to count.
  const onDisk = async (): Promise<string | undefined> =>
    (await readContents(file, await encodingOf(host, file)).catch(() => undefined))?.text;
  const text = (await textOf(host, file, hash)) ?? (await onDisk());
  const before = text === undefined ? undefined : await textWithout(host, file, steps, { hash, text });
  return countsOf(before === undefined || text === undefined ? [] : await hunksBetween(before, text));
}
