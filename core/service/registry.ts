import { KeyedQueue } from '../base/async';
import { describeError, logFailure } from '../base/errors';
import { isSameJson } from '../base/values';
import type { Proses } from '../journal/digests';
import { deleteStored, listSessions, renameStored } from '../journal/history';
import type { SessionStore } from '../journal/sessionStore';
import { createSession, openSession, storedSessions } from '../journal/sessions';
import type { Activity, Listed } from '../protocol/conversations';
import type { Intent } from '../protocol/intents';
import { pendingRequests } from '../session/requests';
import { isEmpty, statusOf, titleOf } from '../session/selectors';
import { actions, emptySession } from '../session/slice';
import type { Session } from '../session/types';
import { Conversation } from './conversation';
import type { Shared } from './shared';

interface Entry {
  conversation: Conversation;
  /** How many pieces of work have begun and not ended. */
  tasks: number;
  viewers: number;
  reported?: Activity;
}

/**
 * The conversations of one process, by id. One is opened when it is first needed, runs whether or not it is shown,
 * and gives up its lock and its memory once it is idle and nobody looks at it.
 */
export class Registry {
  private readonly entries = new Map<string, Entry>();
  /** Opening and closing take turns by id, which also keeps a conversation's intents in their order. */
  private readonly byId = new KeyedQueue();
  private readonly proses: Proses = new Map();

  constructor(private readonly shared: Shared) {}

  /** Hands over an intent, and does not wait for its work. An id that has no journal yet names a new conversation. */
  async start(id: string, intent: Intent): Promise<void> {
    await this.byId.run(id, async () => void this.track(await this.open(id), (each) => each.handle(intent)));
  }

  /** Opens a stored conversation, or without an id a new one, until `close`. `listen` hears all that recovery does. */
  async hold(id: string | undefined, listen: (store: SessionStore) => void): Promise<Conversation> {
    const store = id === undefined ? createSession(this.shared) : openSession(this.shared, id);
    if (store.session.readOnly) throw new Error('it is in use in another window or terminal');
    listen(store);
    const entry = await this.adopt(store);
    entry.viewers++;
    return entry.conversation;
  }

  async use<Result>(id: string, work: (conversation: Conversation) => Result | Promise<Result>): Promise<Result> {
    // Wrapped, so that the queue waits for the opening alone.
    const { result } = await this.byId.run(id, async () => ({ result: this.track(await this.open(id), work) }));
    return result;
  }

  /**
   * Keeps a conversation open until `leave`. One that another process may write is read afresh.
   * A damaged one comes with a new id.
   */
  view(id: string): Promise<{ conversation: Conversation; leave(): void }> {
    return this.byId.run(id, async () => {
      const held = this.entries.get(id);
      if (held?.tasks === 0 && othersMayWrite(held.conversation.store)) await this.close(id);
      const entry = await this.open(id);
      entry.viewers++;
      const leave = (): void => {
        entry.viewers--;
        this.closeIfUnused(entry);
      };
      return { conversation: entry.conversation, leave };
    });
  }

  /** Settles what an earlier process left open. `stopped`: that process did not confirm the user's Stop. */
  recover(id: string, stopped: boolean): Promise<void> {
    return this.byId.run(id, async () => this.closeIfUnused(await this.open(id, stopped)));
  }

  list(search: string): Listed[] {
    const stored = listSessions(this.shared, search, this.proses).map((listed) => ({
      ...listed,
      status: this.entries.get(listed.id)?.reported?.status ?? listed.status,
    }));
    // One that cannot be saved, or whose root was removed, must stay within reach.
    const onlyInMemory = [...this.entries.values()]
      .map(({ conversation }) => conversation.store.session)
      .filter(({ id, history }) => history.length > 0 && !stored.some((listed) => listed.id === id))
      .map((session) => ({ id: session.id, title: titleOf(session), status: statusOf(session) }))
      .filter(({ title }) => title.toLowerCase().includes(search.trim().toLowerCase()));
    return [...onlyInMemory, ...stored];
  }

  rename(id: string, title: string): Promise<void> {
    return this.byId.run(id, () => {
      const store = this.entries.get(id)?.conversation.store;
      if (store && !store.session.readOnly) store.dispatch(actions.titled({ title }));
      else renameStored(this.shared, id, title);
    });
  }

  /** Stops it first, if it is running. */
  delete(id: string): Promise<void> {
    return this.byId.run(id, async () => {
      await this.close(id);
      deleteStored(this.shared, id);
      this.proses.clear();
      this.shared.sandboxes.get(id)?.remove();
    });
  }

  conversations(): Conversation[] {
    return [...this.entries.values()].map(({ conversation }) => conversation);
  }

  async close(id: string): Promise<void> {
    const conversation = this.entries.get(id)?.conversation;
    if (!conversation) return;
    await conversation.close();
    this.entries.delete(id);
    this.shared.host.onActivity?.({ ...activityOf(conversation.store.session), open: false });
  }

  private async open(id: string, stopped = false): Promise<Entry> {
    return this.entries.get(id) ?? this.adopt(this.openStore(id), stopped);
  }

  private async adopt(store: SessionStore, stopped = false): Promise<Entry> {
    const conversation = new Conversation(this.shared, store, (id, message) => this.start(id, message));
    const entry: Entry = { conversation, tasks: 0, viewers: 0 };
    await conversation.recover(stopped);
    this.entries.set(store.session.id, entry);
    if (this.shared.host.onActivity) store.subscribe(() => this.reportActivity(entry));
    this.reportActivity(entry);
    return entry;
  }

  /** A session that cannot be opened is left as it is, and the chat goes on in a new one. */
  private openStore(id: string): SessionStore {
    const workspace = this.shared;
    try {
      const isStored = storedSessions(workspace).some((stored) => stored.id === id);
      return isStored ? openSession(workspace, id) : createSession(workspace, emptySession(id));
    } catch (error) {
      const store = createSession(workspace);
      store.dispatch(actions.warned({ warning: `The conversation could not be opened: ${describeError(error)}.` }));
      return store;
    }
  }

  private async track<Result>(entry: Entry, work: (conversation: Conversation) => Result | Promise<Result>) {
    // Work in progress keeps the roots that it began with, since the model's paths are relative to them.
    if (entry.tasks === 0) entry.conversation.host.roots = this.shared.roots;
    entry.tasks++;
    try {
      return await work(entry.conversation);
    } finally {
      entry.tasks--;
      this.closeIfUnused(entry);
    }
  }

  private closeIfUnused(entry: Entry): void {
    const { id } = entry.conversation.store.session;
    const check = (): unknown => this.entries.get(id) === entry && isUnused(entry) && this.close(id);
    this.byId.run(id, check).catch(logFailure('close a conversation'));
  }

  private reportActivity(entry: Entry): void {
    const activity = activityOf(entry.conversation.store.session);
    if (isSameJson(activity, entry.reported)) return;
    entry.reported = activity;
    this.shared.host.onActivity?.(activity);
  }
}

function activityOf(session: Session): Activity {
  const [request] = pendingRequests(session);
  return { sessionId: session.id, title: titleOf(session), open: true, status: statusOf(session), request };
}

/** A new conversation takes its lock when it is first used, and two windows on one workspace may both show it. */
export function othersMayWrite({ session }: SessionStore): boolean {
  return session.readOnly === true || (isEmpty(session) && !session.choices && !session.title);
}

function isUnused({ conversation: { host, store }, tasks, viewers }: Entry): boolean {
  const isOnlyCopy = !store.isSaved && !store.session.readOnly && store.session.history.length > 0;
  return tasks === 0 && viewers === 0 && host.background.isEmpty && !isOnlyCopy;
}
