import { compact } from '../agent/context/compaction';
import { summaryRoom } from '../agent/context/fitting';
import { measureAgain, measureTurn } from '../agent/context/meter';
import { attachNamedFiles } from '../agent/context/namedFiles';
import { gatherFacts } from '../agent/context/projectFacts';
import { turnSetting } from '../agent/context/setting';
import { discardDraft, keepDraft, saveText, showDraft, undoDiscard } from '../agent/drafts/choices';
import { draftFromKept } from '../agent/drafts/kept';
import { resumeDraft, resumeReply } from '../agent/drafts/resume';
import { explore } from '../agent/explore';
import { runLoop } from '../agent/loop';
import { CRASH, recover } from '../agent/recovery';
import { type Decision, deliverQueued, note, type Scope, type Step, type Turn, type TurnOutcome } from '../agent/turn';
import { describeError } from '../base/errors';
import type { SessionStore } from '../journal/sessionStore';
import type { DraftRef, Intent, SendIntent } from '../protocol/intents';
import type { Draft } from '../salvage/types';
import { findCall, findDraft, handAttached, hasContent, resumeBlock } from '../session/selectors';
import { actions } from '../session/slice';
import { describeEnding } from '../session/wording';
import type { McpServers } from '../tools/mcp/servers';
import { BackgroundCommands } from '../workspace/exec/background';
import type { ConversationHost } from '../workspace/host';
import { composeMessage } from './compose';
import { replaceMessage, rewind } from './rewind';
import { redo, undoChanges } from './undo';

/** Undefined when there was nothing to do, or no turn was run. */
type Done = Promise<TurnOutcome | undefined>;

/** Takes the user's intents for one session. Stop and answers act at once; all else takes its turn. */
export class Conversation implements Scope {
  readonly background = new BackgroundCommands((commands) =>
    this.store.dispatch(actions.backgroundChanged({ commands })),
  );
  private work: Promise<unknown> = Promise.resolve();
  /** How the latest work that did anything ended. A stale intent leaves it as it is. */
  private lastOutcome: TurnOutcome | undefined;
  private readonly continuing = new Set<string>();
  private readonly allowedHosts = new Set<string>();
  private measurings = 0;
  private stopper = new AbortController();
  private asking: { callId: string; answer(decision: Decision): void } | undefined;

  constructor(
    readonly host: ConversationHost,
    readonly store: SessionStore,
    private readonly mcp?: McpServers,
  ) {}

  /** Settles what an earlier process left open. `stopped`: it was ended for not answering Stop. */
  recover(stopped = false): Done {
    return this.inOrder(async () => {
      if (stopped) this.store.dispatch(actions.abortStream());
      await recover(this, CRASH);
    });
  }

  /** Resolves when the intent's work is done, and never rejects. */
  async handle(intent: Intent): Done {
    switch (intent.type) {
      case 'stop':
        return this.stop();
      case 'accept':
      case 'acceptAll':
        return this.answer(intent.callId, { accepted: true, all: intent.type === 'acceptAll' });
      case 'editProposal':
        return void this.store.dispatch(actions.proposalEdited({ id: intent.callId, edited: intent.edited }));
      case 'chooseHunk': {
        const { callId: id, before, taken } = intent;
        return void this.store.dispatch(actions.hunkChosen({ id, before, taken }));
      }
      case 'reject':
        return this.answer(intent.callId, { accepted: false, reason: intent.reason });
      case 'sendToBackground':
        if (findCall(this.store.session, intent.callId)?.status === 'calling') this.background.foreground?.detach();
        return undefined;
      case 'stopCommand':
        return void (await this.background.stopForUser(intent.backgroundId));
      case 'send':
        if (!hasContent(intent) && !intent.replaces) return undefined;
        if (this.store.session.running && !intent.replaces) return this.queue(intent);
        return this.inOrder((signal) => this.send(intent, signal));
      case 'withdraw':
        return void this.store.dispatch(actions.messageWithdrawn({ id: intent.messageId }));
      case 'rewind':
        return this.thenMeasure(() => rewind(this, intent.messageId, intent.files));
      case 'compact':
        return this.inOrder((signal) => this.compact(intent.focus, signal));
      case 'measure':
        return this.measure();
      case 'goOn':
        return this.inOrder((signal) => this.goOn(intent.noteId, signal));
      case 'continue':
        return this.withDraft(intent, (draft, signal) => this.continue(draft, signal));
      case 'discard':
        return this.withDraft(intent, async (draft) => discardDraft(this, draft));
      case 'keep':
        return this.withDraft(intent, (draft) => keepDraft(this, draft));
      case 'showDraft':
        return this.withDraft(intent, async (draft) => void showDraft(this, draft));
      case 'undoDiscard':
        return this.inOrder(async () => undoDiscard(this, intent.draftId));
      case 'continueKept':
        return this.continueKept(intent.file);
      case 'saveText':
        return this.inOrder(() => saveText(this, intent.source, intent.file));
      case 'undo':
        return this.inOrder(() => undoChanges(this, intent.changeIds));
      case 'redo':
        return this.thenMeasure(() => redo(this, intent.noteId));
    }
  }

  async close(): Promise<void> {
    this.stop();
    await this.work;
    await this.background.endAll();
    this.store.close();
  }

  private stop(): undefined {
    // Abort first: that flushes the text which has arrived.
    this.stopper.abort();
    this.stopper = new AbortController();
    if (this.store.session.running) this.store.dispatch(actions.abortStream());
    this.asking?.answer({ accepted: false });
  }

  private answer(callId: string, decision: Decision): undefined {
    if (this.asking?.callId === callId) this.asking.answer(decision);
  }

  private async send({ replaces, text, images, attachments }: SendIntent, signal: AbortSignal): Done {
    const replaced = replaces ? replaceMessage(this, replaces) : undefined;
    if (replaces && !replaced) return undefined;
    const message = await composeMessage(
      this.host,
      {
        text,
        images: images ?? replaced?.images,
        attachments: attachments ?? (replaced && handAttached(replaced)),
      },
      this.mcp,
    );
    // What waits in the queue was typed after the message that is replaced, so the turn delivers it after this one.
    if (!replaced) deliverQueued(this);
    this.store.dispatch(actions.userSpoke({ ...message, changesBefore: replaced?.changesBefore }));
    return this.runTurn(signal);
  }

  /** The running turn delivers it at its next step. If that turn finishes first, a new one does. */
  private async queue(typed: SendIntent): Done {
    const { stopper } = this;
    this.store.dispatch(actions.messageQueued(await composeMessage(this.host, typed, this.mcp)));
    // After Stop, a failure or a cut the user has something to look at first, so the message waits.
    if (stopper.signal.aborted) return undefined;
    return this.inOrder(async (signal) => {
      const isDue = this.lastOutcome === 'finished' && this.store.session.queued.length > 0;
      return isDue ? this.runTurn(signal) : undefined;
    });
  }

  private compact(focus: string | undefined, signal: AbortSignal): Done {
    const { history, trim } = this.store.session;
    const upTo = history.length;
    // Noted first, so that the user's words stay in sight whatever becomes of the summary.
    if (focus) note(this, { tone: 'info', forUser: `For the summary: ${focus}` });
    return this.inTurn(signal, async (turn) => {
      if (history.slice(trim.summary?.upTo).every(({ kind }) => kind === 'note')) {
        note(turn, { tone: 'info', forUser: 'There is nothing to compact.' });
        return 'finished';
      }
      const failure = await compact(turn, { upTo, room: summaryRoom(turn), makeDo: 'never', focus });
      if (!failure) measureTurn(turn);
      else if (!signal.aborted)
        note(turn, { tone: 'error', forUser: `No summary came, so nothing was changed. ${describeEnding(failure)}` });
      return failure ? 'failed' : 'finished';
    });
  }

  /** It waits for no other work and holds none up, since it may have to ask a server that is slow. */
  private async measure(): Done {
    const asked = ++this.measurings;
    const model = await this.host.model(this.stopper.signal).catch((error: unknown) => {
      // The next message reports it where the user can act on it.
      console.error(`Could not measure the window: ${describeError(error)}`);
    });
    const { running, readOnly } = this.store.session;
    if (model && asked === this.measurings && !running && !readOnly)
      measureAgain(this, { model: model.name, window: model.limits.window });
    return undefined;
  }

  /** For work that may leave another history behind. */
  private thenMeasure(task: () => Done): Done {
    return this.inOrder(async () => {
      const outcome = await task();
      if (outcome === 'finished') measureAgain(this);
      return outcome;
    });
  }

  private async goOn(noteId: string, signal: AbortSignal): Done {
    const last = this.store.session.history.at(-1);
    if (last?.kind !== 'note' || last.id !== noteId || !last.offer) return undefined;
    // A note that tells the model of a cut is followed by the request to go on.
    if (last.forModel) resumeReply(this);
    return this.runTurn(signal);
  }

  private async continue(draft: Draft, signal: AbortSignal): Done {
    const blocked = !draft.whole && resumeBlock(this.store.session, (await this.host.settings()).maxResumes);
    const step = blocked || signal.aborted ? undefined : await resumeDraft(this, draft);
    return step ? this.runTurn(signal, step) : 'cut';
  }

  /** A kept file has no revision to tell a second click by, so one is ignored while the first is at work. */
  private async continueKept(file: string): Done {
    if (this.continuing.has(file)) return undefined;
    this.continuing.add(file);
    const done = this.inOrder(async (signal) => {
      const draft = await draftFromKept(this, file);
      return draft && this.continue(draft, signal);
    });
    return done.finally(() => this.continuing.delete(file));
  }

  private runTurn(signal: AbortSignal, first?: Step): Promise<TurnOutcome> {
    return this.inTurn(signal, async (turn) => {
      if (!first?.reviewing) deliverQueued(turn);
      // A small model takes the list of the project's files for part of its task.
      await (turn.model.lean ? attachNamedFiles(turn) : gatherFacts(turn));
      return runLoop(turn, first);
    });
  }

  private async inTurn(signal: AbortSignal, act: (turn: Turn) => Promise<TurnOutcome>): Promise<TurnOutcome> {
    const { host, store, background, allowedHosts } = this;
    if (signal.aborted) return 'stopped';
    store.dispatch(actions.turnStarted());
    const model = await host.model(signal).catch((error: unknown) => {
      if (!signal.aborted) note(this, { tone: 'error', forUser: describeError(error), offer: 'setup' });
    });
    const decision = (callId: string): Promise<Decision> => this.decision(callId);
    const setting = model && (await turnSetting(this, model, this.mcp, signal));
    const means = { host, store, background, allowedHosts, signal, decision, explore };
    const outcome = model && setting ? await act({ ...means, model, ...setting }) : 'failed';
    store.dispatch(actions.turnEnded());
    return signal.aborted ? 'stopped' : outcome;
  }

  private decision(callId: string): Promise<Decision> {
    return new Promise<Decision>((answer) => {
      this.asking = { callId, answer };
    }).finally(() => {
      this.asking = undefined;
    });
  }

  private withDraft({ draftId, revision }: DraftRef, act: (draft: Draft, signal: AbortSignal) => Done): Done {
    return this.inOrder(async (signal) => {
      const draft = findDraft(this.store.session, draftId);
      return draft?.revision === revision ? act(draft, signal) : undefined;
    });
  }

  private inOrder(task: (signal: AbortSignal) => Done | Promise<void>): Done {
    const { signal } = this.stopper;
    const done = this.work.then(async () => {
      if (this.store.session.readOnly) return undefined;
      const outcome = (await task(signal).catch((error: unknown) => this.reportFault(error))) ?? undefined;
      this.lastOutcome = outcome ?? this.lastOutcome;
      return outcome;
    });
    this.work = done;
    return done;
  }

  /** Whatever threw, no call stays open and the user gets the reason. */
  private async reportFault(error: unknown): Promise<TurnOutcome> {
    const detail = describeError(error);
    const wasRunning = this.store.session.running;
    this.store.dispatch(actions.turnEnded());
    await recover(this, { kind: 'interrupted', cause: 'fault', detail }).catch((second: unknown) => {
      console.error(`Could not settle the turn: ${describeError(second)}`);
      this.store.dispatch(actions.abortStream());
      this.store.dispatch(actions.replySettled());
    });
    note(this, { tone: 'error', forUser: detail, offer: wasRunning ? 'retry' : undefined });
    return 'failed';
  }
}
