// The only place where a tool runs.
import { describeError } from '../base/errors';
import { findCall } from '../session/selectors';
import { actions, type CallOutcome } from '../session/slice';
import type { CallStatus, ToolResult } from '../session/types';
import type { Plan, Tool } from '../tools/tool';
import { instructionsRoom, resultRoom } from './context/budget';
import { nestedInstructions } from './context/instructions';
import { refuseIfReadOnly } from './policy';
import type { Decision, Turn } from './turn';

/** Plans a call that has passed the gate, gets approval for it, and runs it. Throws what the tool throws. */
export async function execute(turn: Turn, callId: string, tool: Tool, args: unknown): Promise<CallOutcome> {
  const { host, store, signal, background } = turn;
  const requireStatus = (status: CallStatus): void => {
    signal.throwIfAborted();
    if (findCall(store.session, callId)?.status !== status)
      throw new Error('Only a whole call runs, and this one is not.');
  };
  requireStatus('generated');
  const settings = await host.settings();
  const plan = await tool.plan(args, {
    host,
    store,
    settings,
    background,
    signal,
    callId,
    room: resultRoom(turn.model),
  });
  const waived = !plan.approval || settings.approve === 'all' || settings.approve === plan.approval.waivedBy;
  const decision: Decision = waived ? { accepted: true } : await askUser(turn, callId, plan);
  if (!decision.accepted) return rejection(decision.reason);

  // The mode may have changed while the user was deciding.
  if (tool.effect === 'change') refuseIfReadOnly(await host.settings());
  const unasked = waived ? plan.approval?.cautions.join(' ') : undefined;
  store.dispatch(actions.toolStarted({ id: callId, warning: unasked || undefined }));
  requireStatus('calling');
  if (tool.effect === 'change') store.flush();
  const { result, draft } = await plan.run(decision.edited);
  return { status: 'done', result: await withInstructions(turn, result), draft };
}

async function askUser(turn: Turn, callId: string, { approval, review }: Plan): Promise<Decision> {
  turn.signal.throwIfAborted();
  const { editor } = turn.host;
  const { cautions = [], diff, prefixes } = approval ?? {};
  // The card shows the change too, so a diff editor that fails is no reason to fail the call.
  const report = (error: unknown): void => console.error(`The diff editor failed: ${describeError(error)}`);
  const decision = turn.decision(callId);
  if (review) editor?.openReview({ callId, ...review }).catch(report);
  turn.store.dispatch(actions.approvalRequested({ id: callId, approval: { cautions, diff, prefixes } }));
  try {
    return await decision;
  } finally {
    if (review) editor?.closeReview(callId).catch(report);
  }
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
