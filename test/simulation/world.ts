// One simulated session: the real agent, journal and writer on real files, with an unreliable model, disk and user.
import assert from 'node:assert/strict';
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { journalFile } from '../../core/journal/places';
import { replayJournal } from '../../core/journal/replay';
import type { SessionStore } from '../../core/journal/sessionStore';
import { createSession, openSession } from '../../core/journal/sessions';
import type { Model } from '../../core/models/types';
import type { Intent } from '../../core/protocol/intents';
import type { Settings } from '../../core/protocol/settings';
import type { WriteRequest, WriteResult } from '../../core/protocol/writes';
import { Conversation } from '../../core/service/conversation';
import type { Host } from '../../core/service/host';
import { Shared } from '../../core/service/shared';
import { requestFor } from '../../core/session/requests';
import { findCall } from '../../core/session/selectors';
import { actions, type SessionAction } from '../../core/session/slice';
import type { Session } from '../../core/session/types';
import { writeGuarded } from '../../core/workspace/files/writer';
import { callsOf, checkAllSettled, checkRequest, checkSameStory, readTree } from './invariants';
import { Random } from './random';
import { BLOCK, BLOCK_EDIT, MARKER, TWINS } from './spellings';
import { cutAt, type SentCall, UnreliableModel } from './unreliableModel';

const ORIGINAL = { 'old.txt': `head\n${MARKER}${BLOCK.before}${TWINS}foot\n` };
/** A new one each time: a shared promise would keep every crashed session in memory. */
const never = () => new Promise<never>(() => undefined);

export type Tally = Record<string, number>;

export class World {
  private readonly random: Random;
  private readonly model: UnreliableModel;
  private readonly place: { home: string; roots: string[] };
  private readonly settings: Settings;
  private conversation!: Conversation;
  /** Ends the step in progress: with nothing after a crash, or with a broken invariant. */
  private interrupt: (violation?: unknown) => void = () => undefined;
  private crashed = false;
  /** The session at the moment of the crash. */
  private lastSeen?: Session;
  private disk: Record<string, string | null> = { ...ORIGINAL };
  private sent: SentCall[] = [];
  private endedNormally = false;
  private requests = 0;
  private readonly ended = new Set<string>();
  private readonly approved = new Set<string>();
  /** What the user was told when asked about each call. */
  private readonly cautions = new Map<string, string>();

  constructor(
    seed: number,
    folder: string,
    private readonly tally: Tally,
  ) {
    this.random = new Random(seed);
    this.model = new UnreliableModel(this.random);
    this.place = { home: join(folder, 'data'), roots: [join(folder, 'workspace')] };
    const [approve, onCutOff] = [
      this.random.pick(['ask', 'edits', 'all'] as const),
      this.random.pick(['ask', 'continue'] as const),
    ];
    this.settings = { approve, onCutOff, maxResumes: 3, maxSteps: 8, allowedCommands: [] };
    mkdirSync(this.place.roots[0], { recursive: true });
    writeFileSync(join(this.place.roots[0], 'old.txt'), ORIGINAL['old.txt']);
    this.boot(createSession(this.place));
  }

  async play(): Promise<void> {
    try {
      for (let steps = 2 + this.random.below(3); steps > 0; steps--) await this.step(this.nextIntent());
      this.random.chance = () => false;
      await this.step({ type: 'undo', changeIds: this.conversation.store.session.changes.map(({ id }) => id) });
      const files = Object.entries(this.disk).filter(([, text]) => text !== null);
      assert.deepEqual(Object.fromEntries(files), ORIGINAL, '6: Undo did not bring the files back');
    } finally {
      this.conversation.store.close();
    }
  }

  private nextIntent(): Intent {
    const { drafts, history } = this.conversation.store.session;
    const last = history.at(-1);
    const { discarded = [] } = this.conversation.store.session;
    if (discarded.length > 0 && this.random.chance(40))
      return { type: 'undoDiscard', draftId: this.random.pick(discarded).id };
    if (last?.kind === 'note' && last.keptFile && this.random.chance(70))
      return { type: 'continueKept', file: last.keptFile };
    if (drafts.length > 0 && this.random.chance(80)) {
      const { id } = requestFor(this.random.pick(drafts), this.conversation.store.session);
      const choice = this.random.pick(['continue', 'continue', 'continue', 'keep', 'discard'] as const);
      return { type: 'answer', requestId: id, choice };
    }
    return last?.kind === 'note' && last.offer ? { type: 'goOn', noteId: last.id } : { type: 'send', text: 'Work.' };
  }

  private async step(intent: Intent): Promise<void> {
    this.requests = 0;
    this.sent = [];
    const wanted = intent.type === 'answer' ? intent.choice : intent.type;
    this.count(wanted);
    const draftsBefore = this.conversation.store.session.drafts;
    await new Promise((done, fail) => {
      this.interrupt = (violation) => (violation ? fail(violation) : done(undefined));
      this.conversation.handle(intent).then(done, fail);
    });
    if (this.crashed) await this.restart();

    const { session } = this.conversation.store;
    checkAllSettled(session);
    // Undo removes files by itself. What it leaves is compared with the original.
    if (intent.type === 'undo') this.disk = readTree(this.place.roots[0]);
    assert.deepEqual(readTree(this.place.roots[0]), this.disk, '2, 6: the workspace changed behind the writer');
    const journal = journalFile(this.place, session.id);
    if (existsSync(journal)) checkSameStory(replayJournal(journal, session.id).session, session);
    for (const { id } of wanted === 'discard' ? [] : draftsBefore) {
      const accountedFor =
        session.drafts.some((draft) => draft.id === id) || session.changes.some(({ draftId }) => draftId === id);
      assert.ok(accountedFor, '5: a draft vanished');
    }
    for (const { path, text, seams } of session.drafts) {
      const meant = [BLOCK_EDIT.new_text, ...this.model.versions.map((version) => version.text)];
      const isPrefix = meant.some((whole) => whole.startsWith(text));
      assert.ok(isPrefix || seams.length > 0, `6: the draft of ${path} is wrong, and has no seam to warn of`);
    }
    assert.ok(session.counts.resumes <= this.settings.maxResumes, '7: too many resumes');
  }

  private boot(store: SessionStore): void {
    const alive = <T>(work: () => Promise<T>): Promise<T> =>
      this.conversation.store === store && !this.crashed ? work().catch((error) => this.passOn(error)) : never();
    const limits: Model['limits'] = {
      window: { tokens: this.random.pick([3_000, 100_000]), source: 'user' },
      output: { tokens: 2_000, source: 'user' },
    };
    const model: Model = { name: 'unreliable', limits, stream: (...args) => alive(() => this.stream(...args)) };
    const host: Host = {
      ...this.place,
      settings: () => alive(async () => this.settings),
      models: () => [{ provider: 'openai-compatible', model: model.name }],
      connect: () => alive(async () => model),
      write: (request) => alive(() => this.write(request)),
    };
    this.conversation = new Conversation(new Shared(host), store, async () => undefined);
    store.subscribe((action) => void alive(async () => this.observe(action)));
  }

  /** The agent would turn a failed assertion into a tool result, so it goes round the agent. */
  private passOn(error: unknown): Promise<never> {
    if (!(error instanceof assert.AssertionError)) throw error;
    this.interrupt(error);
    return never();
  }

  private crash(): Promise<never> {
    this.count('crash');
    this.crashed = true;
    this.conversation.store.close();
    this.lastSeen = this.conversation.store.session;
    this.interrupt();
    return never();
  }

  private async restart(): Promise<void> {
    const { id } = this.conversation.store.session;
    if (this.random.below(2)) appendFileSync(journalFile(this.place, id), '[{"type":"delta","te');
    this.crashed = false;
    this.boot(openSession(this.place, id));
    await this.conversation.recover();
    const argsOf = (session = this.conversation.store.session) => callsOf(session).map(({ args }) => args);
    assert.deepEqual(argsOf(), argsOf(this.lastSeen), '5: text that had arrived was lost');
  }

  private readonly stream: Model['stream'] = async (request, emit, signal) => {
    checkRequest(request);
    if (request.tools.length === 0) {
      this.count('compaction');
      emit({ type: 'text', text: 'A summary \ud83d' });
      return { ending: this.random.chance(50) ? { kind: 'normal' } : { kind: 'interrupted', cause: 'drop' } };
    }
    assert.ok(++this.requests <= this.settings.maxSteps, '7: too many steps');
    assert.ok(this.conversation.store.session.counts.failures < 5, '7: too many failed calls');
    this.count('request');
    const { text, calls, ending, withheld } = this.model.reply(request);
    const mishap =
      ending.kind !== 'refused' && this.random.chance(8) ? this.random.pick(['stop', 'crash', 'throw']) : undefined;
    this.endedNormally = ending.kind === 'normal' && !mishap;
    this.sent = calls.map((call, index) => {
      const struck = mishap && index === calls.length - 1;
      return struck ? cutAt(call, this.random.below(call.args.length + 1)) : call;
    });

    if (text) emit({ type: 'text', text });
    for (const [index, { name, args, markup }] of this.sent.entries()) {
      const all = markup ? markup.opening + args + markup.closing : args;
      const middle = this.random.below(all.length);
      for (const part of [all.slice(0, middle), all.slice(middle)]) {
        emit(markup ? { type: 'text', text: part } : { type: 'call', index, name, args: part });
        // A wait makes the agent take in what has arrived, as the end of a frame would.
        emit({ type: 'wait', wait: { kind: 'stalled', since: 0 } });
      }
    }
    if (mishap === 'crash') return this.crash();
    if (mishap === 'throw') throw new Error('The adapter broke.');
    if (mishap === 'stop') this.stop();
    assert.deepEqual(readTree(this.place.roots[0]), this.disk, '2: streaming changed the workspace');
    return signal.aborted ? { ending: { kind: 'stopped' } } : { ending, withheld };
  };

  private stop(): void {
    this.count('stop');
    this.sent = this.sent.map((call) => ({ ...call, whole: false }));
    void this.conversation.handle({ type: 'stop' });
  }

  private async observe(action: SessionAction): Promise<void> {
    const calls = this.conversation.store.session.reply?.calls ?? [];
    if (actions.toolStarted.match(action) || actions.approvalRequested.match(action)) {
      const index = calls.findIndex(({ id }) => id === action.payload.id);
      // With no call sent, this one was read from a code block, which only a normal ending makes whole.
      // With no request made, it offers a whole draft again.
      const own: Partial<SentCall> = { whole: this.endedNormally || this.requests === 0 };
      const { whole, meant, markup } = this.sent[index] ?? own;
      const { name, args, respelt } = calls[index];
      assert.ok(whole, '1: a call that was not whole was offered or run');
      if (meant) assert.deepEqual({ name, args: JSON.parse(args) }, meant, '1: the call is not what was meant');
      if (markup) this.count('call as text');
      if (respelt) this.count('respelt call');
      if (!this.sent[index]) this.count(this.requests > 0 ? 'piece in prose' : 'whole draft offered');
    }
    if (actions.toolEnded.match(action)) {
      assert.ok(!this.ended.has(action.payload.id), '3: a call ended twice');
      this.ended.add(action.payload.id);
      this.count(action.payload.status);
      const sent = this.sent[calls.findIndex(({ id }) => id === action.payload.id)];
      if (sent?.markup && action.payload.status === 'incomplete') this.count('draft from text');
      if (action.payload.draft?.slip) this.count('wrong piece');
    }
    if (actions.approvalRequested.match(action))
      this.cautions.set(action.payload.id, action.payload.approval.cautions.join(' '));
    if (!actions.requestRaised.match(action)) return;
    await Promise.resolve();
    const choice = this.random.pick([
      'accept',
      'accept',
      'accept',
      'accept',
      'accept',
      'reject',
      'stop',
      'crash',
    ] as const);
    if (choice === 'accept') this.approved.add(action.payload.callId);
    if (choice === 'crash') await this.crash();
    else if (choice === 'stop') this.stop();
    else await this.conversation.handle({ type: 'answer', requestId: action.payload.id, choice });
  }

  private async write(request: WriteRequest): Promise<WriteResult> {
    const path = relative(this.place.roots[0], request.file).replaceAll('\\', '/');
    const { writing } = this.conversation.store.session;
    if (request.byModel) this.checkModelWrite(path, request.content?.text);
    else if (writing) assert.equal(this.disk[path], undefined, '6: Keep replaced a file');

    const fault =
      writing && this.random.chance(20)
        ? this.random.pick(['full', 'silent', 'crash', 'crash after', 'lost answer'])
        : undefined;
    if (fault) this.count('disk fault');
    if (fault === 'full') return { ok: false, error: 'the disk is full (ENOSPC)' };
    if (fault === 'silent') throw new Error('The host is gone.');
    if (fault === 'crash') return this.crash();

    const result = await writeGuarded(request);
    this.disk = readTree(this.place.roots[0]);
    assert.ok(result.ok && this.disk[path] === request.content?.text, '6: a write did not land whole');
    if (request.byModel && writing?.draftId) this.count('draft finished');
    if (fault === 'lost answer') throw new Error('The host is gone.');
    return fault ? this.crash() : result;
  }

  private checkModelWrite(path: string, text: string | undefined): void {
    const callId = this.conversation.store.session.writing?.callId ?? '';
    assert.ok(this.settings.approve !== 'ask' || this.approved.has(callId), '2: a write was not approved');
    const wholes = this.model.versions.flatMap((version) => [
      version.text,
      this.disk[path]?.replace(MARKER, version.text),
    ]);
    if (text !== this.disk[path] && text === this.disk[path]?.replace(BLOCK.before, BLOCK.after)) {
      this.count('loose edit');
      return;
    }
    if (wholes.includes(text)) return;
    const warning = findCall(this.conversation.store.session, callId)?.warning ?? this.cautions.get(callId) ?? '';
    assert.match(warning, /nothing proves/, `6: ${path} was about to get a wrong text, and the user was not warned`);
    this.count('wrong with a warning');
  }

  private count(what: string): void {
    this.tally[what] = (this.tally[what] ?? 0) + 1;
  }
}
