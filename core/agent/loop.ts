// The loop: ask, settle the calls, and decide whether to go on. It always ends, and with a reason.
import { leaksCall } from '../models/leaks';
import type { ReplyEnd } from '../models/types';
import { withReason } from '../salvage/drafts';
import { isCutEnding, resumeBlock } from '../session/selectors';
import { actions } from '../session/slice';
import type { Draft, Ending, Reply } from '../session/types';
import { describeEnding } from '../session/wording';
import { askModel } from './ask';
import { settleCalls } from './calls';
import { resumeDraft, resumeReply } from './resume';
import { note, type Turn, type TurnOutcome } from './turn';

const MAX_FAILURES_IN_A_ROW = 5;

const IN_PIECES =
  'The server did not pass on the call you were writing, so it is lost. Send a long file in pieces of at most 60 lines: ' +
  'write_file with "more": true, then continue_file.';

/** The turn's outcome, or one more step, in which the model may have been asked for the rest of a draft. */
type Next = TurnOutcome | { resuming?: Draft };

export async function runLoop(turn: Turn, firstResuming?: Draft): Promise<TurnOutcome> {
  const { maxSteps } = await turn.host.settings();
  let next: Next = { resuming: firstResuming };
  for (let step = 0; typeof next !== 'string'; step++) {
    if (turn.signal.aborted) return 'stopped';
    if (step === maxSteps) return fail(turn, `Paused after ${maxSteps} steps in one turn.`, 'goOn');
    const end = await askModel(turn);
    await settleCalls(turn);
    next = await decide(turn, end, next.resuming);
  }
  return next;
}

async function decide(turn: Turn, { ending, withheld }: ReplyEnd, resuming: Draft | undefined): Promise<Next> {
  const { store } = turn;
  const reply = store.session.history.at(-1);
  if (reply?.kind !== 'reply') throw new Error('A reply was left unsettled.');
  if (turn.signal.aborted) {
    explainDraft(turn, reply, resuming, 'The resume was stopped. The draft is as it was.');
    return 'stopped';
  }
  if (ending.kind === 'failed' || ending.kind === 'refused') return failReply(turn, ending);

  const current = store.session.drafts.find(({ id }) => id === resuming?.id);
  const gaveUp = isCutEnding(ending) || reply.calls.length === 0;
  if (gaveUp && resuming && current && current.text.length <= resuming.text.length)
    store.dispatch(actions.resumeAddedNothing());

  if (ending.kind === 'normal' && reply.calls.length === 0 && !leaked(turn, reply)) {
    explainDraft(turn, reply, resuming, 'The model answered without sending the rest.');
    return reply.text.trim() ? 'finished' : fail(turn, 'The model sent an empty reply.', 'retry');
  }
  if (store.session.counts.failures >= MAX_FAILURES_IN_A_ROW) {
    return fail(turn, `Stopped after ${MAX_FAILURES_IN_A_ROW} failed calls in a row.`, 'goOn');
  }
  return isCutEnding(ending) ? afterCut(turn, reply, describeEnding(ending), { resuming, withheld }) : {};
}

async function afterCut(
  turn: Turn,
  reply: Reply,
  cause: string,
  { resuming, withheld }: { resuming?: Draft; withheld?: boolean },
): Promise<Next> {
  const { store } = turn;
  const { onCutOff, maxResumes } = await turn.host.settings();
  explainDraft(turn, reply, resuming, cause);
  const draftId = reply.calls.findLast(({ status }) => status === 'incomplete')?.draftId ?? resuming?.id;
  const draft = store.session.drafts.find(({ id }) => id === draftId);
  const block = resumeBlock(store.session, maxResumes);

  if (withheld || reply.calls.length === 0) {
    const lost = withheld
      ? ' This server holds back a call until it is finished, so the cut one could not be saved.'
      : '';
    const forModel = `Your reply was cut off. ${cause}${withheld ? ` ${IN_PIECES}` : ''}`;
    const waits = !draft && !block && onCutOff === 'ask' && reply.calls.length === 0;
    note(turn, { tone: 'warning', forUser: `Cut off. ${cause}${lost}`, forModel, offer: waits ? 'goOn' : undefined });
    if (waits) return 'cut';
  }
  if (draft) return onCutOff === 'continue' && !block && (await resumeDraft(turn, draft)) ? { resuming: draft } : 'cut';
  if (block) {
    note(turn, { tone: 'warning', forUser: block });
    return 'cut';
  }
  // A cut call's own result has told the model what to do.
  if (reply.calls.length === 0) resumeReply(turn);
  store.dispatch(actions.resumed());
  return {};
}

/** A resume that never touched its draft leaves the dialog a reason all the same. */
function explainDraft({ store }: Turn, reply: Reply, resuming: Draft | undefined, reason: string): void {
  const draft = store.session.drafts.find(({ id }) => id === resuming?.id);
  if (draft && !reply.calls.some(({ draftId }) => draftId === draft.id))
    store.dispatch(actions.draftUpdated(withReason(draft, reason)));
}

function leaked(turn: Turn, reply: Reply): boolean {
  if (
    !leaksCall(
      reply.text,
      turn.tools.map(({ name }) => name),
    )
  )
    return false;
  turn.store.dispatch(actions.callLeaked());
  note(turn, {
    tone: 'warning',
    forUser: 'The model wrote a tool call as text. It was not run.',
    forModel: 'You wrote a tool call as text, so it did not run. Send it again as a real tool call.',
  });
  return true;
}

function failReply(turn: Turn, ending: Ending): TurnOutcome {
  const needsSetUp = ending.kind === 'failed' && ['setup', 'key', 'notFound'].includes(ending.problem);
  return fail(turn, describeEnding(ending), needsSetUp ? 'setup' : 'retry');
}

function fail(turn: Turn, forUser: string, offer: 'goOn' | 'retry' | 'setup'): TurnOutcome {
  note(turn, { tone: 'error', forUser, offer });
  return 'failed';
}
