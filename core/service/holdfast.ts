// Everything that a host can ask for.

import { findText, suggestedPlace } from '../agent/drafts/choices';
import { latestSession } from '../journal/history';
import { keptFiles, unmarkKept } from '../journal/keptFiles';
import type { ChangedFile, ServiceApi } from '../protocol/agent';
import type { InConversation } from '../protocol/conversations';
import type { Intent } from '../protocol/intents';
import type { Handlers } from '../protocol/rpc';
import type { ChoiceId, DraftRequest, PendingRequest } from '../session/requests';
import { pendingRequests } from '../session/requests';
import { findDraft } from '../session/selectors';
import { actions } from '../session/slice';
import type { Session } from '../session/types';
import { announce } from '../workspace/checkout/marks';
import { changedBy, changedFiles } from './changedFiles';
import { recordEdit } from './choices';
import { Completions } from './completions';
import type { Conversation } from './conversation';
import type { HoldfastEvent } from './events';
import { reportEvents } from './events';
import type { Host } from './host';
import { toMarkdown } from './markdown';
import type { MirrorListener } from './mirror';
import { Mirror, pageOf } from './mirror';
import { modelSetUp } from './modelSetUp';
import { Registry } from './registry';
import { Shared } from './shared';
import type { Done } from './turns';

export interface OpenConversation {
  readonly id: string;
  /** Its whole state, as plain data. */
  readonly session: Session;
  /** What waits for the user, the most pressing first. */
  readonly requests: PendingRequest[];
  /** False if what it holds would be lost with the process. */
  readonly isSaved: boolean;
  /** Resolves when the work is done, and never rejects. It gives undefined if there was nothing to do. */
  send(intent: Intent): Done;
  /** Puts each waiting draft to `choose`, again if it is cut again. No choice leaves it waiting. Gives the last outcome. */
  offerDrafts(choose: (request: DraftRequest) => Promise<ChoiceId | undefined>): Done;
  /** Both sides of each file that a call would write, or has changed. */
  changedBy(callId: string): Promise<ChangedFile[]>;
  /** Ends its background commands, and gives up its lock. */
  close(): Promise<void>;
}

interface OpenOptions {
  /** A stored conversation. Without it, a new one begins. */
  id?: string;
  onEvent?(event: HoldfastEvent): void;
  /** A request holds the work up until it is answered. Drafts do not, and are only in `requests`. */
  onRequest?(request: PendingRequest): void;
  /** What a running command prints. */
  onOutput?(text: string, callId: string): void;
  onChange?(session: Session): void;
}

export interface Holdfast {
  /** Throws if the conversation is missing, is from a newer version, or is in use elsewhere. */
  open(options?: OpenOptions): Promise<OpenConversation>;
  /** The same by id, for a host that reaches many conversations over a wire. */
  api: Handlers<ServiceApi>;
  /** Keeps a copy of one conversation at a time in step. */
  mirror(copy: MirrorListener): Mirror;
  /** The workspace's files that hold a kept, unfinished draft. */
  keptFiles(): Promise<string[]>;
  close(): Promise<void>;
  /** Before `abandon`, if there is time: ends commands and MCP servers, and records what they have changed. */
  endCommands(): Promise<void>;
  /** For a process that is about to end. Running turns are left as a crash leaves them, with their text to salvage. */
  abandon(): void;
}

export function createHoldfast(host: Host): Holdfast {
  const shared = new Shared(host);
  const registry = new Registry(shared);
  function abandon(): void {
    for (const { store } of registry.conversations()) store.close();
    for (const sandbox of shared.sandboxes.values()) sandbox.remove();
  }
  return {
    open: (options = {}) => open(registry, options),
    api: apiOf(shared, registry),
    mirror: (copy) => new Mirror(registry, shared, copy),
    keptFiles: async () => (await keptFiles(shared)).map(({ file }) => file),
    async close() {
      const closing = registry.conversations().map(({ store }) => registry.close(store.session.id));
      await Promise.all([...closing, shared.mcp.close()]);
      abandon();
    },
    abandon,
    async endCommands() {
      await Promise.all([...registry.conversations().map(({ watcher }) => watcher.interrupt()), shared.mcp.close()]);
    },
  };
}

async function open(registry: Registry, options: OpenOptions): Promise<OpenConversation> {
  const { id, onEvent, onRequest, onOutput, onChange } = options;
  const conversation = await registry.hold(id, (store) => {
    if (onEvent) reportEvents(store, onEvent);
    store.subscribe((action) => {
      if (actions.requestRaised.match(action)) queueMicrotask(() => onRequest?.(action.payload));
      if (actions.toolPrinted.match(action)) onOutput?.(action.payload.text, action.payload.id);
      onChange?.(store.session);
    });
  });
  const { store } = conversation;
  return {
    id: store.session.id,
    get session() {
      return store.session;
    },
    get requests() {
      return pendingRequests(store.session);
    },
    get isSaved() {
      return store.isSaved;
    },
    send: (intent) => conversation.handle(intent),
    offerDrafts: (choose) => offerDrafts(conversation, choose),
    changedBy: (callId) => changedBy(conversation, callId),
    close: () => registry.close(store.session.id),
  };
}

async function offerDrafts(conversation: Conversation, choose: Parameters<OpenConversation['offerDrafts']>[0]): Done {
  const { store } = conversation;
  // A whole draft that cannot be written comes back each time, and a program that always continues would never end.
  const keyOf = ({ id, draftId }: DraftRequest): string => (findDraft(store.session, draftId)?.whole ? draftId : id);
  const offered = new Set<string>();
  let outcome: Awaited<Done>;
  while (outcome !== 'stopped' && outcome !== 'failed') {
    const request = pendingRequests(store.session)
      .filter((each) => each.kind === 'draft')
      .find((each) => !offered.has(keyOf(each)));
    if (!request) break;
    offered.add(keyOf(request));
    const choice = await choose(request);
    if (choice) outcome = (await conversation.handle({ type: 'answer', requestId: request.id, choice })) ?? outcome;
  }
  return outcome;
}

function apiOf(shared: Shared, registry: Registry): Handlers<ServiceApi> {
  const { host } = shared;
  const completions = new Completions(shared.mcp);
  const inSession = <Result>({ sessionId }: InConversation, read: (session: Session) => Result): Promise<Result> =>
    registry.use(sessionId, ({ store }) => read(store.session));
  return {
    ...modelSetUp(host),
    latest: () => latestSession(shared) ?? null,
    recover: ({ sessionId, stopped }) => registry.recover(sessionId, stopped),
    intent: ({ sessionId, intent }) => registry.start(sessionId, intent),
    page: (query) => inSession(query, (session) => pageOf(session, query.before)),
    markdown: (query) => inSession(query, toMarkdown),
    text: (query) => inSession(query, (session) => findText(session, query.source) ?? null),
    placeToSave: ({ sessionId, source }) => registry.use(sessionId, (scope) => suggestedPlace(scope, source)),
    changedFiles: ({ sessionId, ...filter }) => registry.use(sessionId, (scope) => changedFiles(scope, filter)),
    unreviewed: ({ sessionId, file }) => registry.use(sessionId, ({ review }) => review.diffs(file)),
    review: async ({ sessionId, intent }) => void (await registry.use(sessionId, (each) => each.handle(intent))),
    complete: ({ sessionId, word }) => registry.use(sessionId, (scope) => completions.for(scope.host, word)),
    modelOf: ({ sessionId }) => registry.use(sessionId, ({ choices }) => choices.placeInList()),
    modelEdited: ({ from, to }) => recordEdit(shared.home, from, to),
    settingsChanged: async () =>
      void (await Promise.all(registry.conversations().map(({ choices }) => choices.show()))),
    saving: ({ file, done }) => announce(shared.home, [file], done ? shared.images : undefined),
    async undoStorage({ clear }) {
      const space = await import('../workspace/checkout/space');
      if (clear) await space.clear(shared.home).then(() => shared.images.forget());
      return space.spaceUsed(shared.home);
    },
    list: ({ search }) => registry.list(search),
    rename: ({ sessionId, title }) => registry.rename(sessionId, title),
    delete: ({ sessionId }) => registry.delete(sessionId),
    keptBy: async ({ file }) => (await keptFiles(shared)).find((kept) => kept.file === file)?.sessionId ?? null,
    async dismissKept({ file }) {
      await unmarkKept(shared, file);
      host.editor?.keptFilesChanged();
    },
    setRoots({ roots }) {
      shared.roots = roots;
      host.editor?.keptFilesChanged();
    },
    refreshMcp: async () => shared.mcp.refresh({ trusted: (await shared.settings()).readOnly !== 'untrusted' }),
    signOutOfMcp: ({ name }) => shared.mcp.signOut(name),
    switchMcp: (change) => shared.mcp.setSwitch(change),
  };
}
