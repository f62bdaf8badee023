// The only place where a tool runs.

import { findCall } from '../session/selectors';
import { actions, type CallOutcome } from '../session/slice';
import type { CallStatus, Sandboxing, ToolCall, ToolResult } from '../session/types';
import type { Effect, Outcome, Plan, Tool, ToolContext } from '../tools/tool';
import { withKeysHidden, withSecretsHidden } from '../tools/tool';
import { askUser, leavesNothing, recallRevision, revisionOf } from './approval';
import { maxInstructionChars, maxResultChars } from './context/budget';
import { nestedInstructions } from './context/instructions';
import { planChange } from './drafts/planChange';
import { type Ruling, rule, sandboxWanted } from './policy';
import { type Scope, type Turn, warn } from './turn';

const ALL_LEFT_OUT = 'Every change was left out.';

/** Plans a call that has passed the gate, gets approval for it, and runs it. Throws what the tool throws. */
export async function execute(turn: Turn, callId: string, tool: Tool, args: unknown): Promise<CallOutcome> {
  const { store, signal } = turn;
  const requireStatus = (status: CallStatus): ToolCall => {
    signal.throwIfAborted();
    const call = findCall(store.session, callId);
    if (call?.status !== status) throw new Error('Only a whole call runs, and this one is not.');
    return call;
  };
  const call = requireStatus('generated');
  const plan = await tool.plan(args, toolContext(turn, callId));
  const files = plan.effects.flatMap((effect) => ('path' in effect ? effect.path : []));
  const { permission, forModel } = await turn.hooks.beforeCall(call, args, files, signal);
  const ruling = unlessRefused(await ruleOn(turn, plan.effects, permission));
  if (plan.review) await recallRevision(turn, callId, plan.review);
  const ruleAgain = (): Promise<Ruling> => ruleOn(turn, plan.effects, permission);
  const answer = ruling.verdict === 'ask' ? await askUser(turn, callId, plan, ruling, ruleAgain) : undefined;
  if (answer?.choice === 'reject') return rejection(answer.text);
  const revision = revisionOf(turn, callId);
  if (plan.review && (await leavesNothing(plan.review, revision))) {
    store.dispatch(actions.callRejected());
    return rejection(ALL_LEFT_OUT);
  }

  // The mode may have changed while the user was deciding.
  const latest = answer ? unlessRefused(await ruleAgain()) : ruling;
  const sandbox = latest.sandbox ?? ruling.sandbox;
  const warning = ruling.verdict === 'allow' && ruling.cautions.length > 0 ? ruling.cautions.join(' ') : undefined;
  store.dispatch(actions.toolStarted({ id: callId, warning, sandbox }));
  requireStatus('calling');
  if (tool.traits.kind !== 'read') store.flush();
  const { result, draft } = await (plan.effects.some(({ kind }) => kind === 'command' || kind === 'remote')
    ? runWatched(turn, callId, plan, sandbox, answer !== undefined)
    : plan.run({ revision }));
  const readsSecretFile = plan.effects.some((effect) => effect.kind === 'read' && effect.cautions.length > 0);
  const shown = readsSecretFile ? withKeysHidden(result) : withSecretsHidden(result, turn.host.sandbox.secrets);
  const fromHooks = [forModel, await turn.hooks.afterCall(call, args, files, shown, signal)].filter(Boolean);
  return {
    status: 'done',
    result: await withInstructions(turn, { ...shown, text: [shown.text, ...fromHooks].join('\n') }),
    draft,
  };
}

/** Runs what does not say which files it changes. */
async function runWatched(
  turn: Turn,
  callId: string,
  plan: Plan,
  sandboxing: Sandboxing | undefined,
  isApproved: boolean,
): Promise<Outcome> {
  const { host, store, signal } = turn;
  const { writablePaths, visiblePaths } = await host.settings();
  const run = (uncovered: string[]): Promise<Outcome> =>
    plan.run({ sandbox: sandboxing && { sandboxing, uncovered, writablePaths, visiblePaths } });
  if (sandboxing === 'readOnly') return run([]);

  const command = plan.effects.find((effect) => effect.kind === 'command');
  async function withoutUndo(cause: string): Promise<void> {
    const why = `Undo could not take this back, because no snapshot of the workspace could be taken: ${cause}.`;
    // Auto runs unasked only what it can take back.
    if (!command || !sandboxing || isApproved)
      store.dispatch(actions.toolStarted({ id: callId, warning: why, sandbox: sandboxing }));
    else if (!(await permit(turn, callId, { ...command, cautions: [why] }))) throw new Error(`It was not run. ${why}`);
  }
  const watched = (): Promise<Outcome> =>
    turn.watcher.during({ callId, signal, sandboxed: sandboxing !== undefined, withoutUndo }, run);
  if (!command || !sandboxing) return watched();

  const { guardingGit } = await import('./undo/halfDone');
  const { outcome, stoppedBy } = await guardingGit(turn, callId, watched);
  if (!stoppedBy || signal.aborted) return outcome;
  const why = `Git could not change ${stoppedBy} in the sandbox, so all that the command did was taken back.`;
  if (!(await permit(turn, callId, { ...command, unsandboxed: true, cautions: [why] })))
    throw new Error(`${why} It needs the user's approval to run outside the sandbox, and did not get it.`);
  return runWatched(turn, callId, plan, undefined, true);
}

async function ruleOn({ host, store }: Scope, effects: Effect[], byHook?: 'allow' | 'ask'): Promise<Ruling> {
  const settings = await host.settings();
  const needsSandbox = sandboxWanted(settings) && effects.some(({ kind }) => kind === 'command');
  return rule(effects, settings, {
    allowedHosts: effects.some(({ kind }) => kind === 'web') ? await host.hosts.rules() : [],
    byHook,
    replyAccepted: store.session.reply?.accepted,
    replyRejected: store.session.reply?.rejected,
    sandboxProblem: needsSandbox ? await host.sandbox.problem(host.roots) : undefined,
  });
}

function unlessRefused(ruling: Ruling): Exclude<Ruling, { verdict: 'refuse' }> {
  if (ruling.verdict === 'refuse') throw new Error(ruling.reason);
  return ruling;
}

async function permit(turn: Turn, callId: string, effect: Effect, ...why: string[]): Promise<boolean> {
  const ruleAgain = (): Promise<Ruling> => ruleOn(turn, [effect]);
  const ruling = unlessRefused(await ruleAgain());
  if (ruling.verdict === 'allow') return true;
  const asking = { ...ruling, cautions: [...why, ...ruling.cautions] };
  const { choice } = await askUser(turn, callId, { effects: [effect] }, asking, ruleAgain);
  turn.signal.throwIfAborted();
  turn.store.dispatch(actions.toolStarted({ id: callId, sandbox: ruling.sandbox }));
  return choice !== 'reject' && (await ruleAgain()).verdict !== 'refuse';
}

function toolContext(turn: Turn, callId: string): ToolContext {
  const { host, store, signal, model } = turn;
  const maxChars = maxResultChars(model);
  return {
    machine: host,
    background: host.background,
    sandbox: host.sandbox,
    hosts: host.hosts,
    signal,
    maxChars,
    lean: model.lean,
    history: () => store.session.history,
    ask: host.ask,
    progress: (text) => store.dispatch(actions.toolPrinted({ id: callId, text })),
    planChange: (change) => planChange(change, { host, store, signal, callId, maxChars }),
    permit: (effect, why) => permit(turn, callId, effect, why),
    explore: (question) => turn.explore(turn, callId, question),
  };
}

/** A folder's instructions reach the model with the first file that it touches there. */
async function withInstructions(turn: Turn, result: ToolResult): Promise<ToolResult> {
  if (!result.fileSeen) return result;
  // The call has done its work by now, and must not be reported as failed.
  const instructions = await nestedInstructions(turn, result.fileSeen.file, maxInstructionChars(turn.model)).catch(
    (error: unknown) => warn(turn, "Could not look for a folder's instructions", error),
  );
  if (!instructions?.length) return result;
  return {
    ...result,
    text: `${result.text}\n\n${instructions.map(({ text }) => text).join('\n')}`,
    instructions: instructions.map(({ path }) => path),
  };
}

function rejection(reason: string | undefined): CallOutcome {
  const why = reason ? `Reason: ${reason}` : 'Do not send it again unchanged.';
  const summary = reason ? `Rejected: ${reason}` : 'Rejected';
  return { status: 'canceled', result: { text: `The user rejected this call, so it did not run. ${why}`, summary } };
}
