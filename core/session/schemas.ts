// Each stored part of a session, declared once: types.ts names its type, and the journal checks what it reads by it.
// Each is a function, so that a run that opens no journal builds none.

import * as z from 'zod/mini';
import { SLIPS } from '../salvage/types';
import { EFFORTS } from './choices';

const maybeText = () => z.optional(z.string());
const maybeNumber = () => z.optional(z.number());
const maybeFlag = () => z.optional(z.boolean());

/** These come from a server's figures, and an absurd one must not cost a conversation. */
const amount = () => z.catch(z.number(), 0);
const maybeAmount = () => z.catch(maybeNumber(), undefined);

/** Why a request brought no reply at all. */
export const problem = () =>
  z.enum(['setup', 'key', 'notFound', 'unreachable', 'rateLimit', 'timeout', 'tooLarge', 'rejected', 'server']);

/** How a reply ended. The adapter decides, since it knows its protocol. */
export const ending = () =>
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('normal') }),
    // `unknown`: the server reported a finish, but the call's JSON was still open.
    z.object({ kind: z.literal('outOfRoom'), cause: z.enum(['output', 'window', 'unknown']) }),
    z.object({
      kind: z.literal('interrupted'),
      cause: z.enum(['drop', 'eof', 'error', 'idle', 'crash', 'fault']),
      detail: maybeText(),
    }),
    z.object({ kind: z.literal('stopped') }),
    z.object({ kind: z.literal('refused'), reason: z.string() }),
    z.object({ kind: z.literal('failed'), problem: problem(), message: z.string(), retryAt: maybeAmount() }),
  ]);

/** Counts for the whole change, and its first few lines. */
export const diff = () =>
  z.object({
    added: z.number(),
    removed: z.number(),
    /** `line` counts from 1, in the old text for a removed line and else in the new. */
    lines: z.array(
      z.object({ kind: z.enum(['added', 'removed', 'context', 'gap']), text: z.string(), line: maybeNumber() }),
    ),
  });

/** Offsets into a text, in characters or in lines. `to` is the first that lies outside. */
export const span = () => z.object({ from: z.number(), to: z.number() });

/** What the user is asked to approve. */
export const approval = () =>
  z.object({
    /** Why this call needs its own approval, one sentence each. */
    cautions: z.array(z.string()),
    /** Present for a write: what Accept would change. */
    diff: z.optional(diff()),
    /** The lines round each place where a cut reply was joined without proof. */
    joins: z.optional(z.array(diff())),
    /** Present if the write has parts to choose from. */
    hunks: z.optional(z.array(z.object({ before: span(), diff: diff() }))),
  });

/** A version of a file that the model was shown, or wrote. */
export const fileSeen = () =>
  z.object({
    file: z.string(),
    hash: z.string(),
    /**
     * The part that was shown, of a text of `length` characters with plain line feeds. The model's writes have none.
     * `line` is the number of its first line, if the result begins with that part.
     */
    shown: z.optional(z.extend(span(), { length: z.number(), encoding: z.string(), line: maybeNumber() })),
    /** It was left out to fit the window before the model had seen it. Set by the reducer. */
    dropped: maybeFlag(),
  });

export const image = () =>
  z.object({
    mediaType: z.string(),
    /** Base64. */
    data: z.string(),
    /** It came by a mention, and so is read again for a resend. */
    mentioned: maybeFlag(),
  });

export const result = () =>
  z.object({
    /** What the model is told. */
    text: z.string(),
    /** One line for the card. */
    summary: z.string(),
    /** The call ran, but what it ran did not succeed. */
    unsuccessful: maybeFlag(),
    diff: z.optional(diff()),
    fileSeen: z.optional(fileSeen()),
    /** The model gets that file's lines with their numbers. */
    numbered: maybeFlag(),
    /** The instruction files that came with it. */
    instructions: z.optional(z.array(z.string())),
    /** The background command that the call left. */
    backgroundId: maybeText(),
    /** The end of what a command printed, and its exit code if it has one. */
    command: z.optional(z.object({ output: z.string(), exitCode: maybeNumber() })),
    images: z.optional(z.array(image())),
    /** The task list from this call on. */
    tasks: z.optional(z.array(z.object({ text: z.string(), status: z.enum(['todo', 'doing', 'done']) }))),
  });

/** What a call is, so that no view has to know a tool by its name. */
export const description = () =>
  z.object({
    /** The most that the tool can do. `remote`: another program or machine does the work, and may do anything. */
    kind: z.enum(['read', 'write', 'command', 'web', 'remote']),
    /** Its first words, such as "Edit". */
    title: z.string(),
    /** What it is about, besides its locations. */
    subject: maybeText(),
    /** The paths that it names. */
    locations: z.array(z.string()),
    command: maybeText(),
    /** Once it is done, one line says enough. */
    compact: maybeFlag(),
    /** The file text that its arguments carry. */
    text: z.optional(z.enum(['file', 'rest', 'edits', 'patch'])),
  });

/** One call that a subagent made. `args` may be only their start. */
export const step = () =>
  z.object({
    name: z.string(),
    args: z.string(),
    description: z.optional(description()),
    summary: z.string(),
    failed: z.boolean(),
  });

export const call = () =>
  z.object({
    /** Holdfast's own id; servers omit and repeat theirs. */
    id: z.string(),
    name: z.string(),
    /** The argument text, decoded or respelt where needed. It may be cut or malformed. */
    args: z.string(),
    status: z.enum(['generating', 'generated', 'calling', 'done', 'errored', 'canceled', 'incomplete']),
    /** Its name and arguments are not as they arrived, but as the model plainly meant them. */
    respelt: maybeFlag(),
    description: z.optional(description()),
    /** Set while the user is being asked. */
    approval: z.optional(approval()),
    /** Hashes of a write's old and new text, by which it is known if it is proposed again. */
    proposed: z.optional(z.object({ before: z.string(), after: z.string() })),
    /** All of the new text, if the user has edited it. */
    edited: maybeText(),
    /** Lines of the old text whose hunks are not to be written. */
    leftOut: z.optional(z.array(span())),
    /** What the user would have been asked about, had the mode not approved everything. */
    warning: maybeText(),
    /** The sandbox that its command ran in. */
    sandbox: z.optional(z.enum(['workspace', 'readOnly'])),
    result: z.optional(result()),
    /** The draft that this call's content went into. */
    draftId: maybeText(),
    /** The text of a draft that this call replaced, so that it stays recoverable. */
    replacedDraft: maybeText(),
    /** Paths that changed while it ran, and that Undo will leave as they are. */
    notKept: z.optional(z.array(z.string())),
    steps: z.optional(z.array(step())),
  });

export const usage = () =>
  z.object({
    /** All prompt tokens, cached ones included. */
    input: amount(),
    output: amount(),
    cached: maybeAmount(),
    /** The prompt tokens that were written to the cache. */
    cacheWrite: maybeAmount(),
  });

export const limit = () =>
  z.object({
    tokens: amount(),
    /** `guessed`: the server refused more without naming its limit. */
    source: z.enum(['user', 'server', 'catalogue', 'assumed', 'guessed']),
  });

/** What a turn did, by the journal's facts and not by the model's word. */
export const receipt = () =>
  z.object({
    /** The net change. A long list holds only its start. */
    files: z.array(z.object({ path: z.string(), added: z.number(), removed: z.number() })),
    fileCount: z.number(),
    /** A command that was ended, or went on in the background, has no exit code. */
    commands: z.array(z.object({ command: z.string(), exitCode: z.nullable(z.number()), ending: z.string() })),
    /** It tried to change or run something, or the model said that it had. */
    acted: z.boolean(),
    changedGit: z.boolean(),
    /** What some command changed could not be found out. */
    incomplete: maybeFlag(),
    /** Absent if the file tools changed nothing. */
    ranAfterLastEdit: maybeFlag(),
    openTasks: z.number(),
    notUndoable: z.array(z.string()),
    /** In dollars, where prices are known. */
    cost: amount(),
  });

export const reply = () =>
  z.object({
    kind: z.literal('reply'),
    id: z.string(),
    model: z.string(),
    /** A hash of the system prompt and the tools, to which signed reasoning is bound. */
    promptHash: maybeText(),
    /** The size of the request, which with `usage` tells how this model counts tokens. */
    promptBytes: maybeNumber(),
    reasoning: z.string(),
    reasoningOpen: z.boolean(),
    text: z.string(),
    calls: z.array(call()),
    ending: z.optional(ending()),
    /** The user chose Accept all. */
    accepted: maybeFlag(),
    /** The user rejected a call, on which the later ones may depend. */
    rejected: maybeFlag(),
    usage: z.optional(usage()),
    /** In dollars, where prices are known. */
    cost: maybeAmount(),
    window: z.optional(limit()),
    /** To fit the window, each result is sent only up to this many characters. */
    maxChars: maybeNumber(),
    /** What the provider signed and wants back unchanged. Only its adapter looks inside. */
    signed: z.optional(z.unknown()),
    /** On the last reply of a turn. */
    receipt: z.optional(receipt()),
    /** It ended a turn in plan mode. */
    isPlan: maybeFlag(),
  });

/** Text that goes to the model with a message: a mention, a selection, a prompt file, or a file that is open or named. */
export const attachment = () =>
  z.object({
    /** Absent in a selection that version 0.1 left in an unsent message. */
    kind: z.optional(z.enum(['selection', 'mention', 'prompt', 'open', 'named'])),
    label: z.string(),
    text: z.string(),
    /** Why it could not be attached. Its text is then empty. */
    problem: z.optional(z.string()),
    fileSeen: z.optional(fileSeen()),
  });

export const userMessage = () =>
  z.object({
    kind: z.literal('user'),
    id: z.string(),
    /** As typed. */
    text: z.string(),
    attachments: z.optional(z.array(attachment())),
    images: z.optional(z.array(image())),
    /** A hook has kept it from the model. */
    blocked: maybeFlag(),
    /** How many changes the session had when this was first sent. Rewinding to it undoes the rest. */
    changesBefore: maybeNumber(),
    /** What the model is told of the project with it: the top level, the branch and the changed files. */
    facts: maybeText(),
    /** To fit the window, the text and each attachment are sent only up to this many characters. */
    maxChars: maybeNumber(),
  });

/** What became of one file. A side is the hash of a stored image, `FOLDER`, or null where there was nothing. */
export const transition = () =>
  z.object({
    path: z.string(),
    file: z.string(),
    before: z.nullable(z.string()),
    after: z.nullable(z.string()),
    /** As `stat` gives them, so they also tell a link from a file. A write by Holdfast keeps the mode, and has none. */
    beforeMode: maybeNumber(),
    afterMode: maybeNumber(),
    /** The topmost folder that was made for the file. */
    newFolder: maybeText(),
    /** The commit that was checked out afterwards, by which Undo knows what has been committed since. */
    head: maybeText(),
  });

/** Something Holdfast itself says, to the user, the model or both. */
export const note = () =>
  z.object({
    kind: z.literal('note'),
    id: z.string(),
    tone: z.enum(['info', 'warning', 'error']),
    forUser: maybeText(),
    forModel: maybeText(),
    fileSeen: z.optional(fileSeen()),
    /** The unfinished file that this note tells of, which can be continued from it. */
    keptFile: maybeText(),
    /** The draft that this note tells of, whose Discard can be taken back from it. */
    discardedId: maybeText(),
    /** The changes that this note says were undone or redone. */
    changeIds: z.optional(z.array(z.string())),
    /** What that Undo or rewind did to the files. It is there for as long as it can be taken back. */
    redo: z.optional(z.array(transition())),
    /** It stands in the place of what a rewind dropped. */
    rewound: maybeFlag(),
    /** The next step to offer while this note is the latest entry. */
    offer: z.optional(z.enum(['goOn', 'retry', 'setup'])),
    /** When a usage limit is lifted, in epoch milliseconds. */
    retryAt: maybeAmount(),
  });

export const entry = () => z.discriminatedUnion('kind', [userMessage(), reply(), note()]);

const edit = () => z.object({ old_text: z.string(), new_text: z.string(), replace_all: maybeFlag() });

/** Generated text that is not in the workspace yet. No tool accepts one as arguments. */
export const draft = () =>
  z.object({
    id: z.string(),
    /** Goes up with every change, so that a click on an outdated dialog is ignored. */
    revision: z.number(),
    /** The target as shown to people. */
    path: z.string(),
    /** The target, absolute and with links resolved. */
    file: z.string(),
    /** The target's hash when the draft was last checked; null if there was no file. */
    targetHash: z.nullable(z.string()),
    text: z.string(),
    /** For a cut edit: `text` replaces `oldText`, together with the edits that had arrived whole. */
    edit: z.optional(z.object({ whole: z.array(edit()), oldText: z.string(), replaceAll: maybeFlag() })),
    /** For a cut patch: all of it before `text`, which is applied with it. With `edit`, `text` is the hunks of an update. */
    patch: maybeText(),
    /** Offsets in `text` where a piece was joined without proof that it belongs there. */
    seams: z.array(z.number()),
    /** Its last piece came whole, with `more`. */
    growing: maybeFlag(),
    /** The model had closed the text's string, so it may well be all there is. */
    closed: maybeFlag(),
    /** All of the text has arrived, and only the write did not happen. */
    whole: maybeFlag(),
    /** The files beside the target that hold this text, because it was kept. They go once the target is written. */
    keptAs: z.optional(z.array(z.object({ file: z.string(), hash: z.string() }))),
    /** The user message under which it was last cut or continued. Until the next, a write to its file is a piece. */
    turn: maybeText(),
    /** Why the latest piece was not taken. */
    slip: z.optional(z.enum(SLIPS)),
    /** Why the draft is waiting, as a sentence. */
    reason: z.string(),
  });

/** One write by Holdfast, or what a command or an MCP tool did to one file. */
export const change = () =>
  z.extend(transition(), {
    id: z.string(),
    /** The id of the user message that led to it. */
    turn: z.string(),
    added: z.number(),
    removed: z.number(),
    /** It was found by comparing snapshots. */
    watched: maybeFlag(),
    /** Someone else may have made it. */
    unsure: maybeFlag(),
    /** Undo leaves it as it is, since no copy could be kept. It has no sides. */
    notKept: maybeFlag(),
    /** The user had Undo pass over it. */
    skipped: maybeFlag(),
    callId: maybeText(),
    /** The draft that ends when this write lands. */
    draftId: maybeText(),
    /** That draft as it was, so that rewinding past this write can bring it back. */
    endedDraft: z.optional(draft()),
    /** The write does not build on that draft's text. */
    replacesDraft: maybeFlag(),
    undone: maybeFlag(),
  });

/** The user has reviewed a file's first `upTo` changes of the session. They left it as `after`, of which `before` is kept. */
export const reviewed = () =>
  z.object({ file: z.string(), upTo: z.number(), before: z.optional(z.string()), after: z.optional(z.string()) });

/** How far into the history requests are shortened: each field counts entries from the start. */
export const trim = () =>
  z.object({
    /** Reasoning and long tool output are dropped. */
    outputs: z.number(),
    /** Long arguments and very long prose are abridged. */
    args: z.number(),
    /** Signed reasoning is dropped, since what came before it has changed. */
    signed: z.number(),
    /** Calls and results go as plain text, because a server refused them. */
    flat: z.number(),
    /** Images are left out, because they were too many or a server refused them. */
    images: maybeNumber(),
    /** The first `upTo` entries are replaced by `text`. `story` is the part of it that the next summary builds on. */
    summary: z.optional(z.object({ text: z.string(), upTo: z.number(), story: maybeText() })),
  });

/** How full the window is. */
export const meter = () =>
  z.object({
    model: z.string(),
    window: limit(),
    tokens: amount(),
    /** The server has not counted them. */
    estimated: z.boolean(),
    /** What fills it, in bytes. */
    parts: z.record(z.enum(['prompt', 'tools', 'summary', 'messages', 'replies', 'results']), z.number()),
    /** The instruction files in the prompt. */
    instructions: z.array(z.string()),
  });

/** The latest snapshots of a running command or MCP call. */
export const watch = () =>
  z.object({
    callId: z.string(),
    turn: maybeText(),
    /** The id of its mark in the data folder. */
    mark: maybeText(),
    snapshots: z.array(z.object({ root: z.string(), id: z.string() })),
  });

/** What a rewind took away. */
export const dropped = () =>
  z.object({
    /** The note that stands in its place. */
    noteId: z.string(),
    entries: z.array(entry()),
    drafts: z.array(draft()),
    /** The ids of the drafts that it made wait again. */
    broughtBack: z.array(z.string()),
    trim: trim(),
  });

/** What a conversation remembers its model by. It holds no secret. `variant` is a hash of the user's whole entry. */
export const modelRef = () => z.object({ name: z.string(), server: z.string(), variant: maybeText() });

/** What was picked for one conversation. What was not picked follows the user's settings. */
export const choices = () =>
  z.object({
    model: z.optional(z.union([z.literal('tour'), modelRef()])),
    /** It stays while planning, so that leaving plan mode never leads to a looser mode than before. */
    approve: z.optional(z.enum(['ask', 'edits', 'auto', 'all'])),
    planning: maybeFlag(),
    effort: z.optional(z.enum(EFFORTS)),
  });

export const session = () =>
  z.object({
    /** Set by renaming. Until then the first message serves. */
    title: maybeText(),
    choices: z.optional(choices()),
    history: z.array(entry()),
    /** Typed during a run, and delivered at the next step. */
    queued: z.array(userMessage()),
    /** The reply that is streaming or whose calls are being settled. Kept apart, so a delta never touches `history`. */
    reply: z.optional(reply()),
    running: z.boolean(),
    /** The id of the latest user message. */
    turn: z.string(),
    /** The last is the one that the dialog shows. */
    drafts: z.array(draft()),
    /** The latest discarded drafts, which can be brought back. */
    discarded: z.optional(z.array(draft())),
    changes: z.array(change()),
    /** The user has kept all of the first so many changes, and what `reviewed` says of the later ones. */
    keptUpTo: maybeNumber(),
    reviewed: z.optional(z.array(reviewed())),
    /** The write that was announced and has not been confirmed. */
    writing: z.optional(change()),
    /** Set while a command or an MCP tool runs. */
    watching: z.optional(watch()),
    /** The Undo or Redo that was announced and has not been confirmed. */
    restoring: z.optional(z.array(transition())),
    /** What the latest rewinds took away, which can be brought back. */
    dropped: z.optional(z.array(dropped())),
    /** Resumes since the user last typed, those in a row that added nothing, and this turn's failed steps in a row. */
    counts: z.object({ resumes: z.number(), idleResumes: z.number(), failures: z.number() }),
    trim: trim(),
    spent: z.object({ input: amount(), output: amount(), cost: amount() }),
    meter: z.optional(meter()),
  });
