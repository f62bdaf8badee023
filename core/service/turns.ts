// A conversation's work, one piece at a time: its turns, and Stop.
import { setTimeout as sleep } from 'node:timers/promises';
import { compactOnRequest } from '../agent/context/compaction';
import { maxSummaryChars } from '../agent/context/fitting';
import { attachNamedFiles, gatherFacts } from '../agent/context/projectFacts';
import { buildPrompt } from '../agent/context/systemPrompt';
import { explore } from '../agent/explore';
import { hooksOf } from '../agent/hooks/hooks';
import { runLoop } from '../agent/loop';
import { sandboxWanted } from '../agent/policy';
import { recover } from '../agent/recovery';
import type { Scope, Step, Turn, TurnOutcome } from '../agent/turn';
import { deliverQueued, note } from '../agent/turn';
import type { Watcher } from '../agent/undo/watch';
import { describeError } from '../base/errors';
import { actions } from '../session/slice';
import type { ConversationChoices } from './choices';
import { sumUp } from './receipt';
import { askAboutServers, type Requests } from './requests';
import type { Shared } from './shared';

/** Undefined when there was nothing to do, or no turn was run. */
export type Done = Promise<TurnOutcome | undefined>;

interface TurnScope extends Scope {
  choices: ConversationChoices;
  watcher: Watcher;
}

export class Turns {
  /** Settles once all that has been asked for so far is done. */
  work: Promise<unknown> = Promise.resolve();
  /** How the latest work that did anything ended. A stale intent leaves it as it is. */
  lastOutcome: TurnOutcome | undefined;
  private stopper = new AbortController();
  private readonly hooks: Turn['hooks'];

  constructor(
    private readonly shared: Shared,
    private readonly scope: TurnScope,
    private readonly requests: Requests,
  ) {
    this.hooks = hooksOf(scope, scope.watcher);
  }

  /** Aborted by the next Stop. */
  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  stop(): undefined {
    const { host, store } = this.scope;
    // Abort first: that flushes the text which has arrived, and answers every request with no.
    this.stopper.abort();
    host.hosts.dropQuestions();
    this.stopper = new AbortController();
    if (store.session.running) store.dispatch(actions.abortStream());
  }

  inOrder(task: (signal: AbortSignal) => Done | Promise<void>): Done {
    const { signal } = this.stopper;
    this.requests.withdraw('conflict');
    const done = this.work.then(async () => {
      if (this.scope.store.session.readOnly) return undefined;
      const outcome = (await task(signal).catch((error: unknown) => this.reportFault(error))) ?? undefined;
      this.lastOutcome = outcome ?? this.lastOutcome;
      return outcome;
    });
    this.work = done;
    return done;
  }

  run(signal: AbortSignal, first?: Step): Promise<TurnOutcome> {
    return this.inTurn(signal, async (turn) => {
      if (first?.kind !== 'review') deliverQueued(turn);
      // A small model takes the list of the project's files for part of its task.
      await (turn.model.lean ? attachNamedFiles(turn) : gatherFacts(turn));
      return runLoop(turn, first);
    });
  }

  compact(focus: string | undefined, signal: AbortSignal): Done {
    const upTo = this.scope.store.session.history.length;
    // Noted first, so that the user's words stay in sight whatever becomes of the summary.
    if (focus) note(this.scope, { tone: 'info', forUser: `For the summary: ${focus}` });
    return this.inTurn(signal, (turn) => compactOnRequest(turn, upTo, maxSummaryChars(turn), focus));
  }

  /** Stop ends the wait, and so does picking another model. It goes by the clock, so a sleeping laptop loses no time. */
  async waitUntil(until: number, signal: AbortSignal): Promise<void> {
    const { store } = this.scope;
    const model = store.session.inForce?.model?.variant;
    store.dispatch(actions.turnStarted());
    store.dispatch(
      actions.waitChanged({ wait: { kind: 'retry', until, reason: 'The usage limit has been reached.' } }),
    );
    while (Date.now() < until && !signal.aborted && store.session.inForce?.model?.variant === model) await sleep(200);
    store.dispatch(actions.waitChanged({}));
  }

  private async inTurn(signal: AbortSignal, act: (turn: Turn) => Promise<TurnOutcome>): Promise<TurnOutcome> {
    const { host, store, watcher } = this.scope;
    if (signal.aborted) return 'stopped';
    store.dispatch(actions.turnStarted());
    const began = store.session;
    await askAboutServers(this.shared, host, signal);
    const turn = signal.aborted ? undefined : await this.turnFor(signal);
    if (turn && sandboxWanted(await host.settings()) === 'workspace') watcher.prepare(signal);
    const outcome = turn ? await act(turn) : 'failed';
    await watcher.look();
    await sumUp(this.scope, began, store.session.inForce?.mode === 'plan');
    store.dispatch(actions.turnEnded());
    return signal.aborted ? 'stopped' : outcome;
  }

  /** Undefined if there is no model to work with, which the user has then been told. */
  private async turnFor(signal: AbortSignal): Promise<Turn | undefined> {
    const { host, store, choices, watcher } = this.scope;
    const connected = await choices.connect(host.ask, signal).catch((error: unknown) => {
      if (!signal.aborted) note(this.scope, { tone: 'error', forUser: describeError(error), offer: 'setup' });
    });
    if (!connected || signal.aborted) return undefined;
    const { model, isCurrent } = connected;
    const current = async (): Promise<Turn | undefined> => (isCurrent() ? turn : this.turnFor(signal));
    const prompt = await buildPrompt(this.scope, model, this.shared.mcp, signal);
    const turn: Turn = { host, store, signal, model, prompt, current, explore, watcher, hooks: this.hooks };
    return turn;
  }

  /** Whatever threw, no call stays open and the user gets the reason. */
  private async reportFault(error: unknown): Promise<TurnOutcome> {
    const { store } = this.scope;
    const detail = describeError(error);
    const wasRunning = store.session.running;
    store.dispatch(actions.turnEnded());
    await recover(this.scope, { kind: 'interrupted', cause: 'fault', detail }).catch((second: unknown) => {
      console.error(`Could not settle the turn: ${describeError(second)}`);
      store.dispatch(actions.abortStream());
      store.dispatch(actions.replySettled());
    });
    note(this.scope, { tone: 'error', forUser: detail, offer: wasRunning ? 'retry' : undefined });
    return 'failed';
  }
}
