// The session's state machine. The agent dispatches these actions, and the sidebar reduces the same ones.

import { createSlice, current, type PayloadAction } from '@reduxjs/toolkit';
import type { InForce } from './choices';
import { markDropped } from './filesSeen';
import type { PendingRequest } from './requests';
import { overlap } from './revision';
import { allCalls, arrivedWhole, findCall, findDraft, hasEnded, mayRun } from './selectors';
import { keepDropped, markRedone, putBack } from './takingBack';
import type {
  Approval,
  Attachment,
  BackgroundCommand,
  Change,
  Choices,
  DraftUpdate,
  Dropped,
  Ending,
  EndStatus,
  Meter,
  Note,
  Reply,
  Reviewed,
  Session,
  Span,
  SubagentStep,
  ToolCall,
  ToolResult,
  Transition,
  Trim,
  UserMessage,
  Wait,
  Watch,
} from './types';

/** All that arrived within one frame. */
export interface Delta {
  reasoning?: string;
  text?: string;
  calls?: { id: string; name: string; args: string }[];
}

export interface CallOutcome {
  status: EndStatus;
  result: ToolResult;
  /** Part of the same action, so that no crash can fall between a call's end and its draft. */
  draft?: DraftUpdate;
}

type ReplyFacts = { ending: Ending } & Pick<
  Reply,
  'usage' | 'cost' | 'window' | 'signed' | 'promptHash' | 'promptBytes'
>;

type Spending = Pick<Reply, 'usage' | 'cost'>;

const OUTPUT_SHOWN = 8_000;
const DISCARDS_KEPT = 10;
const NOT_KEPT_NAMED = 20;

/** The result of each call that Stop cancels. */
export const STOPPED: ToolResult = { text: 'The user stopped this call. It did not run.', summary: 'Interrupted' };

export function emptySession(id: string): Session {
  return {
    id,
    history: [],
    queued: [],
    running: false,
    turn: '',
    drafts: [],
    changes: [],
    counts: { resumes: 0, idleResumes: 0, failures: 0 },
    trim: { outputs: 0, args: 0, signed: 0, flat: 0 },
    spent: { input: 0, output: 0, cost: 0 },
  };
}

export const sessionSlice = createSlice({
  name: 'session',
  initialState: emptySession(''),
  reducers: {
    userSpoke(session, { payload: message }: PayloadAction<UserMessage>) {
      session.queued = session.queued.filter(({ id }) => id !== message.id);
      const changesBefore = message.changesBefore ?? (session.changes.length || undefined);
      session.history.push({ ...message, changesBefore });
      session.turn = message.id;
      session.counts = { resumes: 0, idleResumes: 0, failures: 0 };
    },

    messageQueued(session, { payload: message }: PayloadAction<UserMessage>) {
      session.queued.push(message);
    },

    messageBlocked(session, { payload }: PayloadAction<{ id: string }>) {
      const message = session.history.findLast(({ id }) => id === payload.id);
      if (message?.kind === 'user') message.blocked = true;
    },

    messageWithdrawn(session, { payload }: PayloadAction<{ id: string }>) {
      session.queued = session.queued.filter(({ id }) => id !== payload.id);
    },

    /** Forgets a message and all after it, with the drafts that began there. */
    rewound(session, { payload }: PayloadAction<{ messageId: string; draftIds: string[]; trim: Trim }>) {
      const index = session.history.findIndex(({ id }) => id === payload.messageId);
      if (session.reply) return;
      // The sidebar may hold only the end of the history, all of which then goes.
      session.history = session.history.slice(0, Math.max(0, index));
      session.trim = payload.trim;
      for (const id of payload.draftIds) dropDraft(session, id);
    },

    titled(session, { payload }: PayloadAction<{ title: string }>) {
      session.title = payload.title;
    },

    chosen(session, { payload: choices }: PayloadAction<Choices>) {
      session.choices = choices;
    },

    cameIntoForce(session, { payload: inForce }: PayloadAction<InForce>) {
      session.inForce = inForce;
    },

    requestRaised(session, { payload: request }: PayloadAction<PendingRequest>) {
      session.requests = [...(session.requests ?? []), request];
    },

    requestEnded(session, { payload }: PayloadAction<{ id: string }>) {
      session.requests = session.requests?.filter(({ id }) => id !== payload.id);
    },

    noted(session, { payload: note }: PayloadAction<Note>) {
      session.history.push(note);
    },

    turnStarted(session) {
      session.running = true;
      session.counts.failures = 0;
    },

    /** A turn that goes on after a cut gets one receipt, so the earlier one goes. */
    turnSummedUp(
      { history },
      { payload }: PayloadAction<Pick<Reply, 'id' | 'receipt' | 'isPlan'> & { replaces?: string }>,
    ) {
      const [reply, earlier] = [payload.id, payload.replaces].map((id) => history.findLast((entry) => entry.id === id));
      if (earlier?.kind === 'reply') earlier.receipt = undefined;
      if (reply?.kind === 'reply') Object.assign(reply, { receipt: payload.receipt, isPlan: payload.isPlan });
    },

    turnEnded(session) {
      session.running = false;
      session.wait = undefined;
    },

    /** The model is asked to go on after a cut. */
    resumed(session) {
      session.counts.resumes++;
    },

    resumeAddedNothing(session) {
      session.counts.idleResumes++;
    },

    replyStarted(session, { payload }: PayloadAction<Pick<Reply, 'id' | 'model'>>) {
      session.reply ??= { kind: 'reply', ...payload, reasoning: '', reasoningOpen: false, text: '', calls: [] };
    },

    replyGrew(session, { payload: delta }: PayloadAction<Delta>) {
      const { reply } = session;
      if (!reply || reply.ending) return;
      session.wait = undefined;
      reply.reasoning += delta.reasoning ?? '';
      reply.text += delta.text ?? '';
      reply.reasoningOpen = Boolean(delta.reasoning) && !delta.text && !delta.calls;
      for (const arrived of delta.calls ?? []) {
        const call = findCall(session, arrived.id);
        if (!call) reply.calls.push({ ...arrived, status: 'generating' });
        else if (call.status === 'generating') Object.assign(call, arrived, { args: call.args + arrived.args });
      }
    },

    /** Another model was picked before anything had arrived. */
    replyDropped(session) {
      session.reply = undefined;
      session.wait = undefined;
    },

    callDescribed(session, { payload }: PayloadAction<Pick<ToolCall, 'id' | 'description'>>) {
      const call = findCall(session, payload.id);
      if (call) call.description = payload.description;
    },

    /** What looked like calls in the reply's text has turned out to be text, and has been added as such. */
    callsRetracted({ reply }) {
      if (reply && !reply.ending) reply.calls = [];
    },

    /** The arguments came in another lossless form, and this is their JSON text. */
    argsDecoded(session, { payload }: PayloadAction<{ id: string; args: string }>) {
      const call = findCall(session, payload.id);
      if (call?.status === 'generating') call.args = payload.args;
    },

    /** The same call, spelt as its tool wants it. Only a normal ending shows that all of it is there. */
    callRespelt(session, { payload }: PayloadAction<Pick<ToolCall, 'id' | 'name' | 'args'>>) {
      const call = findCall(session, payload.id);
      if (call?.status !== 'generating' || session.reply?.ending?.kind !== 'normal') return;
      Object.assign(call, payload, { respelt: true });
    },

    replyEnded(session, { payload }: PayloadAction<ReplyFacts>) {
      if (!session.reply || session.reply.ending) return;
      session.wait = undefined;
      Object.assign(session.reply, payload, { reasoningOpen: false });
      spend(session, payload);
    },

    /** A request that is not part of the history was paid for: a summary, or a subagent's. */
    spentAside(session, { payload }: PayloadAction<Spending>) {
      spend(session, payload);
    },

    /** The gate: only a whole call of a reply that has ended gets through. */
    setToolGenerated(session, { payload }: PayloadAction<{ id: string }>) {
      const call = findCall(session, payload.id);
      if (!session.reply || call?.status !== 'generating') return;
      if (arrivedWhole(session.reply, call)) call.status = 'generated';
    },

    writeProposed(session, { payload }: PayloadAction<Pick<ToolCall, 'id' | 'proposed' | 'edited' | 'leftOut'>>) {
      const call = findCall(session, payload.id);
      if (call?.status === 'generated') Object.assign(call, payload);
    },

    /** The last keystrokes may arrive after a crash has ended the call. They are kept all the same. */
    proposalEdited(session, { payload }: PayloadAction<{ id: string; edited?: string }>) {
      const call = findCall(session, payload.id) ?? allCalls(session).findLast(({ id }) => id === payload.id);
      if (call?.proposed && call.status !== 'calling' && call.status !== 'done') call.edited = payload.edited;
    },

    hunkChosen(session, { payload }: PayloadAction<{ id: string; before: Span; taken: boolean }>) {
      const call = findCall(session, payload.id);
      if (!call?.approval?.diff) return;
      const others = (call.leftOut ?? []).filter((span) => !overlap(span, payload.before));
      call.leftOut = payload.taken ? others : [...others, payload.before];
    },

    previewChanged(session, { payload }: PayloadAction<{ id: string } & Pick<Approval, 'diff' | 'hunks'>>) {
      const approval = findCall(session, payload.id)?.approval;
      if (approval) Object.assign(approval, { diff: payload.diff, hunks: payload.hunks });
    },

    /** A running call asks when it finds that it needs more than was planned, as after a redirect. */
    approvalRequested(session, { payload }: PayloadAction<{ id: string; approval: Approval }>) {
      const call = findCall(session, payload.id);
      if (call?.status === 'generated' || call?.status === 'calling') call.approval = payload.approval;
    },

    replyAccepted(session) {
      if (session.reply) Object.assign(session.reply, { accepted: true, rejected: undefined });
    },

    callRejected(session) {
      if (session.reply) session.reply.rejected = true;
    },

    toolStarted(session, { payload }: PayloadAction<Pick<ToolCall, 'id' | 'warning' | 'sandbox'>>) {
      const call = findCall(session, payload.id);
      if (call?.status !== 'generated' && call?.status !== 'calling') return;
      call.status = 'calling';
      call.warning = payload.warning;
      call.sandbox = payload.sandbox;
      call.approval = undefined;
    },

    toolPrinted(session, { payload }: PayloadAction<{ id: string; text: string }>) {
      const call = findCall(session, payload.id);
      if (call?.status === 'calling') call.output = ((call.output ?? '') + payload.text).slice(-OUTPUT_SHOWN);
    },

    subagentStepped(session, { payload }: PayloadAction<{ id: string; step: SubagentStep }>) {
      const call = findCall(session, payload.id);
      if (call?.status === 'calling') call.steps = [...(call.steps ?? []), payload.step];
    },

    toolEnded(session, { payload: { id, status, result, draft } }: PayloadAction<{ id: string } & CallOutcome>) {
      const call = findCall(session, id);
      if (!call || hasEnded(call) || (status === 'done' && call.status !== 'calling')) return;
      end(call, status, result);
      if (draft) updateDraft(session, draft, call);
    },

    /** The model wrote a call into its text that could not be read. That counts as a failed step. */
    callLeaked(session) {
      session.counts.failures++;
    },

    /** Stop. A call that is already running is left to report what really happened. */
    abortStream(session) {
      session.requests = undefined;
      session.running = false;
      session.wait = undefined;
      if (!session.reply) return;
      session.reply.ending ??= { kind: 'stopped' };
      session.reply.reasoningOpen = false;
      for (const call of session.reply.calls) {
        if (call.status === 'generating' || call.status === 'generated') end(call, 'canceled', STOPPED);
      }
    },

    replySettled(session) {
      if (!session.reply?.ending || !session.reply.calls.every(hasEnded)) return;
      countFailure(session, session.reply);
      session.history.push(session.reply);
      session.reply = undefined;
    },

    draftUpdated(session, { payload }: PayloadAction<DraftUpdate>) {
      updateDraft(session, payload);
    },

    draftDiscarded(session, { payload }: PayloadAction<{ id: string }>) {
      const draft = findDraft(session, payload.id);
      if (draft) session.discarded = [...(session.discarded ?? []), draft].slice(-DISCARDS_KEPT);
      dropDraft(session, payload.id);
    },

    writeStarted(session, { payload: change }: PayloadAction<Change>) {
      session.writing = change;
    },

    /** `landedAs` is the file's real hash, which an editor's save decides; null if nothing was written. */
    writeEnded(session, { payload }: PayloadAction<{ landedAs: string | null }>) {
      const change = session.writing;
      session.writing = undefined;
      if (!change || payload.landedAs === null) return;
      land(session, { ...change, after: payload.landedAs });
    },

    /** The files of a patch, which were announced with `restoreStarted`. */
    writesLanded(session, { payload }: PayloadAction<{ changes: Change[] }>) {
      session.restoring = undefined;
      for (const change of payload.changes) land(session, change);
    },

    watchStarted(session, { payload: watch }: PayloadAction<Watch>) {
      session.watching = watch;
    },

    changesFound(session, { payload: { callId, changes } }: PayloadAction<{ callId: string; changes: Change[] }>) {
      session.changes = current(session).changes.concat(changes);
      const [call, notKept] = [findCall(session, callId), changes.filter((change) => change.notKept)];
      if (call && notKept.length > 0) call.notKept = notKept.slice(0, NOT_KEPT_NAMED).map(({ path }) => path);
    },

    watchEnded(session) {
      session.watching = undefined;
    },

    restoreStarted(session, { payload }: PayloadAction<{ transitions: Transition[] }>) {
      session.restoring = payload.transitions;
    },

    restoreAbandoned(session) {
      session.restoring = undefined;
    },

    changesUndone(session, { payload }: PayloadAction<{ ids: string[]; skipped?: string[] }>) {
      const [ids, skipped] = [new Set(payload.ids), new Set(payload.skipped)];
      session.restoring = undefined;
      session.changes = current(session).changes.map((change) => {
        if (ids.has(change.id)) return { ...change, undone: true, skipped: undefined };
        return skipped.has(change.id) ? { ...change, skipped: true } : change;
      });
    },

    filesReviewed(session, { payload: marks }: PayloadAction<Reviewed[]>) {
      const others = (session.reviewed ?? []).filter(({ file }) => !marks.some((mark) => mark.file === file));
      session.reviewed = [...others, ...marks];
    },

    allKept(session) {
      session.keptUpTo = session.changes.length;
      session.reviewed = undefined;
    },

    changesListed(session, { payload }: PayloadAction<Session['unreviewed']>) {
      session.unreviewed = payload;
    },

    droppedKept(session, { payload }: PayloadAction<{ note: Note; dropped: Dropped }>) {
      keepDropped(session, payload.note, payload.dropped);
    },

    /** `dropped` is there if it is a rewind that is taken back. */
    redone(session, { payload }: PayloadAction<{ noteId: string; changeIds: string[]; dropped?: Dropped }>) {
      const index = session.history.findIndex(({ id }) => id === payload.noteId);
      const told = session.history[index];
      session.restoring = undefined;
      markRedone(session, payload.changeIds);
      if (payload.dropped) putBack(session, index, payload.dropped);
      else if (told?.kind === 'note') told.redo = undefined;
    },

    contextTrimmed(session, { payload: trim }: PayloadAction<Trim>) {
      session.trim = trim;
      markDropped(session.history, trim);
    },

    entriesPaged(session, { payload: { ids, maxChars } }: PayloadAction<{ ids: string[]; maxChars: number }>) {
      for (const id of ids) {
        const entry = session.history.findLast((candidate) => candidate.id === id);
        if (entry && entry.kind !== 'note') entry.maxChars = maxChars;
      }
    },

    factsGathered(session, { payload }: PayloadAction<{ id: string; facts: string }>) {
      const message = session.history.findLast(({ id }) => id === payload.id);
      if (message?.kind === 'user') message.facts = payload.facts;
    },

    filesAttached(session, { payload }: PayloadAction<{ id: string; attachments: Attachment[] }>) {
      const message = session.history.findLast(({ id }) => id === payload.id);
      if (message?.kind === 'user') message.attachments = [...(message.attachments ?? []), ...payload.attachments];
    },

    meterRead(session, { payload: meter }: PayloadAction<Meter>) {
      session.meter = meter;
    },

    waitChanged(session, { payload }: PayloadAction<{ wait?: Wait }>) {
      session.wait = payload.wait;
    },

    backgroundChanged(session, { payload }: PayloadAction<{ commands: BackgroundCommand[] }>) {
      session.background = payload.commands;
    },

    warned(session, { payload }: PayloadAction<{ warning?: string }>) {
      session.warning = payload.warning;
    },
  },
});

export const actions = sessionSlice.actions;
export type SessionAction = ReturnType<(typeof actions)[keyof typeof actions]>;

function spend({ spent }: Session, { usage, cost = 0 }: Spending): void {
  spent.input += usage?.input ?? 0;
  spent.output += usage?.output ?? 0;
  spent.cost += cost;
}

function end(call: ToolCall, status: EndStatus, result: ToolResult): void {
  Object.assign(call, { status, result, approval: undefined, output: undefined });
}

/** A step has failed if a call failed and none worked. A cut call counts against the resume limit instead. */
function countFailure({ counts }: Session, reply: Reply): void {
  if (reply.calls.some(({ status }) => status === 'done')) counts.failures = 0;
  else if (reply.calls.some((call) => call.status === 'errored' && mayRun(reply, call))) counts.failures++;
}

function updateDraft(session: Session, { keep, append, ...fields }: DraftUpdate, call?: ToolCall): void {
  const earlier = findDraft(session, fields.id);
  const earlierText = earlier?.text ?? '';
  const text = earlierText.slice(0, keep) + append;
  session.drafts = session.drafts.filter(({ id }) => id !== fields.id);
  session.drafts.push({ ...fields, text, revision: (earlier?.revision ?? 0) + 1 });
  const discarded = session.discarded?.findIndex(({ id }) => id === fields.id) ?? -1;
  if (discarded >= 0) session.discarded?.splice(discarded, 1);
  if (text.length > earlierText.length) session.counts.idleResumes = 0;
  if (!call) return;
  call.draftId = fields.id;
  if (keep < earlierText.length) call.replacedDraft = earlierText;
}

function land(session: Session, change: Change): void {
  session.changes.push(change);
  const draft = findDraft(session, change.draftId);
  const call = change.callId ? findCall(session, change.callId) : undefined;
  if (call && change.replacesDraft) call.replacedDraft = draft?.text;
  if (draft) dropDraft(session, draft.id);
}

function dropDraft(session: Session, id: string): void {
  session.drafts = session.drafts.filter((draft) => draft.id !== id);
  session.counts.idleResumes = 0;
}
