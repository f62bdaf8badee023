// What the loop does after a cut reply: resume, go on, or leave the choice to the user.

import { loopLength } from '../../salvage/repeats';
import { findDraft, MAX_FAILURES_IN_A_ROW, resumeBlock } from '../../session/selectors';
import { actions } from '../../session/slice';
import type { Draft, Reply, Session } from '../../session/types';
import type { Scope } from '../turn';
import { type Next, note, type Turn } from '../turn';
import { resumeDraft, resumeReply } from './resume';
import { withReason } from './salvage';

const WITHHELD = {
  forUser: ' This server holds back a call until it is finished, so a cut call cannot be saved.',
  forModel:
    ' If you were writing a call, the server did not pass it on and it is lost. Send a long file in pieces of at ' +
    'most 60 lines: write_file with "more": true, then continue_file.',
};

const RESUMES_OF_A_LOOP = 3;

export interface Cut {
  cause: string;
  /** The draft whose rest this reply was asked for. */
  resuming?: Draft;
  withheld?: boolean;
}

export async function afterCut(turn: Turn, reply: Reply, { cause, resuming, withheld }: Cut): Promise<Next> {
  const { store } = turn;
  const { onCutOff, maxResumes } = await turn.host.settings();
  explainDraft(turn, reply, resuming, cause);
  const draftId = reply.calls.findLast(({ status }) => status === 'incomplete')?.draftId ?? resuming?.id;
  const draft = findDraft(store.session, draftId);
  const block = resumeBlock(store.session, maxResumes);
  // Where there is a cut call, its card and its result name the cause.
  const noCall = reply.calls.length === 0;

  if (withheld || noCall) {
    const waits = noCall && !draft && !block && onCutOff === 'ask';
    note(turn, {
      tone: 'warning',
      forUser: `Cut off. ${cause}${withheld ? WITHHELD.forUser : ''}`,
      forModel: `Your reply was cut off. ${cause}${withheld ? WITHHELD.forModel : ''}`,
      offer: waits ? 'goOn' : undefined,
    });
    if (waits) return 'cut';
  }
  // Only the user proposes a whole draft again, since they may have turned it down.
  if (draft?.whole) return 'cut';
  if (onlyRepeatsItself(store.session, draft, resuming)) {
    note(turn, { tone: 'warning', forUser: 'The model only repeats itself, so it is not asked to go on again.' });
    return 'cut';
  }
  if (draft) return (onCutOff === 'continue' && !block && (await resumeDraft(turn, draft))) || 'cut';
  if (block) {
    note(turn, { tone: 'warning', forUser: block });
    return 'cut';
  }
  if (noCall) resumeReply(turn);
  store.dispatch(actions.resumed());
  return { kind: 'ask' };
}

/** Whether the last piece, and as much again before it, is one passage over and over. */
function onlyRepeatsItself({ history, counts }: Session, draft: Draft | undefined, before: Draft | undefined): boolean {
  if (counts.resumes < RESUMES_OF_A_LOOP) return false;
  if (draft) return loopLength(draft.text) >= 2 * Math.max(1, draft.text.length - (before?.text.length ?? 0));
  const replies = history.filter((entry) => entry.kind === 'reply').slice(-RESUMES_OF_A_LOOP);
  return replies.every(({ text, reasoning }) => loopLength(text || reasoning) * 2 > (text || reasoning).length);
}

export function draftOfWrongPiece({ store }: Scope, reply: Reply): Draft | undefined {
  const draftId = reply.calls.findLast(({ status, draftId }) => status === 'errored' && draftId)?.draftId;
  return store.session.drafts.find(({ id, slip }) => id === draftId && slip);
}

/** The call's result has asked again. That is one more resume, so it happens only within their limit. */
export async function afterWrongPiece(turn: Turn, draft: Draft): Promise<Next> {
  const { store } = turn;
  const { maxResumes } = await turn.host.settings();
  if (draft.slip === 'nothingLeft' || draft.slip === 'behind') store.dispatch(actions.resumeAddedNothing());
  if (resumeBlock(store.session, maxResumes) || store.session.counts.failures >= MAX_FAILURES_IN_A_ROW) return 'cut';
  store.dispatch(actions.resumed());
  return { kind: 'resume', draft };
}

/** A resume that never touched its draft leaves the dialog a reason all the same. */
export function explainDraft({ store }: Scope, reply: Reply, resuming: Draft | undefined, reason: string): void {
  const draft = findDraft(store.session, resuming?.id);
  const touched = reply.calls.some(({ draftId }) => draftId === draft?.id);
  if (draft && !touched && !draft.whole) store.dispatch(actions.draftUpdated(withReason(draft, reason)));
}
