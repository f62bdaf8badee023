import { statSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { describeError } from '../../base/errors';
import { Conversation } from '../../conversations/conversation';
import { tryLock } from '../../journal/lock';
import { journalFile } from '../../journal/places';
import type { SessionStore } from '../../journal/sessionStore';
import { createSession, openSession, storedSessions } from '../../journal/sessions';
import type { AgentApi, EditorApi } from '../../protocol/agent';
import type { ActionBatch, HistoryPage } from '../../protocol/mirror';
import type { Remote } from '../../protocol/rpc';
import { actions, type SessionAction } from '../../session/slice';
import type { Session } from '../../session/types';
import type { McpServers } from '../../tools/mcp/servers';
import { builtInFaces } from '../../tools/toolbox';
import type { Host } from '../../workspace/host';

const FOLLOW_EVERY_MS = 500;
const PAGE_ENTRIES = 80;

type Wanted = Parameters<AgentApi['open']>[0];

/** The one session that the sidebar shows, and the stream of its actions to the editor. */
export class CurrentSession {
  private opened: Conversation | undefined;
  private opening: Promise<unknown> = Promise.resolve();
  private batch: ActionBatch | undefined;
  private following: NodeJS.Timeout | undefined;

  constructor(
    private readonly host: Host,
    private readonly editor: Remote<EditorApi>,
    private readonly mcp: McpServers,
  ) {
    process.once('exit', () => this.opened?.store.close());
  }

  async agent(): Promise<Conversation> {
    await this.opening;
    if (!this.opened) throw new Error('No conversation is open.');
    return this.opened;
  }

  open(target: Wanted): Promise<void> {
    const opened = this.opening.then(() => this.switchTo(target));
    // The caller gets the failure; later requests only need to wait.
    this.opening = Promise.allSettled([opened]);
    return opened;
  }

  async sync(): Promise<void> {
    await this.agent();
    this.sendSnapshot();
  }

  private async switchTo(target: Wanted): Promise<void> {
    const session = this.opened?.store.session;
    if (session && session.id === target.sessionId && !session.readOnly) return;
    clearInterval(this.following);
    await this.opened?.close();

    const agent = new Conversation(this.host, this.openStore(target), this.mcp);
    await agent.recover(target.stopped);
    this.opened = agent;
    agent.store.subscribe((action, seq) => this.forward(agent.store.session.id, action, seq));
    this.sendSnapshot();
    if (agent.store.session.readOnly) this.follow(agent.store.session.id);
  }

  /** A session that cannot be opened is left as it is, and the chat goes on in a new one. */
  private openStore({ sessionId, fresh }: Wanted): SessionStore {
    try {
      const stored = fresh ? [] : storedSessions(this.host);
      const wanted = sessionId ? stored.find(({ id }) => id === sessionId) : stored[0];
      if (!wanted) return createSession(this.host);
      const store = openSession(this.host, wanted.id);
      // The latest journal is the one that reopens, so choosing one makes it the latest.
      if (wanted !== stored[0] && store.session.id === wanted.id && !store.session.readOnly) {
        utimes(wanted.file, new Date(), new Date()).catch(report);
      }
      return store;
    } catch (error) {
      const store = createSession(this.host);
      store.dispatch(actions.warned({ warning: `The conversation could not be opened: ${describeError(error)}.` }));
      return store;
    }
  }

  /** Shows what another window adds to a session, and takes it over when that window lets go. */
  private follow(sessionId: string): void {
    const file = journalFile(this.host, sessionId);
    const size = (): number | undefined => statSync(file, { throwIfNoEntry: false })?.size;
    const sizeShown = size();
    const check = async (): Promise<void> => {
      const release = tryLock(file);
      release?.();
      if (release || size() !== sizeShown) await this.open({ sessionId });
    };
    this.following = setInterval(() => check().catch(report), FOLLOW_EVERY_MS);
  }

  private forward(sessionId: string, action: SessionAction, seq: number): void {
    if (!this.batch) queueMicrotask(() => this.sendBatch());
    this.batch ??= { sessionId, seq, actions: [] };
    this.batch.actions.push(action);
  }

  private sendBatch(): void {
    if (this.batch) this.editor('actions', this.batch).catch(report);
    this.batch = undefined;
  }

  private sendSnapshot(): void {
    this.sendBatch();
    const store = this.opened?.store;
    if (!store) return;
    const { entries: history, earlier } = pageOf(store.session, store.session.history.length);
    this.editor('opened', {
      seq: store.seq,
      session: { ...store.session, history },
      earlier,
      tools: builtInFaces,
    }).catch(report);
  }
}

export function pageOf({ id, history }: Session, before: number): HistoryPage {
  const earlier = Math.max(0, before - PAGE_ENTRIES);
  return { sessionId: id, before, entries: history.slice(earlier, before), earlier };
}

function report(error: unknown): void {
  console.error(`Could not update the sidebar: ${describeError(error)}`);
}
