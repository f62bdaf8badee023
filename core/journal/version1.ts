// Reads the actions that version 1 stored, as the release that wrote them did. Frozen: it imports nothing, and must
// not follow changes to the session. Only actions that had been accepted were stored, so no gate is needed here.

type Identified = { id: string };
type Call = Identified & {
  args: string;
  status: string;
  finished?: boolean;
  approval?: unknown;
  result?: unknown;
  draftId?: string;
  replacedDraft?: string;
};
type Reply = Identified & {
  kind: 'reply';
  reasoning: string;
  reasoningOpen: boolean;
  text: string;
  calls: Call[];
  ending?: { kind: string };
};
type Attachment = { label: string; text: string };
type Message = Identified & { attachments?: Attachment[] };
type Draft = Identified & { text: string; revision: number };
type DraftUpdate = Identified & { keep: number; append: string };
type Change = Identified & {
  after: string;
  callId?: string;
  draftId?: string;
  replacesDraft?: boolean;
  undone?: boolean;
};
type Delta = { reasoning?: string; text?: string; calls?: (Identified & { args: string })[] };

interface State {
  title?: string;
  history: Identified[];
  queued: Identified[];
  reply?: Reply;
  running: boolean;
  turn: string;
  drafts: Draft[];
  changes: Change[];
  writing?: Change;
  counts: { resumes: number; idleResumes: number; failures: number };
  trim: unknown;
  spent: { input: number; output: number; cost: number };
}

const STOPPED = { text: 'The user stopped this call. It did not run.', summary: 'Interrupted' };

export function blankState(): State {
  return {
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

/** Changes `state` in place, and throws if the line is no action. The caller checks the shape of the result. */
export function applyLine(state: State, line: string): void {
  const { type, payload } = JSON.parse(line) as { type: string; payload: never };
  const apply = ACTIONS.get(type);
  if (!apply) throw new Error(`"${type}" is not an action of version 1`);
  apply(state, payload);
}

const BY_NAME: Record<string, (state: State, payload: never) => void> = {
  userSpoke(state, message: Message) {
    state.queued = without(state.queued, message.id);
    state.history.push(withKinds(message));
    state.turn = message.id;
    state.counts = { resumes: 0, idleResumes: 0, failures: 0 };
  },
  messageQueued(state, message: Message) {
    state.queued.push(withKinds(message));
  },
  messageWithdrawn(state, { id }: Identified) {
    state.queued = without(state.queued, id);
  },
  rewound(state, { messageId, draftIds, trim }: { messageId: string; draftIds: string[]; trim: unknown }) {
    const index = state.history.findIndex(({ id }) => id === messageId);
    state.history = state.history.slice(0, Math.max(0, index));
    state.trim = trim;
    for (const id of draftIds) dropDraft(state, id);
  },
  titled(state, { title }: { title: string }) {
    state.title = title;
  },
  noted(state, note: Identified) {
    state.history.push(note);
  },
  turnStarted(state) {
    state.running = true;
    state.counts.failures = 0;
  },
  turnEnded(state) {
    state.running = false;
  },
  resumed(state) {
    state.counts.resumes++;
  },
  resumeAddedNothing(state) {
    state.counts.idleResumes++;
  },
  replyStarted(state, start: Identified) {
    state.reply ??= { kind: 'reply', ...start, reasoning: '', reasoningOpen: false, text: '', calls: [] };
  },
  replyGrew(state, delta: Delta) {
    const { reply } = state;
    if (!reply || reply.ending) return;
    reply.reasoning += delta.reasoning ?? '';
    reply.text += delta.text ?? '';
    reply.reasoningOpen = Boolean(delta.reasoning) && !delta.text && !delta.calls;
    for (const arrived of delta.calls ?? []) {
      const call = findCall(state, arrived.id);
      if (!call) reply.calls.push({ ...arrived, status: 'generating' });
      else if (call.status === 'generating') Object.assign(call, arrived, { args: call.args + arrived.args });
    }
  },
  argsDecoded(state, { id, args }: Identified & { args: string }) {
    changeCall(state, id, { args });
  },
  replyEnded(state, end: { usage?: { input: number; output: number }; cost?: number }) {
    if (!state.reply || state.reply.ending) return;
    Object.assign(state.reply, end, { reasoningOpen: false });
    state.spent.input += end.usage?.input ?? 0;
    state.spent.output += end.usage?.output ?? 0;
    state.spent.cost += end.cost ?? 0;
  },
  setToolGenerated(state, { id }: Identified) {
    changeCall(state, id, { status: 'generated' });
  },
  approvalRequested(state, { id, approval }: Identified & { approval: unknown }) {
    changeCall(state, id, { approval });
  },
  toolStarted(state, { id }: Identified) {
    changeCall(state, id, { status: 'calling', approval: undefined });
  },
  toolEnded(state, end: Identified & { status: string; result: unknown; draft?: DraftUpdate }) {
    const call = findCall(state, end.id);
    if (!call || !state.reply) return;
    Object.assign(call, { status: end.status, result: end.result, approval: undefined });
    if (end.status === 'errored' && wasWhole(state.reply, call)) state.counts.failures++;
    if (end.status === 'done') state.counts.failures = 0;
    if (end.draft) updateDraft(state, end.draft, call);
  },
  callLeaked(state) {
    state.counts.failures++;
  },
  abortStream(state) {
    state.running = false;
    if (!state.reply) return;
    state.reply.ending ??= { kind: 'stopped' };
    state.reply.reasoningOpen = false;
    for (const call of state.reply.calls) {
      if (call.status !== 'generating' && call.status !== 'generated') continue;
      Object.assign(call, { status: 'canceled', result: STOPPED, approval: undefined });
    }
  },
  replySettled(state) {
    if (state.reply) state.history.push(state.reply);
    state.reply = undefined;
  },
  draftUpdated(state, update: DraftUpdate) {
    updateDraft(state, update);
  },
  draftDiscarded(state, { id }: Identified) {
    dropDraft(state, id);
  },
  writeStarted(state, change: Change) {
    state.writing = change;
  },
  writeEnded(state, { landedAs }: { landedAs: string | null }) {
    const change = state.writing;
    state.writing = undefined;
    if (!change || landedAs === null) return;
    state.changes.push({ ...change, after: landedAs });
    const draft = state.drafts.find(({ id }) => id === change.draftId);
    if (change.callId && change.replacesDraft) changeCall(state, change.callId, { replacedDraft: draft?.text });
    if (draft) dropDraft(state, draft.id);
  },
  changeUndone(state, undone: Identified) {
    const change = state.changes.find(({ id }) => id === undone.id);
    if (change) change.undone = true;
  },
  contextTrimmed(state, trim: unknown) {
    state.trim = trim;
  },
};

const ACTIONS = new Map(Object.entries(BY_NAME).map(([name, apply]) => [`session/${name}`, apply]));

function without<T extends Identified>(list: T[], id: string): T[] {
  return list.filter((item) => item.id !== id);
}

function withKinds(message: Message): Message {
  const attachments = message.attachments?.map((attachment) => ({ ...attachment, kind: kindOf(attachment) }));
  return attachments ? { ...message, attachments } : message;
}

/** Version 1 stored no kind, but spelt each in its own way. The name of a selection's file may begin with "@" too. */
function kindOf({ label, text }: Attachment): string {
  if (label.startsWith('/')) return 'prompt';
  const isSelection = /:\d+-\d+$/.test(label) && /^.*, lines \d+-\d+:\n/.test(text);
  return label.startsWith('@') && !isSelection ? 'mention' : 'selection';
}

function findCall(state: State, id: string): Call | undefined {
  return state.reply?.calls.find((call) => call.id === id);
}

function changeCall(state: State, id: string, fields: Partial<Call>): void {
  const call = findCall(state, id);
  if (call) Object.assign(call, fields);
}

function wasWhole({ ending, calls }: Reply, call: Call): boolean {
  if (ending?.kind !== 'outOfRoom' && ending?.kind !== 'interrupted') return ending?.kind === 'normal';
  return call.finished === true || calls.at(-1)?.id !== call.id;
}

function updateDraft(state: State, { keep, append, ...fields }: DraftUpdate, call?: Call): void {
  const earlier = state.drafts.find(({ id }) => id === fields.id);
  const earlierText = earlier?.text ?? '';
  const text = earlierText.slice(0, keep) + append;
  state.drafts = [...without(state.drafts, fields.id), { ...fields, text, revision: (earlier?.revision ?? 0) + 1 }];
  if (text.length > earlierText.length) state.counts.idleResumes = 0;
  if (!call) return;
  call.draftId = fields.id;
  if (keep < earlierText.length) call.replacedDraft = earlierText;
}

function dropDraft(state: State, id: string): void {
  state.drafts = without(state.drafts, id);
  state.counts.idleResumes = 0;
}
