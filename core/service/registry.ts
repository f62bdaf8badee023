import { isDeepStrictEqual } from 'node:util';
import { describeError } from '../base/errors';
import { KeyedQueue } from '../base/keyedQueue';
import { deleteStored, listSessions, renameStored } from '../journal/history';
import type { SessionStore } from '../journal/sessionStore';
import { createSession, openSession, storedSessions } from '../journal/sessions';
import { type Activity, type Listed, statusOf } from '../protocol/conversations';
import type { WriteRequest, WriteResult } from '../protocol/writes';
import { actions, emptySession } from '../session/slice';
import type { McpServers } from '../tools/mcp/servers';
import type { Workspace } from '../workspace/files/paths';
import type { ConversationHost } from '../workspace/host';
import { activityOf } from './activity';
import { Conversation } from './conversation';

interface Setup {
  /** Its roots may change at any time. */
  workspace: Workspace;
  /** Each conversation has a host of its own, which knows its model and its mode. */
  hostFor(sessionId: string): ConversationHost;
  onActivity(activity: Activity): void;
  mcp?: McpServers;
}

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
  private readonly byFile = new KeyedQueue();

  constructor(private readonly setup: Setup) {}

  /** Begins `work`, and does not wait for it. An id that has no journal yet names a new conversation. */
  async start(id: string, work: (conversation: Conversation) => Promise<unknown>): Promise<void> {
    await this.byId.run(id, async () => void this.track(await this.open(id), work).catch(report));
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
    const stored = listSessions(this.setup.workspace, search).map(({ draftWaits, ...summary }): Listed => {
      const activity = this.entries.get(summary.id)?.reported;
      return { ...summary, status: activity ? statusOf(activity) : draftWaits ? 'draftWaiting' : 'idle' };
    });
    // One that cannot be saved, or whose root was removed, must stay within reach.
    const onlyInMemory = [...this.entries.values()]
      .map(({ conversation }) => conversation.store.session)
      .filter(({ id, history }) => history.length > 0 && !stored.some((listed) => listed.id === id))
      .map(activityOf)
      .filter(({ title }) => title.toLowerCase().includes(search.trim().toLowerCase()))
      .map((activity) => ({ id: activity.sessionId, title: activity.title, status: statusOf(activity) }));
    return [...onlyInMemory, ...stored];
  }

  rename(id: string, title: string): Promise<void> {
    return this.byId.run(id, () => {
      const store = this.entries.get(id)?.conversation.store;
      if (store && !store.session.readOnly) store.dispatch(actions.titled({ title }));
      else renameStored(this.setup.workspace, id, title);
    });
  }

  /** Stops it first, if it is running. */
  delete(id: string): Promise<void> {
    return this.byId.run(id, async () => {
      await this.close(id);
      deleteStored(this.setup.workspace, id);
    });
  }

  /** For a process that is about to end. Running turns are left as a crash leaves them, with their text to salvage. */
  unlockAll(): void {
    for (const { conversation } of this.entries.values()) conversation.store.close();
  }

  private async open(id: string, stopped = false): Promise<Entry> {
    const known = this.entries.get(id);
    if (known) return known;
    const store = this.openStore(id);
    const own = this.setup.hostFor(store.session.id);
    const host: ConversationHost = { ...own, write: (request) => this.write(own, store, request) };
    const entry: Entry = { conversation: new Conversation(host, store, this.setup.mcp), tasks: 0, viewers: 0 };
    await entry.conversation.recover(stopped);
    this.entries.set(store.session.id, entry);
    store.subscribe(() => this.reportActivity(entry));
    this.reportActivity(entry);
    return entry;
  }

  /** A session that cannot be opened is left as it is, and the chat goes on in a new one. */
  private openStore(id: string): SessionStore {
    const { workspace } = this.setup;
    try {
      const isStored = storedSessions(workspace).some((stored) => stored.id === id);
      return isStored ? openSession(workspace, id) : createSession(workspace, emptySession(id));
    } catch (error) {
      const store = createSession(workspace);
      store.dispatch(actions.warned({ warning: `The conversation could not be opened: ${describeError(error)}.` }));
      return store;
    }
  }

  /** The writer checks a file and then replaces it. Taking turns, the later of two writes finds the file changed. */
  private write(host: ConversationHost, store: SessionStore, request: WriteRequest): Promise<WriteResult> {
    return this.byFile.run<WriteResult>(request.file, () => {
      const stoppedMeanwhile = request.byModel && !store.session.running;
      return stoppedMeanwhile ? { ok: false, error: 'the user pressed Stop' } : host.write(request);
    });
  }

  private async track<Result>(entry: Entry, work: (conversation: Conversation) => Result | Promise<Result>) {
    // Work in progress keeps the roots that it began with, since the model's paths are relative to them.
    if (entry.tasks === 0) entry.conversation.host.roots = this.setup.workspace.roots;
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
    this.byId.run(id, check).catch(report);
  }

  private async close(id: string): Promise<void> {
    const conversation = this.entries.get(id)?.conversation;
    if (!conversation) return;
    await conversation.close();
    this.entries.delete(id);
    this.setup.onActivity({ ...activityOf(conversation.store.session), open: false });
  }

  private reportActivity(entry: Entry): void {
    const activity = activityOf(entry.conversation.store.session);
    if (isDeepStrictEqual(activity, entry.reported)) return;
    entry.reported = activity;
    this.setup.onActivity(activity);
  }
}

/** A new conversation takes its lock with its first message, and two windows on one workspace may both show it. */
export function othersMayWrite({ session, seq }: SessionStore): boolean {
  return session.readOnly === true || (seq === 0 && session.history.length === 0);
}

function isUnused({ conversation: { background, store }, tasks, viewers }: Entry): boolean {
  const isOnlyCopy = !store.isSaved && !store.session.readOnly && store.session.history.length > 0;
  return tasks === 0 && viewers === 0 && background.isEmpty && !isOnlyCopy;
}

function report(error: unknown): void {
  console.error(`A conversation failed: ${describeError(error)}`);
}
