import { existsSync, statSync } from 'node:fs';
import { logFailure } from '../base/errors';
import { tryLock } from '../journal/lock';
import { journalFile } from '../journal/places';
import type { SessionStore } from '../journal/sessionStore';
import type { ActionBatch, HistoryPage, Snapshot } from '../protocol/conversations';
import { tasksIn } from '../session/selectors';
import type { SessionAction } from '../session/slice';
import type { Entry, Session } from '../session/types';
import { describeCall } from '../tools/toolbox';
import type { Workspace } from '../workspace/files/paths';
import { othersMayWrite, type Registry } from './registry';

const FOLLOW_EVERY_MS = 500;
const PAGE_ENTRIES = 80;
const report = logFailure('update the sidebar');

export interface MirrorListener {
  snapshot(snapshot: Snapshot): Promise<void>;
  actions(batch: ActionBatch): Promise<void>;
}

/** Streams the actions of the conversation that is shown. Moving it to another stops nothing. */
export class Mirror {
  private shown: { store: SessionStore; leave(): void } | undefined;
  private readonly heard = new WeakSet<SessionStore>();
  private requests = 0;
  private batch: ActionBatch | undefined;
  private following: NodeJS.Timeout | undefined;

  constructor(
    private readonly registry: Registry,
    private readonly workspace: Workspace,
    private readonly copy: MirrorListener,
  ) {}

  /** Sends a snapshot and then every action. Gives the id of the conversation that was opened. */
  async show(sessionId: string): Promise<string> {
    const request = ++this.requests;
    clearInterval(this.following);
    const { conversation, leave } = await this.registry.view(sessionId);
    const { store } = conversation;
    // A later request may have been quicker to open.
    if (request !== this.requests) leave();
    else this.moveTo(store, leave);
    return store.session.id;
  }

  private moveTo(store: SessionStore, leave: () => void): void {
    this.shown?.leave();
    this.shown = { store, leave };
    if (!this.heard.has(store)) store.subscribe((action, seq) => this.forward(store, action, seq));
    this.heard.add(store);
    this.sendSnapshot(store);
    if (othersMayWrite(store)) this.follow(store);
  }

  /** Shows what another window adds to a session, and takes it over when that window lets go. */
  private follow(store: SessionStore): void {
    const { id: sessionId, readOnly } = store.session;
    const file = journalFile(this.workspace, sessionId);
    const size = (): number => (existsSync(file) ? statSync(file).size : 0);
    const sizeShown = size();
    const check = async (): Promise<void> => {
      if (!othersMayWrite(store)) return clearInterval(this.following);
      const release = readOnly ? tryLock(file) : undefined;
      release?.();
      if (release || size() !== sizeShown) await this.show(sessionId);
    };
    this.following = setInterval(() => check().catch(report), FOLLOW_EVERY_MS);
  }

  private forward(store: SessionStore, action: SessionAction, seq: number): void {
    if (store !== this.shown?.store) return;
    if (!this.batch) queueMicrotask(() => this.sendBatch());
    this.batch ??= { sessionId: store.session.id, seq, actions: [] };
    this.batch.actions.push(action);
  }

  private sendBatch(): void {
    if (this.batch) this.copy.actions(this.batch).catch(report);
    this.batch = undefined;
  }

  private sendSnapshot(store: SessionStore): void {
    this.sendBatch();
    const { entries: history, earlier, earlierTasks } = pageOf(store.session, store.session.history.length);
    const session = { ...store.session, history, dropped: undefined };
    this.copy.snapshot({ seq: store.seq, session, earlier, earlierTasks }).catch(report);
  }
}

export function pageOf({ id, history }: Session, before: number): HistoryPage {
  const earlier = Math.max(0, before - PAGE_ENTRIES);
  const earlierTasks = tasksIn(history.slice(0, earlier));
  return { sessionId: id, before, entries: history.slice(earlier, before).map(described), earlier, earlierTasks };
}

/** The calls of an older journal have no description. */
function described(entry: Entry): Entry {
  if (entry.kind !== 'reply' || entry.calls.every(({ description }) => description)) return entry;
  const fill = <Call extends { name: string; args: string }>(call: Call): Call => ({
    description: describeCall(call),
    ...call,
  });
  return { ...entry, calls: entry.calls.map((call) => ({ ...fill(call), steps: call.steps?.map(fill) })) };
}
