// Once a reply has ended: each of its calls is judged, and ends exactly once.
import { describeError } from '../errors';
import { parseArgs } from '../session/parseArgs';
import { findCall, isCutEnding, mayRun } from '../session/selectors';
import { actions, type CallEnd } from '../session/slice';
import type { Ending, Reply, ToolCall } from '../session/types';
import { describeEnding } from '../session/wording';
import type { Plan, Tool } from '../tools/tool';
import { checkArgs } from '../tools/toolbox';
import { resultRoom } from './budget';
import { holdPiece, salvage } from './salvage';
import type { Decision, Turn } from './turn';

type End = Omit<CallEnd, 'id'>;

export async function settleCalls(turn: Turn): Promise<void> {
  const { store } = turn;
  for (const { id } of store.session.reply?.calls ?? []) {
    const { reply } = store.session;
    const call = findCall(store.session, id);
    // Stop has canceled it already.
    if (!reply?.ending || call?.status !== 'generating') continue;
    const end = await settleCall(turn, reply, reply.ending, call).catch((error: unknown) =>
      failure(describeError(error)),
    );
    store.dispatch(actions.toolEnded({ id, ...end }));
  }
  store.dispatch(actions.replySettled());
}

async function settleCall(turn: Turn, reply: Reply, ending: Ending, call: ToolCall): Promise<End> {
  const tool = turn.tools.find(({ name }) => name === call.name);
  const takesNoArguments =
    tool && call.args.trim() === '' && ending.kind === 'normal' && tool.schema.safeParse({}).success;
  if (takesNoArguments) turn.store.dispatch(actions.argsDecoded({ id: call.id, args: '{}' }));

  const parsed = parseArgs(takesNoArguments ? '{}' : call.args);
  if (isCutEnding(ending) && !(mayRun(reply, call) && parsed.ok)) return salvage(turn, call, describeEnding(ending));
  if (!mayRun(reply, call)) return failure(`${describeEnding(ending)} No call of that reply was run.`);
  if (!parsed.ok)
    return failure(
      `The arguments could not be parsed, so the call did not run: ${parsed.error}.\nSend it again as valid JSON.`,
    );
  if (!tool)
    return failure(
      `There is no tool "${call.name}".\nThe tools are: ${turn.tools.map(({ name }) => name).join(', ')}.`,
    );

  const args = checkArgs(tool, parsed.args);
  turn.store.dispatch(actions.setToolGenerated({ id: call.id }));
  const end = await execute(turn, call.id, tool, args).catch((error: unknown) =>
    turn.signal.aborted && wasAborted(error) ? stoppedInTime() : failure(describeError(error)),
  );
  return end.status === 'done' || turn.signal.aborted ? end : holdPiece(turn, call, end);
}

/** The only place where a tool runs. */
async function execute(turn: Turn, id: string, tool: Tool, args: unknown): Promise<End> {
  const { host, store, signal } = turn;
  const requireStatus = (status: ToolCall['status']): void => {
    signal.throwIfAborted();
    if (findCall(store.session, id)?.status !== status) throw new Error('Only a whole call runs, and this one is not.');
  };
  requireStatus('generated');
  const plan = await tool.plan(args, {
    host,
    store,
    settings: await host.settings(),
    signal,
    callId: id,
    room: resultRoom(turn.model),
  });
  const decision = await approve(turn, id, plan);
  if (!decision.accepted) return rejection(decision.reason);

  store.dispatch(actions.toolStarted({ id }));
  requireStatus('calling');
  if (plan.approval) store.flush();
  return { status: 'done', ...(await plan.run()) };
}

async function approve(turn: Turn, callId: string, { approval, review }: Plan): Promise<Decision> {
  if (!approval) return { accepted: true };
  const { waivedBy, ...shown } = approval;
  const { approve: mode } = await turn.host.settings();
  if (mode === 'all' || mode === waivedBy) return { accepted: true };

  turn.signal.throwIfAborted();
  const { editor } = turn.host;
  // The card shows the change too, so a diff editor that fails is no reason to fail the call.
  const report = (error: unknown): void => console.error(`The diff editor failed: ${describeError(error)}`);
  const decision = turn.decision(callId);
  if (review) editor?.openReview({ callId, ...review }).catch(report);
  turn.store.dispatch(actions.approvalRequested({ id: callId, approval: shown }));
  try {
    return await decision;
  } finally {
    if (review) editor?.closeReview(callId).catch(report);
  }
}

function wasAborted(error: unknown): boolean {
  return error instanceof Error && (error.name === 'AbortError' || wasAborted(error.cause));
}

function stoppedInTime(): End {
  return {
    status: 'canceled',
    result: { text: 'The user stopped this call before it had any effect.', summary: 'Interrupted' },
  };
}

function rejection(reason: string | undefined): End {
  const text = `The user rejected this call, so it did not run. ${reason ? `Reason: ${reason}` : 'Do not send it again unchanged.'}`;
  return { status: 'canceled', result: { text, summary: reason ? `Rejected: ${reason}` : 'Rejected' } };
}

function failure(text: string): End {
  return { status: 'errored', result: { text, summary: text.split('\n', 1).join('').slice(0, 400) } };
}
