import { measureAgain } from '../agent/context/meter';
import { discardDraft, keepDraft, saveText, showDraft, undoDiscard } from '../agent/drafts/choices';
import { draftFromKept } from '../agent/drafts/kept';
import { resumeDraft, resumeReply } from '../agent/drafts/resume';
import { CRASH, recover } from '../agent/recovery';
import type { Scope } from '../agent/turn';
import { deliverQueued } from '../agent/turn';
import { Watcher } from '../agent/undo/watch';
import { KeyedQueue } from '../base/async';
import { describeError, logFailure } from '../base/errors';
import type { SessionStore } from '../journal/sessionStore';
import { findSlashCommand } from '../protocol/composer';
import type { AnswerIntent, Intent, ReviewIntent, SendIntent } from '../protocol/intents';
import { requestFor } from '../session/requests';
import { asTyped, findCall, hasContent, resumeBlock } from '../session/selectors';
import { actions } from '../session/slice';
import type { Composed, Draft, UserMessage } from '../session/types';
import type { ConversationHost } from '../workspace/host';
import { ConversationChoices } from './choices';
import { mayNameMcpServer } from './mcpLibrary';
import { composeMessage } from './prompts';
import { askAboutServers, Requests, startServer } from './requests';
import { Review } from './review';
import type { Shared } from './shared';
import { runSlashCommand } from './slashCommands';
import { type Done, Turns } from './turns';
import { redo, replaceMessage, rewind, undoChanges } from './undo';

/** Takes the user's intents for one session. Stop, answers and choices act at once; all else takes its turn. */
export class Conversation implements Scope {
  readonly host: ConversationHost;
  readonly choices: ConversationChoices;
  readonly watcher = new Watcher(this);
  readonly review = new Review(this);
  private readonly requests: Requests;
  private readonly turns: Turns;
  /** Messages are read one after another, so that one with a large attachment is not overtaken. */
  private readonly typing = new KeyedQueue();
  private readonly continuing = new Set<string>();
  private measurings = 0;

  /** `sendTo` hands a message to another conversation. */
  constructor(
    private readonly shared: Shared,
    readonly store: SessionStore,
    private readonly sendTo: (sessionId: string, message: SendIntent) => Promise<void>,
  ) {
    this.choices = new ConversationChoices(shared, store);
    this.requests = new Requests(store);
    this.host = shared.hostFor(store, this.choices, (question, until) =>
      this.requests.ask(question, AbortSignal.any([this.turns.signal, ...(until ? [until] : [])])),
    );
    this.turns = new Turns(shared, this, this.requests);
  }

  /** Settles what an earlier process left open. `stopped`: it was ended for not answering Stop. */
  async recover(stopped = false): Done {
    await this.choices.load();
    return this.turns.inOrder(async () => {
      if (stopped) this.store.dispatch(actions.abortStream());
      await this.watcher.recover();
      await recover(this, CRASH);
    });
  }

  /** Resolves when the intent's work is done, and never rejects. */
  handle(intent: Intent): Done {
    return this.act(intent).catch((error: unknown) => {
      this.store.dispatch(actions.warned({ warning: describeError(error) }));
      return 'failed';
    });
  }

  async close(): Promise<void> {
    this.turns.stop();
    await this.turns.work;
    await this.host.background.endAll();
    this.host.sandbox.close();
    await this.watcher.close();
    this.host.images.saveLost();
    // A draft is only said to be waiting once it is known to be on disk.
    if (this.store.session.drafts.length > 0 && !this.store.session.readOnly) this.store.flush();
    this.store.close();
  }

  private async act(intent: Intent): Done {
    const { store, host } = this;
    switch (intent.type) {
      case 'stop':
        return this.turns.stop();
      case 'answer':
        return this.requests.answer(intent.requestId, intent) ? undefined : this.settleDraft(intent);
      case 'choose':
        return void (await this.choices.pick(intent));
      case 'editProposal':
        return void store.dispatch(actions.proposalEdited({ id: intent.callId, edited: intent.edited }));
      case 'chooseHunk':
        return void store.dispatch(actions.hunkChosen({ id: intent.callId, ...intent }));
      case 'sendToBackground':
        if (findCall(store.session, intent.callId)?.status === 'calling') host.background.foreground?.detach();
        return undefined;
      case 'stopCommand':
        return void (await host.background.stopForUser(intent.backgroundId));
      case 'startMcpServer':
        return void (await startServer(this.shared, host, intent.name));
      case 'send': {
        const slash = findSlashCommand(intent.text);
        if (!slash) return this.say(intent);
        const means = { conversation: this, ui: this.shared.host.ui, sendTo: this.sendTo };
        return runSlashCommand(slash, intent, { ...means, say: (message) => this.say(message) });
      }
      case 'sendQueued':
        return this.turns.inOrder(async (signal) =>
          store.session.queued.length > 0 ? this.turns.run(signal) : undefined,
        );
      case 'withdraw':
        return void store.dispatch(actions.messageWithdrawn({ id: intent.messageId }));
      case 'rewind':
        return this.thenMeasure(() => this.upToDate(() => rewind(this, intent.messageId, intent.files)));
      case 'compact':
        return this.turns.inOrder((signal) => this.turns.compact(intent.focus, signal));
      case 'measure':
        return this.measure();
      case 'goOn':
        return this.turns.inOrder((signal) => this.goOn(intent, signal));
      case 'carryOut':
        return this.carryOut(intent);
      case 'showDraft':
        return this.turns.inOrder(async () => showDraft(this, intent.draftId));
      case 'undoDiscard':
        return this.turns.inOrder(async () => undoDiscard(this, intent.draftId));
      case 'continueKept':
        return this.continueKept(intent.file);
      case 'saveText':
        return this.turns.inOrder(() => saveText(this, intent.source, intent.file));
      case 'listChanges':
        return void (await this.review.list());
      case 'keepAll':
        store.dispatch(actions.allKept());
        return void (await this.review.list());
      case 'review':
        return this.settleReview(intent).finally(() => this.review.list());
      case 'undo':
        return this.turns.inOrder(() => this.upToDate(() => undoChanges(this, intent.changeIds)));
      case 'redo':
        return this.thenMeasure(() => this.upToDate(() => redo(this, intent.noteId)));
    }
  }

  private settleDraft({ requestId, choice }: AnswerIntent): Done {
    return this.turns.inOrder(async (signal) => {
      const { session } = this.store;
      const draft = session.drafts.find((each) => requestFor(each, session).id === requestId);
      if (draft && choice === 'continue') return this.continue(draft, signal);
      if (draft && choice === 'discard') return discardDraft(this, draft);
      return draft && choice === 'keep' ? keepDraft(this, draft) : undefined;
    });
  }

  private async say(intent: SendIntent): Done {
    if (!hasContent(intent) && !intent.replaces) return undefined;
    const question = this.store.session.requests?.find(({ kind }) => kind === 'question');
    // What is typed under the model's question answers it. With more than words, it is a message of its own too.
    const isOnlyWords = !intent.images?.length && !intent.attachments?.some(({ kind }) => kind !== 'open');
    if (question && !intent.replaces) this.requests.answer(question.id, { choice: 'reject', text: intent.text });
    if (question && !intent.replaces && isOnlyWords) return undefined;
    if (this.store.session.running && !intent.replaces) return this.queue(intent);
    return this.turns.inOrder(async (signal) => {
      const { replaces, undoFirst = false } = intent;
      const replaced = replaces ? await this.upToDate(() => replaceMessage(this, replaces, undoFirst)) : undefined;
      if (replaces && !replaced) return undefined;
      const kept = replaced && asTyped(replaced);
      const { text, images = kept?.images, attachments = kept?.attachments } = intent;
      const message = await this.compose({ text, images, attachments });
      // What waits in the queue was typed after the message that is replaced, so the turn delivers it after this one.
      if (!replaced) deliverQueued(this);
      this.store.dispatch(actions.userSpoke({ ...message, changesBefore: replaced?.changesBefore }));
      return this.turns.run(signal);
    });
  }

  private compose(typed: Composed): Promise<UserMessage> {
    const { signal } = this.turns;
    return this.typing.run('messages', async () => {
      if (mayNameMcpServer(typed.text)) await askAboutServers(this.shared, this.host, signal);
      return composeMessage(this.host, typed, this.shared.mcp, () => this.choices.learnKey());
    });
  }

  /** The running turn delivers it at its next step. If that turn finishes first, a new one does. */
  private async queue(typed: SendIntent): Done {
    const { signal: whenTyped } = this.turns;
    this.store.dispatch(actions.messageQueued(await this.compose(typed)));
    // After Stop, a failure or a cut the user has something to look at first, so the message waits.
    if (whenTyped.aborted) return undefined;
    return this.turns.inOrder(async (signal) => {
      const isDue = this.turns.lastOutcome === 'finished' && this.store.session.queued.length > 0;
      return isDue ? this.turns.run(signal) : undefined;
    });
  }

  /** It waits for no other work and holds none up, since it may have to ask a server that is slow. */
  private async measure(): Done {
    const asked = ++this.measurings;
    // The next message reports a failure where the user can act on it.
    const connecting = this.choices.connect(async () => ({ choice: 'reject' }), this.turns.signal);
    const model = (await connecting.catch(logFailure('measure the window')))?.model;
    const { running, readOnly } = this.store.session;
    if (model && asked === this.measurings && !running && !readOnly)
      measureAgain(this, { model: model.name, window: model.limits.window });
    return undefined;
  }

  private upToDate<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.watcher.catchUp().then(task);
  }

  /** For work that may leave another history behind. */
  private thenMeasure(task: () => Done): Done {
    return this.turns.inOrder(async () => {
      const outcome = await task();
      if (outcome === 'finished') measureAgain(this);
      return outcome;
    });
  }

  private async settleReview(intent: ReviewIntent): Done {
    if (intent.choice === 'keep') return void (await this.review.keep(intent));
    if (this.store.session.running) throw new Error('A change cannot be undone while the turn runs. Stop it, or wait.');
    return this.turns.inOrder(() => this.upToDate(() => this.review.undo(intent)));
  }

  private carryOut({ replyId, mode }: Extract<Intent, { type: 'carryOut' }>): Done {
    return this.turns.inOrder(async (signal) => {
      if (this.store.session.history.at(-1)?.id !== replyId) return undefined;
      await this.choices.pick({ mode });
      this.store.dispatch(actions.userSpoke(await this.compose({ text: 'Carry out the plan.' })));
      return this.turns.run(signal);
    });
  }

  private async goOn({ noteId, waits }: Extract<Intent, { type: 'goOn' }>, signal: AbortSignal): Done {
    const last = this.store.session.history.at(-1);
    if (last?.kind !== 'note' || last.id !== noteId || !last.offer) return undefined;
    // A note that tells the model of a cut is followed by the request to go on.
    if (last.forModel) resumeReply(this);
    if (waits && last.retryAt) await this.turns.waitUntil(last.retryAt, signal);
    return this.turns.run(signal);
  }

  private async continue(draft: Draft, signal: AbortSignal): Done {
    const blocked = !draft.whole && resumeBlock(this.store.session, (await this.host.settings()).maxResumes);
    const step = blocked || signal.aborted ? undefined : await resumeDraft(this, draft);
    return step ? this.turns.run(signal, step) : 'cut';
  }

  /** A kept file has no revision to tell a second click by, so one is ignored while the first is at work. */
  private async continueKept(file: string): Done {
    if (this.continuing.has(file)) return undefined;
    this.continuing.add(file);
    const done = this.turns.inOrder(async (signal) => {
      const draft = await draftFromKept(this, file);
      return draft && this.continue(draft, signal);
    });
    return done.finally(() => this.continuing.delete(file));
  }
}
