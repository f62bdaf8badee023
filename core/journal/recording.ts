// Turns what happened to a session into facts. They come from the state that the reducer arrived at, not from the
// action that it was given, so reading them back never needs the reducer.

import type { Delta } from '../session/slice';
import type { Change, Draft, Entry, Reply, Session, ToolCall, Unstored } from '../session/types';
import type { Fact } from './facts';

const UNSTORED: Record<keyof Unstored, 0> = {
  id: 0,
  inForce: 0,
  requests: 0,
  wait: 0,
  background: 0,
  unreviewed: 0,
  warning: 0,
  readOnly: 0,
};
const NOT_STORED = { session: Object.keys(UNSTORED) as (keyof Unstored)[], call: ['output'] } as const;

/**
 * The facts that lead from one state of a session to any other. The reducer shares what it leaves alone, so parts are
 * compared by identity. `arrived` is the delta that led here, if one did: with it, no long text is compared or copied.
 */
export function factsBetween(before: Session, after: Session, arrived: Delta = {}): Fact[] {
  const settles = before.reply !== undefined && after.history[before.history.length]?.id === before.reply.id;
  const { history, reply } =
    settles && before.reply ? { history: [...before.history, before.reply], reply: undefined } : before;
  const rest = patchOf(before, after, [...NOT_STORED.session, 'history', 'reply', 'drafts', 'changes', 'writing']);
  return [
    ...(settles ? [{ type: 'replySettled' } as const] : []),
    ...historyFacts(history, after.history),
    ...currentReplyFacts(reply, after.reply, arrived),
    ...writingFacts(before, after.writing),
    ...changeFacts(before, after.changes),
    ...draftFacts(before.drafts, after.drafts),
    ...(rest ? [{ type: 'session', ...rest } as const] : []),
  ];
}

function historyFacts(before: Entry[], after: Entry[]): Fact[] {
  if (before === after) return [];
  const facts: Fact[] = after.length < before.length ? [{ type: 'historyCut', length: after.length }] : [];
  for (const [index, entry] of after.entries()) {
    const was = before[index];
    if (was === entry) continue;
    if (was?.kind === 'reply' && entry.kind === 'reply' && was.id === entry.id)
      facts.push(...replyFacts(was, entry, index));
    else facts.push({ type: 'entry', index, entry });
  }
  return facts;
}

function currentReplyFacts(before: Reply | undefined, after: Reply | undefined, arrived: Delta): Fact[] {
  if (before === after) return [];
  if (!after) return [{ type: 'session', set: {}, unset: ['reply'] }];
  if (before?.id !== after.id) return [{ type: 'replyBegan', reply: { ...after, calls: after.calls.map(storedCall) } }];
  const { delta, grown } = takeDelta(before, after, arrived);
  return [...(delta.reasoning || delta.text || delta.calls ? [delta] : []), ...replyFacts(grown, after)];
}

/** The pieces of `arrived` that were added to the reply, and the reply with nothing changed but those. */
function takeDelta(before: Reply, after: Reply, arrived: Delta) {
  const delta: Extract<Fact, { type: 'delta' }> = { type: 'delta' };
  const grown = { ...before, calls: [...before.calls] };
  for (const field of ['reasoning', 'text'] as const) {
    if (!grewBy(before[field], after[field], arrived[field])) continue;
    delta[field] = arrived[field];
    grown[field] = after[field];
  }
  for (const [index, was] of before.calls.entries()) {
    const now = after.calls[index];
    if (now === was || now?.id !== was.id) continue;
    const args = (arrived.calls ?? []).reduce((text, piece) => (piece.id === was.id ? text + piece.args : text), '');
    if (!grewBy(was.args, now.args, args)) continue;
    delta.calls = [...(delta.calls ?? []), { index, args }];
    grown.calls[index] = { ...was, args: now.args };
  }
  return { delta, grown };
}

function grewBy(before: string, after: string, piece = ''): boolean {
  return piece !== '' && after.length === before.length + piece.length;
}

function replyFacts(before: Reply, after: Reply, entry?: number): Fact[] {
  const lostCalls = after.calls.length < before.calls.length;
  const patch = patchOf(before, after, lostCalls ? [] : ['calls']);
  const facts: Fact[] = patch ? [{ type: 'reply', entry, ...patch }] : [];
  if (lostCalls) return facts;
  for (const [index, call] of after.calls.entries()) {
    const was = before.calls[index];
    const changed = was && patchOf(was, call, NOT_STORED.call);
    if (!was) facts.push({ type: 'callBegan', entry, call: storedCall(call) });
    else if (changed) facts.push({ type: 'call', entry, index, ...changed });
  }
  return facts;
}

function storedCall(call: ToolCall): ToolCall {
  return { ...call, ...Object.fromEntries(NOT_STORED.call.map((field) => [field, undefined])) };
}

/** A `draft` fact makes its draft the newest, so all from the first that changed are stored again, in order. */
function draftFacts(before: Draft[], after: Draft[]): Fact[] {
  if (before === after) return [];
  const ended = before.filter(({ id }) => !after.some((draft) => draft.id === id));
  const untouched = before.filter((draft) => after.includes(draft));
  const firstChanged = after.findIndex((draft, index) => draft !== untouched[index]);
  return [
    ...ended.map(({ id }): Fact => ({ type: 'draftEnded', id })),
    ...(firstChanged < 0 ? [] : after.slice(firstChanged)).map((draft): Fact => {
      const keep = sharedStart(before.find(({ id }) => id === draft.id)?.text ?? '', draft.text);
      return { type: 'draft', keep, draft: { ...draft, text: draft.text.slice(keep) } };
    }),
  ];
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function writingFacts({ writing: before, drafts }: Session, after: Change | undefined): Fact[] {
  if (before === after) return [];
  if (!after) return [{ type: 'session', set: {}, unset: ['writing'] }];
  return [{ type: 'writeAnnounced', ...storedChange(after, drafts) }];
}

function changeFacts({ changes: before, drafts }: Session, after: Change[]): Fact[] {
  if (before === after) return [];
  if (after.length < before.length) return [{ type: 'session', set: { changes: after } }];
  return after.flatMap((change, index): Fact[] => {
    const was = before[index];
    if (!was) return [{ type: 'change', index, ...storedChange(change, drafts) }];
    const patch = patchOf(was, change, []);
    return patch ? [{ type: 'changeRevised', index, ...patch }] : [];
  });
}

function storedChange(change: Change, storedDrafts: Draft[]): { change: Change; holdsDraft?: string } {
  const { endedDraft, ...rest } = change;
  return endedDraft && storedDrafts.includes(endedDraft) ? { change: rest, holdsDraft: endedDraft.id } : { change };
}

/** Undefined if the two differ in none but the `ignored` fields. */
function patchOf<T extends object>(before: T, after: T, ignored: readonly (keyof T)[]) {
  if (before === after) return undefined;
  const fields = Object.keys({ ...before, ...after }) as (keyof T & string)[];
  const changed = fields.filter((field) => !ignored.includes(field) && before[field] !== after[field]);
  if (changed.length === 0) return undefined;
  const set: Partial<T> = {};
  for (const field of changed) set[field] = after[field];
  const unset = changed.filter((field) => after[field] === undefined);
  return unset.length > 0 ? { set, unset } : { set };
}
