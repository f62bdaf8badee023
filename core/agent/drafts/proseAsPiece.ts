// A model that is asked for the rest of a file may answer with a code block instead of a call.

import { newId } from '../../base/ids';
import type { SessionStore } from '../../journal/sessionStore';
import { squeeze } from '../../salvage/align';
import { anchorOf } from '../../salvage/anchor';
import { goesOnFrom } from '../../salvage/seam';
import type { Draft } from '../../salvage/types';
import { fencedParts } from '../../salvage/wrapping';
import { isCutEnding } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Ending } from '../../session/types';
import { continueFile } from '../../tools/continueFile';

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
