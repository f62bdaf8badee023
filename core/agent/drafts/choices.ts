// Discard, Keep and Save as: the ways to settle generated text without the model.

import { lstat } from 'node:fs/promises';
import { format, parse } from 'node:path';
import { attempting, describeError, ifMissing } from '../../base/errors';
import type { TextRef } from '../../protocol/intents';
import { yesOrNo } from '../../session/requests';
import { allCalls, allEntries, arrivedWhole, findDraft } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Draft, Session } from '../../session/types';
import { pieceOf } from '../../tools/toolbox';
import { currentContents } from '../../workspace/files/current';
import { locateAllowed, type Target } from '../../workspace/files/locate';
import { propose } from '../../workspace/files/proposal';
import { rule } from '../policy';
import type { Scope } from '../turn';
import { note, type TurnOutcome } from '../turn';
import { commit } from '../writes/commit';
import { aroundEdit } from './joinPiece';
import { announceKept, type Generated } from './kept';
import { targetOf, withReason } from './salvage';

export function discardDraft(scope: Scope, draft: Draft): TurnOutcome {
  scope.store.dispatch(actions.draftDiscarded({ id: draft.id }));
  note(scope, {
    tone: 'info',
    forUser: `Discarded the draft of ${draft.path}.`,
    forModel: `The user discarded the draft of ${draft.path}. Nothing of it was written, and it cannot be continued.`,
    discardedId: draft.id,
  });
  return 'cut';
}

export function undoDiscard(scope: Scope, draftId: string): void {
  const draft = scope.store.session.discarded?.find(({ id }) => id === draftId);
  if (!draft) return;
  bringBack(scope, draft);
  note(scope, {
    tone: 'info',
    forUser: `Brought back the draft of ${draft.path}.`,
    forModel: `The user took that back: the draft of ${draft.path} is held again, as it was.`,
  });
}

/** Makes a draft that had ended wait again. */
export function bringBack({ store }: Scope, { text, revision, ...draft }: Draft): void {
  store.dispatch(actions.draftUpdated({ ...draft, keep: 0, append: text }));
}

export function showDraft({ store }: Scope, draftId: string): void {
  const draft = findDraft(store.session, draftId);
  if (draft) store.dispatch(actions.draftUpdated(withReason(draft, draft.reason)));
}

/** Writes the draft as it is, never over a file. If that fails the draft stays, with the reason. */
export async function keepDraft(scope: Scope, draft: Draft): Promise<TurnOutcome> {
  try {
    await attempting(`keep ${draft.path}`, async () => {
      const { file } = await locateAllowed(scope.host, draft.file);
      const target = await locateAllowed(scope.host, await freeName(file, draft.edit !== undefined));
      await approveKeeping(scope, target);
      await commit(scope, await propose(scope.host, target, undefined, draft.text), { draftId: draft.id });
      await announceKept(scope, target, draft, draft);
    });
    return 'cut';
  } catch (error) {
    scope.store.dispatch(actions.draftUpdated(withReason(draft, describeError(error))));
    return 'failed';
  }
}

/** Choosing Keep approves an ordinary write. One that needs its own approval is still asked about. */
async function approveKeeping({ host }: Scope, { path, caution }: Target): Promise<void> {
  if (!caution) return;
  const { verdict } = rule([{ kind: 'write', path, cautions: [caution] }], await host.settings());
  if (verdict !== 'ask') return;
  const { choice } = await host.ask({
    kind: 'file',
    title: `${caution} Write the draft there?`,
    choices: yesOrNo('Write it', 'Not there'),
  });
  if (choice !== 'accept') throw new Error(`${caution} That needs approval`);
}

/** Writes generated text to a file that the user chose. */
export async function saveText(scope: Scope, source: TextRef, file: string): Promise<void> {
  const { host, store } = scope;
  const found = findText(store.session, source);
  if (!found) return;
  const draft = store.session.drafts.find(({ id }) => 'draftId' in source && id === source.draftId);
  await attempting(`write ${file}`, async () => {
    const target = await locateAllowed(host, file);
    if (await currentContents(host, target.file))
      throw new Error('it exists, and saved text never replaces a file. Choose a new name');
    if (found.edit) return saveEditedCopy(scope, found, target);
    await commit(scope, await propose(host, target, undefined, found.text), { draftId: draft?.id });
    await announceKept(scope, target, found);
  });
}

/** The new text of an edit means little alone, so the copy is its file with all that arrived. That ends no draft. */
async function saveEditedCopy(scope: Scope, found: Generated, target: Target): Promise<void> {
  const { host } = scope;
  const { path, edit, text } = found;
  const around = path && edit && (await aroundEdit(host, (await targetOf(scope, path)).file, edit));
  await commit(scope, await propose(host, target, undefined, around ? around.join(text) : text), {});
  const what = around ? `a copy of ${path} with the edits that arrived` : 'the new text of the last edit';
  note(scope, { tone: 'info', forUser: `Saved ${what} as ${target.path}. The edit itself has not been made.` });
}

/** Where "Save as" suggests to put a text: its own path if that is free, or else beside it. */
export async function suggestedPlace(scope: Scope, source: TextRef): Promise<string | null> {
  const found = findText(scope.store.session, source);
  return found ? freeName((await targetOf(scope, found.path ?? 'recovered.txt')).file, found.edit !== undefined) : null;
}

export function findText(session: Session, source: TextRef): Generated | undefined {
  if ('draftId' in source) return findDraft(session, source.draftId);
  const call = allCalls(session).find(({ id }) => id === source.callId);
  if (!call) return undefined;
  const piece = pieceOf(call);
  if (source.version === 'edited') return { path: piece?.path, text: call.edited ?? '', whole: true };
  if (source.version === 'replaced') return { path: piece?.path, text: call.replacedDraft ?? '' };
  const reply = allEntries(session).find((entry) => entry.kind === 'reply' && entry.calls.includes(call));
  const isWhole = reply?.kind === 'reply' && arrivedWhole(reply, call);
  const isAllOfAFile = piece?.startsAfresh && !piece.edit && !piece.more;
  return { path: piece?.path, text: piece?.text ?? call.args, edit: piece?.edit, whole: isWhole && isAllOfAFile };
}

async function freeName(target: string, onlyBeside: boolean): Promise<string> {
  const { dir, name, ext } = parse(target);
  for (let attempt = onlyBeside ? 1 : 0; ; attempt++) {
    const file =
      attempt === 0 ? target : format({ dir, name: `${name}.partial${attempt > 1 ? `-${attempt}` : ''}`, ext });
    if (!(await lstat(file).catch(ifMissing))) return file;
  }
}
