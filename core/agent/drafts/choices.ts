// Discard, Keep and Save as: the ways to settle generated text without the model.

import { lstat } from 'node:fs/promises';
import { format, parse } from 'node:path';
import { attempting, describeError, ifMissing } from '../../base/errors';
import { newId } from '../../base/ids';
import { describeSize } from '../../base/text';
import { markKept } from '../../journal/keptFiles';
import type { TextRef } from '../../protocol/intents';
import type { Draft } from '../../salvage/types';
import { allEntries } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Session } from '../../session/types';
import { pieceOf } from '../../tools/toolbox';
import { locateAllowed, type Target } from '../../workspace/files/paths';
import { currentContents, propose } from '../../workspace/files/proposal';
import { rule } from '../policy';
import type { Scope } from '../turn';
import { note, type TurnOutcome } from '../turn';
import { commit } from '../writes/commit';
import { withReason } from './joinPiece';

export function discardDraft(scope: Scope, draft: Draft): TurnOutcome {
  scope.store.dispatch(actions.draftDiscarded({ id: draft.id }));
  note(scope, {
    tone: 'info',
    forUser: `Discarded the draft of ${draft.path}.`,
    forModel: `The user discarded the draft of ${draft.path}. Nothing of it was written, and it cannot be continued.`,
  });
  return 'cut';
}

/** Writes the draft as it is, never over a file. If that fails the draft stays, with the reason. */
export async function keepDraft(scope: Scope, draft: Draft): Promise<TurnOutcome> {
  try {
    await attempting(`keep ${draft.path}`, async () => {
      const target = await freePlace(scope, draft);
      await approveKeeping(scope, target);
      await commit(scope, await propose(scope.host, target, undefined, draft.text), { draftId: draft.id });
      await announceKept(scope, draft, target);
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
  if (verdict === 'ask' && !(await host.confirm(`${caution} Write the draft there?`))) {
    throw new Error(`${caution} That needs approval`);
  }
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
      throw new Error('it exists, and unfinished text never replaces a file. Choose a new name');
    await commit(scope, await propose(host, target, undefined, found.text), { draftId: draft?.id });
    await announceKept(scope, { path: found.path ?? 'a file', text: found.text }, target);
  });
}

/** Makes a draft of what a kept file holds now. */
export async function draftFromFile({ host, store }: Scope, file: string): Promise<Draft | undefined> {
  await attempting(`continue ${file}`, async () => {
    const { path } = await locateAllowed(host, file);
    const contents = await currentContents(host, file);
    if (!contents?.text) throw new Error('it is empty or gone');
    const id = store.session.drafts.find((draft) => draft.file === file)?.id ?? newId();
    const reason = 'This file was kept unfinished.';
    store.dispatch(
      actions.draftUpdated({
        id,
        path,
        file,
        targetHash: contents.hash,
        keep: 0,
        append: contents.text,
        seams: [],
        reason,
      }),
    );
    note(
      { store },
      {
        tone: 'info',
        forModel: `The user wants the unfinished file ${path} finished.`,
        saw: { file, hash: contents.hash },
      },
    );
  });
  return store.session.drafts.at(-1);
}

export function findText(session: Session, source: TextRef): { path?: string; text: string } | undefined {
  if ('draftId' in source) return session.drafts.find(({ id }) => id === source.draftId);
  const calls = allEntries(session).flatMap((entry) => (entry.kind === 'reply' ? entry.calls : []));
  const call = calls.find(({ id }) => id === source.callId);
  if (!call) return undefined;
  const piece = pieceOf(call);
  return { path: piece?.path, text: (source.replaced ? call.replacedDraft : piece?.text) ?? call.args };
}

async function freePlace({ host }: Scope, draft: Draft): Promise<Target> {
  const target = await locateAllowed(host, draft.file);
  const { dir, name, ext } = parse(target.file);
  for (let attempt = draft.edit ? 1 : 0; ; attempt++) {
    const file =
      attempt === 0 ? target.file : format({ dir, name: `${name}.partial${attempt > 1 ? `-${attempt}` : ''}`, ext });
    if (!(await lstat(file).catch(ifMissing))) return locateAllowed(host, file);
  }
}

async function announceKept(scope: Scope, draft: Pick<Draft, 'path' | 'text'>, { file, path }: Target): Promise<void> {
  const { host, store } = scope;
  note(scope, {
    tone: 'info',
    forUser: `Kept the unfinished text as ${path} (${describeSize(draft.text)}).`,
    forModel: `The user kept the unfinished draft of ${draft.path} as the file ${path}. It is incomplete, and no longer a draft.`,
  });
  try {
    await markKept(host, { file, sessionId: store.session.id });
    host.editor?.keptFilesChanged();
  } catch (error) {
    store.dispatch(actions.warned({ warning: `${path} could not be marked as unfinished: ${describeError(error)}.` }));
  }
}
