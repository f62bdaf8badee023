// Puts facts together into a session. It decides nothing, and knows nothing of the reducer, its gate or any parser.
import type { Change, Draft, Reply, Session } from '../session/types';
import type { Fact } from './facts';

/** The session of a journal with no facts. This is part of the format, so it is not taken from the slice. */
export function blankSession(id: string): Session {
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

/** Changes `session` in place. Throws if the fact is about something that is not there. */
export function project(session: Session, fact: Fact): void {
  switch (fact.type) {
    case 'entry':
      put(session.history, fact.index, fact.entry);
      break;
    case 'historyCut':
      session.history.splice(fact.length);
      break;
    case 'replyBegan':
      session.reply = fact.reply;
      break;
    case 'delta': {
      const reply = replyAt(session);
      reply.reasoning += fact.reasoning ?? '';
      reply.text += fact.text ?? '';
      for (const { index, args } of fact.calls ?? []) present(reply.calls[index]).args += args;
      break;
    }
    case 'reply':
      patch(replyAt(session, fact.entry), fact);
      break;
    case 'callBegan':
      replyAt(session, fact.entry).calls.push(fact.call);
      break;
    case 'call':
      patch(present(replyAt(session, fact.entry).calls[fact.index]), fact);
      break;
    case 'replySettled':
      session.history.push(replyAt(session));
      session.reply = undefined;
      break;
    case 'draft': {
      const { draft, keep } = fact;
      const kept = keep === 0 ? '' : draftCalled(session, draft.id).text.slice(0, keep);
      session.drafts = [...session.drafts.filter(({ id }) => id !== draft.id), { ...draft, text: kept + draft.text }];
      break;
    }
    case 'draftEnded':
      session.drafts = session.drafts.filter(({ id }) => id !== fact.id);
      break;
    case 'writeAnnounced':
      session.writing = changeIn(session, fact);
      break;
    case 'change':
      put(session.changes, fact.index, changeIn(session, fact));
      break;
    case 'changeRevised':
      patch(present(session.changes[fact.index]), fact);
      break;
    case 'session':
      patch(session, fact);
      break;
    default:
      fact satisfies never;
  }
}

function replyAt(session: Session, index?: number): Reply {
  const entry = index === undefined ? session.reply : session.history[index];
  return present(entry?.kind === 'reply' ? entry : undefined);
}

function changeIn(session: Session, { change, holdsDraft }: { change: Change; holdsDraft?: string }): Change {
  return holdsDraft ? { ...change, endedDraft: draftCalled(session, holdsDraft) } : change;
}

function draftCalled({ drafts }: Session, id: string): Draft {
  return present(drafts.find((draft) => draft.id === id));
}

function put<T>(list: T[], index: number, item: T): void {
  if (index > 0) present(list[index - 1]);
  list[index] = item;
}

function patch<T extends object>(target: T, { set, unset = [] }: { set: Partial<T>; unset?: string[] }): void {
  Object.assign(target, set);
  for (const field of unset) Reflect.deleteProperty(target, field);
}

function present<T>(part: T | undefined): T {
  if (part === undefined) throw new Error('a fact is about something that no earlier fact brought');
  return part;
}
