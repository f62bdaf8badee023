// The stored shape of each part of a session. Each is a function, so that a run that opens no journal builds none.
import * as z from 'zod/mini';
import { SLIPS } from '../salvage/types';
import type { Session } from '../session/types';

const maybeText = () => z.optional(z.string());
const maybeNumber = () => z.optional(z.number());
const maybeFlag = () => z.optional(z.boolean());

/** These come from a server's figures, and an absurd one must not cost a conversation. */
const amount = () => z.catch(z.number(), 0);
const maybeAmount = () => z.catch(maybeNumber(), undefined);

const problem = () =>
  z.enum(['setup', 'key', 'notFound', 'unreachable', 'rateLimit', 'timeout', 'tooLarge', 'rejected', 'server']);

const ending = () =>
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('normal') }),
    z.object({ kind: z.literal('outOfRoom'), cause: z.enum(['output', 'window', 'unknown']) }),
    z.object({
      kind: z.literal('interrupted'),
      cause: z.enum(['drop', 'eof', 'error', 'idle', 'crash', 'fault']),
      detail: maybeText(),
    }),
    z.object({ kind: z.literal('stopped') }),
    z.object({ kind: z.literal('refused'), reason: z.string() }),
    z.object({ kind: z.literal('failed'), problem: problem(), message: z.string() }),
  ]);

const diff = () =>
  z.object({
    added: z.number(),
    removed: z.number(),
    lines: z.array(z.object({ kind: z.enum(['added', 'removed', 'context', 'gap']), text: z.string() })),
  });

const span = () => z.object({ from: z.number(), to: z.number() });

const approval = () =>
  z.object({
    cautions: z.array(z.string()),
    diff: z.optional(diff()),
    hunks: z.optional(z.array(z.object({ before: span(), diff: diff() }))),
    prefixes: z.optional(z.array(z.string())),
  });

const sighting = () =>
  z.object({
    file: z.string(),
    hash: z.string(),
    shown: z.optional(z.extend(span(), { length: z.number(), encoding: z.string(), line: maybeNumber() })),
    dropped: maybeFlag(),
  });

const images = () => z.optional(z.array(z.object({ mediaType: z.string(), data: z.string() })));

const result = () =>
  z.object({
    text: z.string(),
    summary: z.string(),
    unsuccessful: maybeFlag(),
    diff: z.optional(diff()),
    saw: z.optional(sighting()),
    backgroundId: maybeText(),
    images: images(),
    tasks: z.optional(z.array(z.object({ text: z.string(), status: z.enum(['todo', 'doing', 'done']) }))),
  });

export const call = () =>
  z.object({
    id: z.string(),
    name: z.string(),
    args: z.string(),
    status: z.enum(['generating', 'generated', 'calling', 'done', 'errored', 'canceled', 'incomplete']),
    respelt: maybeFlag(),
    approval: z.optional(approval()),
    proposed: z.optional(z.object({ before: z.string(), after: z.string() })),
    edited: maybeText(),
    leftOut: z.optional(z.array(span())),
    warning: maybeText(),
    sandbox: z.optional(z.enum(['workspace', 'readOnly'])),
    result: z.optional(result()),
    draftId: maybeText(),
    replacedDraft: maybeText(),
    notKept: z.optional(z.array(z.string())),
    steps: z.optional(
      z.array(z.object({ name: z.string(), args: z.string(), summary: z.string(), failed: z.boolean() })),
    ),
  });

const limit = () =>
  z.object({ tokens: amount(), source: z.enum(['user', 'server', 'catalogue', 'assumed', 'guessed']) });

export const reply = () =>
  z.object({
    kind: z.literal('reply'),
    id: z.string(),
    model: z.string(),
    setting: maybeText(),
    promptBytes: maybeNumber(),
    reasoning: z.string(),
    reasoningOpen: z.boolean(),
    text: z.string(),
    calls: z.array(call()),
    ending: z.optional(ending()),
    accepted: maybeFlag(),
    usage: z.optional(
      z.object({ input: amount(), output: amount(), cached: maybeAmount(), cacheWrite: maybeAmount() }),
    ),
    cost: maybeAmount(),
    window: z.optional(limit()),
    room: maybeNumber(),
    signed: z.optional(z.unknown()),
  });

const attachment = () =>
  z.object({
    kind: z.optional(z.enum(['selection', 'mention', 'prompt', 'open', 'named'])),
    label: z.string(),
    text: z.string(),
    problem: z.optional(z.string()),
    saw: z.optional(sighting()),
  });

const userMessage = () =>
  z.object({
    kind: z.literal('user'),
    id: z.string(),
    text: z.string(),
    attachments: z.optional(z.array(attachment())),
    images: images(),
    changesBefore: maybeNumber(),
    facts: maybeText(),
    room: maybeNumber(),
  });

const transition = () =>
  z.object({
    path: z.string(),
    file: z.string(),
    before: z.nullable(z.string()),
    after: z.nullable(z.string()),
    beforeMode: maybeNumber(),
    afterMode: maybeNumber(),
    newFolder: maybeText(),
  });

const note = () =>
  z.object({
    kind: z.literal('note'),
    id: z.string(),
    tone: z.enum(['info', 'warning', 'error']),
    forUser: maybeText(),
    forModel: maybeText(),
    saw: z.optional(sighting()),
    keptFile: maybeText(),
    discardedId: maybeText(),
    changeIds: z.optional(z.array(z.string())),
    redo: z.optional(z.array(transition())),
    rewound: maybeFlag(),
    offer: z.optional(z.enum(['goOn', 'retry', 'setup'])),
  });

export const entry = () => z.discriminatedUnion('kind', [userMessage(), reply(), note()]);

const edit = () => z.object({ old_text: z.string(), new_text: z.string(), replace_all: maybeFlag() });

export const draft = () =>
  z.object({
    id: z.string(),
    revision: z.number(),
    path: z.string(),
    file: z.string(),
    targetHash: z.nullable(z.string()),
    text: z.string(),
    edit: z.optional(z.object({ whole: z.array(edit()), oldText: z.string(), replaceAll: maybeFlag() })),
    patch: maybeText(),
    seams: z.array(z.number()),
    growing: maybeFlag(),
    closed: maybeFlag(),
    whole: maybeFlag(),
    keptAs: z.optional(z.array(z.object({ file: z.string(), hash: z.string() }))),
    turn: maybeText(),
    slip: z.optional(z.enum(SLIPS)),
    reason: z.string(),
  });

export const change = () =>
  z.extend(transition(), {
    id: z.string(),
    turn: z.string(),
    added: z.number(),
    removed: z.number(),
    watched: maybeFlag(),
    callId: maybeText(),
    draftId: maybeText(),
    endedDraft: z.optional(draft()),
    replacesDraft: maybeFlag(),
    undone: maybeFlag(),
  });

const trim = () =>
  z.object({
    outputs: z.number(),
    args: z.number(),
    signed: z.number(),
    flat: z.number(),
    summary: z.optional(z.object({ text: z.string(), upTo: z.number(), story: maybeText() })),
  });

const meter = () =>
  z.object({
    model: z.string(),
    window: limit(),
    tokens: amount(),
    estimated: z.boolean(),
    parts: z.record(z.enum(['prompt', 'tools', 'summary', 'messages', 'replies', 'results']), z.number()),
    instructions: z.array(z.string()),
  });

const watch = () =>
  z.object({
    callId: z.string(),
    since: z.number(),
    snapshots: z.array(z.object({ root: z.string(), id: z.string() })),
  });

const dropped = () =>
  z.object({
    noteId: z.string(),
    entries: z.array(entry()),
    drafts: z.array(draft()),
    broughtBack: z.array(z.string()),
    trim: trim(),
  });

export const session = () =>
  z.object({
    title: maybeText(),
    history: z.array(entry()),
    queued: z.array(userMessage()),
    reply: z.optional(reply()),
    running: z.boolean(),
    turn: z.string(),
    drafts: z.array(draft()),
    discarded: z.optional(z.array(draft())),
    changes: z.array(change()),
    writing: z.optional(change()),
    watching: z.optional(watch()),
    restoring: z.optional(z.array(transition())),
    dropped: z.optional(z.array(dropped())),
    counts: z.object({ resumes: z.number(), idleResumes: z.number(), failures: z.number() }),
    trim: trim(),
    spent: z.object({ input: amount(), output: amount(), cost: amount() }),
    meter: z.optional(meter()),
  });

/** The id is the journal's name. The other fields matter only while they are on screen. */
export const NOT_STORED = { session: ['id', 'wait', 'background', 'warning', 'readOnly'], call: ['output'] } as const;

/** A type with every optional field made required, at any depth, less the fields that are not stored. */
type Complete<T> = T extends unknown[]
  ? Complete<T[number]>[]
  : T extends object
    ? { [Field in Exclude<keyof T, Unstored<T>>]: Complete<Required<T>[Field]> }
    : T;
type Unstored<T> = T extends { history: unknown; running: boolean }
  ? (typeof NOT_STORED.session)[number]
  : T extends { args: string; status: string }
    ? (typeof NOT_STORED.call)[number]
    : never;
type Fits<Narrow extends Wide, Wide> = Narrow;
type Stored = z.infer<ReturnType<typeof session>>;

/**
 * An error here means that the session's types have a field or a value that the schemas above lack. Add it there.
 * @public
 */
export type EverythingIsStored = [Fits<Complete<Stored>, Complete<Session>>, Fits<Complete<Session>, Complete<Stored>>];
