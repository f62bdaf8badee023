// The only place where a tool runs.
import { findCall } from '../session/selectors';
import { actions, type CallOutcome } from '../session/slice';
import type { CallStatus, ToolResult } from '../session/types';
import { withKeysHidden } from '../tools/hideKeys';
import type { Effect, Outcome, Tool, ToolContext } from '../tools/tool';
import { askUser, leavesNothing, recallRevision, revisionOf } from './approval';
import { instructionsRoom, resultRoom } from './context/budget';
import { nestedInstructions } from './context/instructions';
import { planChange } from './drafts/planChange';
import { type Ruling, rule } from './policy';
import { findSandboxProblem } from './sandboxing';
import type { Decision, Turn } from './turn';

const ALL_LEFT_OUT = 'Every change was left out.';

/** Plans a call that has passed the gate, gets approval for it, and runs it. Throws what the tool throws. */
export async function execute(turn: Turn, callId: string, tool: Tool, args: unknown): Promise<CallOutcome> {
  const { store, signal } = turn;
  const requireStatus = (status: CallStatus): void => {
    signal.throwIfAborted();
    if (findCall(store.session, callId)?.status !== status)
      throw new Error('Only a whole call runs, and this one is not.');
  };
  requireStatus('generated');
  const plan = await tool.plan(args, toolContext(turn, callId));
  const ruling = await ruleOn(turn, plan.effects);
  if (plan.review) await recallRevision(turn, callId, plan.review);
  const decision: Decision = ruling.verdict === 'ask' ? await askUser(turn, callId, plan, ruling) : { accepted: true };
  if (!decision.accepted) return rejection(decision.reason);
  if (decision.all) store.dispatch(actions.replyAccepted());
  const revision = revisionOf(turn, callId);
  if (plan.review && (await leavesNothing(plan.review, revision))) return rejection(ALL_LEFT_OUT);

  // The mode may have changed while the user was deciding.
  const sandbox = (ruling.verdict === 'ask' ? (await ruleOn(turn, plan.effects)).sandbox : undefined) ?? ruling.sandbox;
  const warning = ruling.verdict === 'allow' && ruling.cautions.length > 0 ? ruling.cautions.join(' ') : undefined;
  store.dispatch(actions.toolStarted({ id: callId, warning, sandbox }));
  requireStatus('calling');
  if (tool.face.kind !== 'read') store.flush();
  const run = (): Promise<Outcome> => plan.run({ revision, sandbox });
  const needsWatching =
    sandbox !== 'readOnly' && plan.effects.some(({ kind }) => kind === 'command' || kind === 'remote');
  const { result, draft } = await (needsWatching
    ? (await import('./undo/watch')).watched(turn, callId, signal, run)
    : run());
  return { status: 'done', result: await withInstructions(turn, withKeysHidden(result)), draft };
}

/** Throws if the call is refused. */
async function ruleOn(
  { host, store, allowedHosts }: Turn,
  effects: Effect[],
): Promise<Exclude<Ruling, { verdict: 'refuse' }>> {
  const settings = await host.settings();
  const runsCommand = effects.some(({ kind }) => kind === 'command');
  const ruling = rule(effects, settings, {
    allowedHosts,
    replyAccepted: store.session.reply?.accepted,
    sandboxProblem: runsCommand ? await findSandboxProblem(host, settings) : undefined,
  });
  if (ruling.verdict === 'refuse') throw new Error(ruling.reason);
  return ruling;
}

async function permit(turn: Turn, callId: string, effect: Effect, why: string): Promise<boolean> {
  const ruling = await ruleOn(turn, [effect]);
  if (ruling.verdict === 'allow') return true;
  const { accepted } = await askUser(turn, callId, { effects: [effect] }, { cautions: [why, ...ruling.cautions] });
  turn.signal.throwIfAborted();
  turn.store.dispatch(actions.toolStarted({ id: callId }));
  return accepted;
}

function toolContext(turn: Turn, callId: string): ToolContext {
  const { host, store, signal, background, model } = turn;
  const room = resultRoom(model);
  return {
    machine: host,
    background,
    signal,
    room,
    progress: (text) => store.dispatch(actions.toolPrinted({ id: callId, text })),
    planChange: (change) => planChange(change, { host, store, signal, callId, room }),
    permit: (effect, why) => permit(turn, callId, effect, why),
    explore: (question) => turn.explore(turn, callId, question),
  };
}

/** A folder's instructions reach the model with the first file that it touches there. */
async function withInstructions(turn: Turn, result: ToolResult): Promise<ToolResult> {
  const instructions = result.saw && (await nestedInstructions(turn, result.saw.file, instructionsRoom(turn.model)));
  return instructions ? { ...result, text: `${result.text}\n\n${instructions}` } : result;
}

function rejection(reason: string | undefined): CallOutcome {
  const why = reason ? `Reason: ${reason}` : 'Do not send it again unchanged.';
  const summary = reason ? `Rejected: ${reason}` : 'Rejected';
  return { status: 'canceled', result: { text: `The user rejected this call, so it did not run. ${why}`, summary } };
}
