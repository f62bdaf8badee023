// Once a reply has ended: each of its calls is judged, and ends exactly once.

import { describeError } from '../base/errors';
import { scan } from '../salvage/scanner';
import { type ParsedArgs, parseArgs } from '../session/parseArgs';
import { findCall, isCutEnding, mayRun } from '../session/selectors';
import { actions, type CallOutcome } from '../session/slice';
import type { Ending, Reply, ToolCall } from '../session/types';
import { describeEnding } from '../session/wording';
import { checkArgs, judgeUnknownArgs, rightCall } from '../tools/checkArgs';
import { respell, toolCalled } from '../tools/respell';
import { callableTools, shownSpec, toolSpec } from '../tools/toolbox';
import { maskerFor } from '../workspace/secrets/masking';
import { updateDescription } from './deltas';
import { PieceRefused } from './drafts/joinPiece';
import { holdPiece, refusePiece, salvage } from './drafts/salvage';
import { throwIfRefused } from './policy';
import type { Turn } from './turn';

const SUMMARY_LENGTH = 400;
const MAX_AT_ONCE = 4;

const STOPPED_IN_TIME: CallOutcome = {
  status: 'canceled',
  result: { text: 'The user stopped this call before it finished.', summary: 'Interrupted' },
};

const REPEATED: CallOutcome = {
  status: 'canceled',
  result: {
    text: 'This is the same call as the one before it, so it was not run again.',
    summary: 'Skipped: sent twice',
  },
};

export async function settleCalls(turn: Turn): Promise<void> {
  const calls = turn.store.session.reply?.calls ?? [];
  for (const { id } of calls) updateDescription(turn.store, id);
  for (const group of await inGroups(turn, calls)) {
    await Promise.all(group.map((id) => endCall(turn, id)));
  }
  turn.store.dispatch(actions.replySettled());
}

/** The ids of the calls in order, with those together that run at once. */
async function inGroups({ prompt: { tools }, model, signal }: Turn, calls: ToolCall[]): Promise<string[][]> {
  const mayShare = (call?: ToolCall): boolean => Boolean(call && toolCalled(call.name, tools)?.traits.sideBySide);
  const joinsLast = calls.map((call, index) => index > 0 && mayShare(call) && mayShare(calls[index - 1]));
  const size = joinsLast.includes(true) ? Math.min(MAX_AT_ONCE, (await model.slots?.(signal)) ?? MAX_AT_ONCE) : 1;
  const groups: string[][] = [];
  for (const [index, { id }] of calls.entries()) {
    const last = groups.at(-1);
    if (last && joinsLast[index] && last.length < size) last.push(id);
    else groups.push([id]);
  }
  return groups;
}

async function endCall(turn: Turn, id: string): Promise<void> {
  const { store } = turn;
  const { reply } = store.session;
  const call = findCall(store.session, id);
  // Stop has canceled it already.
  if (!reply?.ending || call?.status !== 'generating') return;
  const outcome = await settleCall(turn, reply, reply.ending, call).catch(failure);
  const endedByStop = findCall(store.session, id)?.status === 'canceled';
  if (!endedByStop) store.dispatch(actions.toolEnded({ id, ...outcome }));
  else if (outcome.draft?.whole) store.dispatch(actions.draftUpdated(outcome.draft));
}

/** Throws to refuse the call. */
async function settleCall(turn: Turn, reply: Reply, ending: Ending, arrived: ToolCall): Promise<CallOutcome> {
  const { store, signal } = turn;
  const { tools } = turn.prompt;
  const { call, parsed } =
    ending.kind === 'normal' ? respelt(turn, arrived) : { call: arrived, parsed: parseArgs(arrived.args) };
  const tool = callableTools(tools).find(({ name }) => name === call.name);
  // An earlier call can be unfinished where calls interleave. One with a mistake in it is malformed, not cut.
  const isUnfinished = (): boolean => !parsed.ok && scan(call.args).unfinished;
  if (isCutEnding(ending) && (!mayRun(reply, call) || isUnfinished()))
    return salvage(turn, call, describeEnding(ending));
  if (!mayRun(reply, call)) throw new Error(`${describeEnding(ending)} No call of that reply was run.`);
  if (!parsed.ok) {
    const advice = `Send valid JSON, with every quote inside a string escaped.${tool ? ` ${rightCall(tool)}` : ''}`;
    throw new Error(`The arguments could not be parsed, so the call did not run: ${parsed.error}.\n${advice}`);
  }
  if (repeatsPrevious(reply, call)) return REPEATED;
  // Tools that the mode forbids are not on offer, so that is the likeliest reason for a missing one.
  // Whether a command may run depends on its sandbox, which is ruled on later.
  if (tool?.traits.kind !== 'command') throwIfRefused(tool?.traits.kind ?? 'remote', await turn.host.settings());
  if (!tool) throw new Error(`There is no tool "${call.name}".\nUse: ${tools.map(({ name }) => name).join(', ')}.`);

  const args = checkArgs(tool, parsed.args);
  const remark = judgeUnknownArgs(tool, parsed.args);
  store.dispatch(actions.setToolGenerated({ id: call.id }));
  let outcome: CallOutcome;
  try {
    const { execute } = await import('./execute');
    outcome = await execute(turn, call.id, tool, args);
  } catch (error) {
    if (error instanceof PieceRefused) return refusePiece(error.piece);
    outcome = signal.aborted && wasAborted(error) ? STOPPED_IN_TIME : failure(error);
  }
  if (remark) return { ...outcome, result: { ...outcome.result, text: `${outcome.result.text}\n${remark}` } };
  if (outcome.status === 'done') return outcome;
  const why = outcome.status === 'errored' ? 'failed' : signal.aborted ? 'stopped' : 'rejected';
  return holdPiece(turn, call, outcome, why);
}

function respelt({ store, prompt: { tools } }: Turn, call: ToolCall): { call: ToolCall; parsed: ParsedArgs } {
  const { name, args } = respell(call, callableTools(tools).map(shownSpec));
  if (name !== call.name || args !== call.args) {
    store.dispatch(actions.callRespelt({ id: call.id, name, args }));
    updateDescription(store, call.id);
  }
  // The history keeps the form that the model was shown, and the tool gets its own.
  return { call: { ...call, name, args }, parsed: respell({ name, args }, callableTools(tools).map(toolSpec)).parsed };
}

function repeatsPrevious({ calls }: Reply, { id, name, args }: ToolCall): boolean {
  const previous = calls[calls.findIndex((call) => call.id === id) - 1];
  return previous?.name === name && previous.args === args;
}

function wasAborted(error: unknown): boolean {
  return error instanceof Error && (error.name === 'AbortError' || wasAborted(error.cause));
}

function failure(error: unknown): CallOutcome {
  const text = maskerFor().mask(describeError(error));
  return { status: 'errored', result: { text, summary: text.split('\n', 1).join('').slice(0, SUMMARY_LENGTH) } };
}
