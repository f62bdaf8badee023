// The only place where a tool runs.
import { describeError } from '../base/errors';
import { findCall } from '../session/selectors';
import { actions, type CallOutcome } from '../session/slice';
import type { Approval, CallStatus, ToolResult } from '../session/types';
import type { Plan, Tool, ToolContext } from '../tools/tool';
import { instructionsRoom, resultRoom } from './context/budget';
import { nestedInstructions } from './context/instructions';
import { planChange } from './drafts/planChange';
import { rule, throwIfRefused } from './policy';
import type { Decision, Turn } from './turn';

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
  const ruling = rule(plan.effects, await host.settings());
  if (ruling.verdict === 'refuse') throw new Error(ruling.reason);
  const decision: Decision = ruling.verdict === 'ask' ? await askUser(turn, callId, plan, ruling) : { accepted: true };
  if (!decision.accepted) return rejection(decision.reason);

  // The mode may have changed while the user was deciding.
  if (ruling.verdict === 'ask') throwIfRefused(tool.face.kind, await host.settings());
  const warning = ruling.verdict === 'allow' && ruling.cautions.length > 0 ? ruling.cautions.join(' ') : undefined;
  store.dispatch(actions.toolStarted({ id: callId, warning }));
  requireStatus('calling');
  if (tool.face.kind !== 'read') store.flush();
  const { result, draft } = await plan.run(decision.edited);
  return { status: 'done', result: await withInstructions(turn, result), draft };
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

async function askUser(
  turn: Turn,
  callId: string,
  { proposal }: Plan,
  { cautions, prefixes }: Approval,
): Promise<Decision> {
  turn.signal.throwIfAborted();
  const { editor } = turn.host;
  // The card shows the change too, so a diff editor that fails is no reason to fail the call.
  const report = (error: unknown): void => console.error(`The diff editor failed: ${describeError(error)}`);
  const decision = turn.decision(callId);
  if (proposal) editor?.openReview({ callId, ...proposal.review }).catch(report);
  const approval = { cautions, diff: proposal?.diff, prefixes };
  turn.store.dispatch(actions.approvalRequested({ id: callId, approval }));
  try {
    return await decision;
  } finally {
    if (proposal) editor?.closeReview(callId).catch(report);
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
