// Asking the model to go on after a cut. A resume begins as an ordinary turn; prefill.ts is the fallback.

import { attempting, describeError } from '../../base/errors';
import { newId } from '../../base/ids';
import type { SessionStore } from '../../journal/sessionStore';
import type { ReplyEnd } from '../../models/types';
import { squeeze } from '../../salvage/align';
import { anchorOf, taggedAnchor } from '../../salvage/anchor';
import { goesOnFrom } from '../../salvage/seam';
import { fencedParts } from '../../salvage/wrapping';
import { mustReadFirst } from '../../session/filesSeen';
import { isCutEnding } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Draft, Ending, Session } from '../../session/types';
import { continueFile } from '../../tools/writeTools';
import { currentContents } from '../../workspace/files/current';
import { locateAllowed } from '../../workspace/files/locate';
import { checkWritable } from '../../workspace/files/writer';
import { throwIfRefused } from '../policy';
import { note, type Scope, type Step, type Turn } from '../turn';
import { subjectOfDraft, withReason } from './salvage';

/** The step that finishes a draft. If its target is in no state to take it, the draft gets the reason instead. */
export async function resumeDraft(scope: Scope, draft: Draft): Promise<Step | undefined> {
  const { store } = scope;
  let targetHash: string | null;
  try {
    targetHash = await attempting(`write ${draft.path}`, () => checkTarget(scope, draft));
  } catch (error) {
    store.dispatch(actions.draftUpdated(withReason(draft, describeError(error))));
    return undefined;
  }
  if (targetHash !== draft.targetHash) {
    const cost = draft.edit || targetHash === null ? '' : ', which replaces those changes';
    const reason = `${draft.path} has changed since this draft was made. Continue again to finish the draft anyway${cost}.`;
    store.dispatch(actions.draftUpdated({ ...withReason(draft, reason), targetHash }));
    return undefined;
  }
  const unread = mustReadFirst(store.session, draft);
  // A new revision, so that a second click on the same dialog is stale.
  store.dispatch(actions.draftUpdated({ ...withReason(draft, draft.reason), turn: store.session.turn }));
  if (draft.whole && !unread) return { kind: 'review', draft };
  if (!draft.whole) store.dispatch(actions.resumed());
  note(scope, {
    tone: 'info',
    forUser: `Continuing ${draft.path}`,
    forModel: resumeMessage(store.session, draft, unread),
  });
  return { kind: 'resume', draft };
}

/** Stands in for the reply that would only say that nothing is left. It takes the gate and approval like any other. */
export function offerWholeDraft({ store, model }: Turn, { path, text }: Draft): ReplyEnd {
  const ending = { kind: 'normal' } as const;
  const call = { id: newId(), name: continueFile.name, args: JSON.stringify({ path, content: anchorOf(text) }) };
  store.dispatch(actions.replyStarted({ id: newId(), model: model.name }));
  store.dispatch(actions.replyGrew({ calls: [call] }));
  store.dispatch(actions.replyEnded({ ending }));
  return { ending };
}

/** Asks the model to go on after a cut that left no draft. */
export function resumeReply(scope: Scope): void {
  note(scope, { tone: 'info', forModel: 'Go on from where you were cut off, without repeating yourself.' });
}

async function checkTarget({ host }: Scope, draft: Draft): Promise<string | null> {
  throwIfRefused('write', await host.settings());
  const { file } = await locateAllowed(host, draft.file);
  const contents = await currentContents(host, file);
  if (draft.edit && !contents) throw new Error('it no longer exists');
  await checkWritable(file);
  return contents?.hash ?? null;
}

export function resumeMessage({ history }: Session, draft: Draft, unread: boolean): string {
  const anchor = taggedAnchor(draft.text);
  const last = history.at(-1);
  const lastCall = last?.kind === 'reply' ? last.calls.at(-1) : undefined;
  // The result of a cut call ends with the anchor.
  const justShown = lastCall?.status === 'incomplete' && lastCall.draftId === draft.id;
  return [
    unread ? `First read ${draft.path} with read_file, since the draft will replace what it holds now.` : '',
    `Finish ${subjectOfDraft(draft)} with one continue_file call.`,
    `Begin its content by repeating the resume_from text ${justShown ? 'above' : 'below'} exactly, without the tags, and go straight on from there.`,
    'Do not start over, and do not use a code fence.',
    justShown ? '' : anchor,
  ]
    .filter(Boolean)
    .join('\n');
}

// A model that is asked for the rest of a file may answer with a code block instead of a call.

/** Turns such a block into the `continue_file` that was asked for. It then takes the gate like any call. */
export function takeProseAsPiece(store: SessionStore, ending: Ending): void {
  const { reply, drafts, turn } = store.session;
  const cut = isCutEnding(ending);
  if (!reply || reply.calls.length > 0 || !(cut || ending.kind === 'normal')) return;
  for (const draft of drafts.filter((waiting) => waiting.turn === turn).toReversed()) {
    const content = blockThatGoesOn(draft, reply.text, cut);
    if (content === undefined) continue;
    const args = JSON.stringify({ path: draft.path, content }).slice(0, cut ? -'"}'.length : undefined);
    store.dispatch(actions.replyGrew({ calls: [{ id: newId(), name: continueFile.name, args }] }));
    return;
  }
}

/** A block that only quotes the anchor is part of an answer. */
function blockThatGoesOn(draft: Draft, prose: string, unfinished: boolean): string | undefined {
  const anchor = squeeze(anchorOf(draft.text));
  return fencedParts(prose).find(
    ({ block, toEnd }) =>
      !squeeze(block).endsWith(anchor) && goesOnFrom(draft, { text: toEnd, startsAfresh: false, unfinished }),
  )?.toEnd;
}
