// Asking the user about a call, and following what they make of a proposed write meanwhile.

import { logFailure } from '../base/errors';
import { withLineFeeds } from '../base/text';
import type { Review } from '../protocol/agent';
import type { Settings } from '../protocol/settings';
import { ABOUT_AUTO, describeRules } from '../protocol/settings';
import type { Answer, Choice } from '../session/requests';
import { yesOrNo } from '../session/requests';
import { hunksOf, isLeftOut, withoutLeftOut } from '../session/revision';
import { allCalls, findCall, hasEnded, mayRun } from '../session/selectors';
import { actions } from '../session/slice';
import type { Approval, Revision, Session, ToolCall } from '../session/types';
import type { Plan } from '../tools/tool';
import { hashOf } from '../workspace/files/contents';
import { summariseDiff, summariseHunks, summariseJoin } from '../workspace/files/diffSummary';
import { absolutePath } from '../workspace/files/paths';
import type { Always, Ruling } from './policy';
import type { Scope, Turn } from './turn';
import { warn } from './turn';

type Texts = Pick<Review, 'path' | 'before' | 'after'>;

const ABOUT_ALL = 'Commands, and writes that need their own approval, still ask';
/** The card shows the change too, so a diff editor that fails is no reason to fail the call. */
const report = logFailure('show the proposal');

const ALWAYS: Record<Always['list'], (rules: string) => Omit<Choice, 'id'>> = {
  allowedCommands: (rules) => ({
    label: `Always allow ${rules}`,
    effect: 'Run this, and add the rule to the allowed commands',
  }),
  unsandboxedCommands: (rules) => ({
    label: `Always allow ${rules} outside the sandbox`,
    effect: 'Run this, and add the rule to the unsandboxed commands',
  }),
  allowedTools: () => ({ label: 'Always allow this tool', effect: 'Run this, and add the tool to the allowed tools' }),
  hosts: (rules) => ({ label: `Always allow ${rules} for this project`, effect: 'For commands too' }),
};

export type Asking = Extract<Ruling, { verdict: 'ask' }>;

/** `ruleAgain` is asked whenever the mode changes, since the new one may need no answer. */
export async function askUser(
  turn: Turn,
  callId: string,
  plan: Omit<Plan, 'run'>,
  asking: Asking,
  ruleAgain: () => Promise<Ruling>,
): Promise<Answer> {
  const { host, store, signal } = turn;
  const { review, overview } = plan;
  const shown = review ? await preview(review, revisionOf(turn, callId)) : { diff: overview?.diff };
  const joins = review?.seamLines.length
    ? review.seamLines.map((line) => summariseJoin(review.after, line))
    : undefined;
  const choices = choicesFor(store.session, callId, asking, await host.settings());
  signal.throwIfAborted();
  const sessionId = store.session.id;
  if (review) host.editor?.openReview({ sessionId, callId, ...review, ...revisionOf(turn, callId) }).catch(report);
  if (overview) host.editor?.openOverview(callId, overview.files).catch(report);
  const asOne = review && [{ file: absolutePath(host.roots, review.path), before: review.before, after: review.after }];
  host.proposals.set(callId, asOne ?? overview?.files ?? []);
  store.dispatch(actions.approvalRequested({ id: callId, approval: { cautions: asking.cautions, joins, ...shown } }));

  const overtaken = new AbortController();
  const unsubscribe = store.subscribe((action) => {
    if (actions.cameIntoForce.match(action))
      ruleAgain().then(({ verdict }) => verdict !== 'ask' && overtaken.abort(), report);
    else if (review && (actions.proposalEdited.match(action) || actions.hunkChosen.match(action)))
      showRevision(turn, callId, review).catch(report);
  });
  const title = `Approval needed: ${findCall(store.session, callId)?.description?.title}`;
  const answer = await host.ask({ kind: 'call', callId, title, choices }, overtaken.signal).finally(() => {
    unsubscribe();
    host.proposals.delete(callId);
    if (review || overview) host.editor?.closeReview(callId).catch(report);
  });
  // The caller rules again, and so finds out whether the new mode allows the call or refuses it.
  if (overtaken.signal.aborted && !signal.aborted) return { choice: 'accept' };
  await follow(turn, answer, plan, asking);
  return answer;
}

function choicesFor(session: Session, callId: string, { cautions, always }: Asking, settings: Settings): Choice[] {
  const choices = yesOrNo('Accept', 'Reject');
  const { reply } = session;
  const kindOf = (call?: ToolCall): string => call?.description?.kind ?? '';
  const writes =
    reply?.calls.filter((call) => kindOf(call) === 'write' && !hasEnded(call) && mayRun(reply, call)) ?? [];
  if (writes.length > 1 && writes[0]?.id === callId)
    choices.push({ id: 'acceptAll', label: `Accept all ${writes.length} writes of this reply`, effect: ABOUT_ALL });
  if (always) choices.push({ id: 'always', ...ALWAYS[always.list](describeRules(always.rules)) });
  // Auto mode would still ask about an MCP tool, so it is not offered there.
  const isFirst = (): boolean =>
    allCalls(session).find((call) => ['write', 'command'].includes(kindOf(call)) && call.status !== 'errored')?.id ===
    callId;
  if (settings.offersAuto && settings.approve === 'ask' && !settings.readOnly && cautions.length === 0 && isFirst())
    choices.push({ id: 'auto', label: 'Go ahead, and use Auto mode from now on', effect: ABOUT_AUTO });
  return choices;
}

/** What an answer means beyond its own call. */
async function follow(
  { host, store }: Scope,
  { choice }: Answer,
  { effects }: Pick<Plan, 'effects'>,
  { always }: Asking,
): Promise<void> {
  if (choice === 'reject') return store.dispatch(actions.callRejected());
  for (const effect of effects) if (effect.kind === 'web') host.hosts.grant(effect.host);
  if (choice === 'acceptAll') store.dispatch(actions.replyAccepted());
  const notSaved = (error: unknown): void => warn({ store }, 'The setting was not saved', error);
  if (choice === 'auto') await host.saveSettings({ approve: 'auto' }).catch(notSaved);
  if (choice === 'always' && always) await remember(host, always).catch(notSaved);
}

async function remember(host: Scope['host'], { list, rules }: Always): Promise<void> {
  if (list === 'hosts') for (const rule of rules) host.hosts.remember(rule);
  else await host.saveSettings({ [list]: [...new Set([...(await host.settings())[list], ...rules])] });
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
