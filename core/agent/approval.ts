// Asking the user about a call, and following what they make of a proposed write meanwhile.
import { describeError } from '../base/errors';
import { withLineFeeds } from '../base/text';
import type { Review } from '../protocol/agent';
import { hunksOf, isLeftOut, withoutLeftOut } from '../session/revision';
import { allCalls, findCall } from '../session/selectors';
import { actions } from '../session/slice';
import type { Approval, Revision } from '../session/types';
import type { Plan } from '../tools/tool';
import { hashOf } from '../workspace/files/contents';
import { summariseDiff, summariseHunks } from '../workspace/files/diffSummary';
import type { Decision, Scope, Turn } from './turn';

type Texts = Pick<Review, 'path' | 'before' | 'after'>;

export async function askUser(turn: Turn, callId: string, plan: Omit<Plan, 'run'>, asked: Approval): Promise<Decision> {
  const decision = await awaitDecision(turn, callId, plan, asked);
  for (const effect of plan.effects) if (decision.accepted && effect.kind === 'web') turn.allowedHosts.add(effect.host);
  return decision;
}

async function awaitDecision(turn: Turn, callId: string, plan: Omit<Plan, 'run'>, asked: Approval): Promise<Decision> {
  const { host, store, signal } = turn;
  const { review, overview } = plan;
  const shown = review ? await preview(review, revisionOf(turn, callId)) : { diff: overview?.diff };
  signal.throwIfAborted();
  const decision = turn.decision(callId);
  if (review) host.editor?.openReview({ callId, ...review, ...revisionOf(turn, callId) }).catch(report);
  const approval = { cautions: asked.cautions, prefixes: asked.prefixes, ...shown };
  store.dispatch(actions.approvalRequested({ id: callId, approval }));
  if (overview) host.editor?.openOverview(callId, overview.files).catch(report);
  if (!review) return decision.finally(() => overview && host.editor?.closeReview(callId).catch(report));

  const unsubscribe = store.subscribe((action) => {
    if (actions.proposalEdited.match(action) || actions.hunkChosen.match(action))
      showRevision(turn, callId, review).catch(report);
  });
  try {
    return await decision;
  } finally {
    unsubscribe();
    host.editor?.closeReview(callId).catch(report);
  }
}

export function revisionOf({ store }: Scope, callId: string): Revision {
  const { edited, leftOut } = findCall(store.session, callId) ?? {};
  return { edited, leftOut };
}

/** A proposal that was not written may come again, as after Continue. What the user had made of it comes with it. */
export async function recallRevision({ store }: Scope, callId: string, texts: Texts): Promise<void> {
  const [before, after] = [hashOf(texts.before), hashOf(texts.path, '\0', texts.after)];
  const earlier = allCalls(store.session).findLast(({ proposed }) => proposed?.after === after);
  const unwritten = earlier?.status === 'done' ? undefined : earlier;
  // Hunks are known by their lines in the old text, so they mean nothing in another.
  const leftOut = unwritten?.proposed?.before === before ? unwritten.leftOut : undefined;
  const revision = { edited: unwritten?.edited, leftOut };
  const recalled = (await leavesNothing(texts, revision)) ? {} : revision;
  store.dispatch(actions.writeProposed({ id: callId, proposed: { before, after }, ...recalled }));
}

/** Whether the user has taken back every change, hunk by hunk or by editing. */
export async function leavesNothing({ before, after }: Texts, revision: Revision): Promise<boolean> {
  if (before === '' || (revision.edited === undefined && !revision.leftOut?.length)) return false;
  const text = revision.edited ?? after;
  const hunks = await hunksOf(before, text);
  if (hunks.length === 0) return withLineFeeds(text) === withLineFeeds(before);
  return hunks.every((hunk) => isLeftOut(hunk, revision));
}

async function showRevision(scope: Scope, callId: string, texts: Texts): Promise<void> {
  const revision = revisionOf(scope, callId);
  const shown = await preview(texts, revision);
  const latest = revisionOf(scope, callId);
  if (latest.edited !== revision.edited || latest.leftOut !== revision.leftOut) return;
  scope.store.dispatch(actions.previewChanged({ id: callId, ...shown }));
  await scope.host.editor?.markLeftOut(callId, revision.leftOut ?? []);
}

async function preview({ before, after }: Texts, revision: Revision): Promise<Pick<Approval, 'diff' | 'hunks'>> {
  const text = revision.edited ?? after;
  const hunks = await summariseHunks(before, text);
  if (hunks.length === 0) return { diff: await summariseDiff(before, text) };
  const diff = await summariseDiff(before, await withoutLeftOut(before, text, revision));
  return { diff, hunks: hunks.length > 1 || revision.leftOut?.length ? hunks : undefined };
}

/** The card shows the change too, so a diff editor that fails is no reason to fail the call. */
function report(error: unknown): void {
  console.error(`Could not show the proposal: ${describeError(error)}`);
}
