// The only place where a tool runs.
import { findCall } from '../session/selectors';
import { actions, type CallOutcome } from '../session/slice';
import type { CallStatus, ToolResult } from '../session/types';
import type { Outcome, Plan, Tool, ToolContext } from '../tools/tool';
import { askUser, leavesNothing, recallRevision, revisionOf } from './approval';
import { instructionsRoom, resultRoom } from './context/budget';
import { nestedInstructions } from './context/instructions';
import { planChange } from './drafts/planChange';
import { rule, throwIfRefused } from './policy';
import type { Decision, Turn } from './turn';
import { watched } from './undo/watch';

const ALL_LEFT_OUT = 'Every change was left out.';

/** Plans a call that has passed the gate, gets approval for it, and runs it. Throws what the tool throws. */
export async function execute(turn: Turn, callId: string, tool: Tool, args: unknown): Promise<CallOutcome> {
  const { host, store, signal } = turn;
  const requireStatus = (status: CallStatus): void => {
    signal.throwIfAborted();
    if (findCall(store.session, callId)?.status !== status)
      throw new Error('Only a whole call runs, and this one is not.');
  };
  requireStatus('generated');
  const plan = await tool.plan(args, toolContext(turn, callId));
  const ruling = rule(plan.effects, await host.settings(), { replyAccepted: store.session.reply?.accepted });
  if (ruling.verdict === 'refuse') throw new Error(ruling.reason);
  if (plan.review) await recallRevision(turn, callId, plan.review);
  const decision: Decision = ruling.verdict === 'ask' ? await askUser(turn, callId, plan, ruling) : { accepted: true };
  if (!decision.accepted) return rejection(decision.reason);
  if (decision.all) store.dispatch(actions.replyAccepted());
  const revision = revisionOf(turn, callId);
  if (plan.review && (await leavesNothing(plan.review, revision))) return rejection(ALL_LEFT_OUT);

  // The mode may have changed while the user was deciding.
  if (ruling.verdict === 'ask') throwIfRefused(tool.face.kind, await host.settings());
  const warning = ruling.verdict === 'allow' && ruling.cautions.length > 0 ? ruling.cautions.join(' ') : undefined;
  store.dispatch(actions.toolStarted({ id: callId, warning }));
  requireStatus('calling');
  if (tool.face.kind !== 'read') store.flush();
  const run = (): Promise<Outcome> => plan.run(revision);
  const { result, draft } = await ((await changesUnannounced(turn, plan)) ? watched(turn, callId, signal, run) : run());
  return { status: 'done', result: await withInstructions(turn, result), draft };
}

async function changesUnannounced({ host }: Turn, { effects }: Plan): Promise<boolean> {
  return effects.some(({ kind }) => kind === 'command' || kind === 'remote') && !(await host.settings()).readOnly;
}

function toolContext({ host, store, signal, background, model }: Turn, callId: string): ToolContext {
  const room = resultRoom(model);
  return {
    machine: host,
    background,
    signal,
    room,
    progress: (text) => store.dispatch(actions.toolPrinted({ id: callId, text })),
    planChange: (change) => planChange(change, { host, store, signal, callId, room }),
  };
}

/** A folder's AGENTS.md reaches the model with the first file that it touches there. */
async function withInstructions(turn: Turn, result: ToolResult): Promise<ToolResult> {
  const instructions = result.saw && (await nestedInstructions(turn, result.saw.file, instructionsRoom(turn.model)));
  return instructions ? { ...result, text: `${result.text}\n\n${instructions}` } : result;
}

function rejection(reason: string | undefined): CallOutcome {
  const why = reason ? `Reason: ${reason}` : 'Do not send it again unchanged.';
  const summary = reason ? `Rejected: ${reason}` : 'Rejected';
  return { status: 'canceled', result: { text: `The user rejected this call, so it did not run. ${why}`, summary } };
}
