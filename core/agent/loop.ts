// The loop: ask, settle the calls, and decide whether to go on. It always ends, and with a reason.

import { findDraft, isCutEnding, MAX_FAILURES_IN_A_ROW } from '../session/selectors';
import { actions } from '../session/slice';
import type { Draft, Ending, Note, Reply } from '../session/types';
import { describeEnding } from '../session/wording';
import { askModel } from './ask';
import { settleCalls } from './calls';
import { askAboutShownCall, askAgainForCall, type Concluded } from './callsAsText';
import { measureTurn } from './context/meter';
import { afterCut, afterWrongPiece, draftOfWrongPiece, explainDraft } from './drafts/afterCut';
import { turnToPrefill } from './drafts/prefill';
import { offerWholeDraft } from './drafts/resume';
import { keepStoppedPiece } from './drafts/salvage';
import { askOn, MAX_REPEATS, Repeats } from './stalls';
import type { Scope } from './turn';
import { deliverQueued, type Next, note, type Step, type Turn, type TurnOutcome } from './turn';

export async function runLoop(first: Turn, firstStep: Step = { kind: 'ask' }): Promise<TurnOutcome> {
  const { maxSteps } = await first.host.settings();
  const repeats = new Repeats();
  let [turn, next]: [Turn | undefined, Next] = [first, firstStep];
  for (let steps = 0; typeof next !== 'string'; ) {
    if (first.signal.aborted) return 'stopped';
    if (steps === maxSteps) return fail(first, `Paused after ${maxSteps} steps in one turn.`, 'goOn');
    turn = await turn.current();
    if (!turn) return 'failed';
    if (next.kind !== 'review') deliverQueued(turn);
    if (next.kind === 'ask') tellOfEndedCommands(turn);
    if (!(await turn.hooks.beforeRequest(turn.signal))) return 'failed';
    if (turn.signal.aborted) return 'stopped';
    const end: Concluded | undefined =
      next.kind === 'review' ? offerWholeDraft(turn, next.draft) : await askModel(turn, next);
    // The user picked another model, which gets the same step.
    if (!end) continue;
    steps++;
    await settleCalls(turn);
    if (end.ending.kind !== 'failed') measureTurn(turn, end.usage);
    next = await decide(turn, end, next, repeats);
  }
  return next;
}

async function decide(turn: Turn, end: Concluded, step: Step, repeats: Repeats): Promise<Next> {
  const { store } = turn;
  const { ending, withheld } = end;
  const resuming = step.kind === 'resume' || step.kind === 'prefill' ? step.draft : undefined;
  const reply = store.session.history.at(-1);
  if (reply?.kind !== 'reply') throw new Error('A reply was left unsettled.');
  if (turn.signal.aborted) {
    // Only a resume can prove its join: a prefill's anchor is ours.
    if (step.kind !== 'resume' || !(await keepStoppedPiece(turn, reply)))
      explainDraft(turn, reply, resuming, 'The resume was stopped. The draft is as it was.');
    return 'stopped';
  }
  if (ending.kind === 'failed' || ending.kind === 'refused') return failReply(turn, ending);
  if (step.kind === 'resume' && (await turnToPrefill(turn, reply, step.draft)))
    return { kind: 'prefill', draft: step.draft };
  const refused = ending.kind === 'normal' ? draftOfWrongPiece(turn, reply) : undefined;
  if (refused) return afterWrongPiece(turn, refused);
  if (resuming && addedNothing(turn, reply, resuming)) store.dispatch(actions.resumeAddedNothing());

  if (ending.kind === 'normal' && reply.calls.length === 0 && (end.quotesCall || !askAgainForCall(turn, reply))) {
    const asksOn = !('nudged' in step) && (askAboutShownCall(turn, reply, end) || (await askOn(turn, reply)));
    if (asksOn) return resuming ? { kind: 'resume', draft: resuming, nudged: true } : { kind: 'ask', nudged: true };
    explainDraft(turn, reply, resuming, 'The model answered without sending the rest.');
    if (!reply.text.trim()) return fail(turn, 'The model sent an empty reply.', 'retry');
    return (await turn.hooks.beforeEnd(reply.text, turn.signal)) ? 'finished' : { kind: 'ask' };
  }
  if (store.session.counts.failures >= MAX_FAILURES_IN_A_ROW) {
    return fail(turn, `Stopped after ${MAX_FAILURES_IN_A_ROW} failed steps in a row.`, 'goOn');
  }
  if (!isCutEnding(ending)) {
    const stuck = `Stopped, because the model made the same calls ${MAX_REPEATS} times with the same results.`;
    return repeats.goesRound(turn, reply) ? fail(turn, stuck, 'goOn') : { kind: 'ask' };
  }
  const next = await afterCut(turn, reply, { cause: describeEnding(ending), resuming, withheld });
  // A model that needed a prefill for this piece needs one for the next.
  return step.kind === 'prefill' && typeof next !== 'string' && next.kind === 'resume'
    ? { ...next, kind: 'prefill' }
    : next;
}

/** A subagent runs no commands, so the news waits for its parent. */
function tellOfEndedCommands(turn: Turn): void {
  const news = turn.prompt.tools.some(({ traits }) => traits.kind === 'command') ? turn.host.background.takeNews() : [];
  if (news.length > 0) note(turn, { tone: 'info', forModel: news.join('\n') });
}

/** A whole call, such as a read, may be on its way to the rest, so it is not held against the resume. */
function addedNothing({ store }: Scope, reply: Reply, resuming: Draft): boolean {
  const now = findDraft(store.session, resuming.id);
  const gaveUp = isCutEnding(reply.ending) || reply.calls.length === 0;
  return gaveUp && now !== undefined && now.text.length <= resuming.text.length;
}

function failReply(turn: Turn, ending: Ending): TurnOutcome {
  if (ending.kind === 'refused') {
    const why = describeEnding(ending);
    note(turn, { tone: 'error', forUser: why, forModel: `${why} Nothing in it was run.`, offer: 'retry' });
    return 'failed';
  }
  const needsSetUp = ending.kind === 'failed' && ['setup', 'key', 'notFound'].includes(ending.problem);
  const retryAt = ending.kind === 'failed' ? ending.retryAt : undefined;
  note(turn, { tone: 'error', forUser: describeEnding(ending), offer: needsSetUp ? 'setup' : 'retry', retryAt });
  return 'failed';
}

function fail(turn: Turn, forUser: string, offer: Note['offer']): TurnOutcome {
  note(turn, { tone: 'error', forUser, offer });
  return 'failed';
}
