// The real agent in the test's own process, on a sandbox's files and its scripted server.
import { onTestFinished } from 'vitest';
import { createSession, openSession } from '../../core/journal/sessions';
import type { ModelConfig } from '../../core/models/types';
import type { Intent } from '../../core/protocol/intents';
import { DEFAULT_SETTINGS, type Settings } from '../../core/protocol/settings';
import { Conversation } from '../../core/service/conversation';
import type { Host } from '../../core/service/host';
import { Shared } from '../../core/service/shared';
import { type Answer, type PendingRequest, requestFor } from '../../core/session/requests';
import { allCalls, findCall } from '../../core/session/selectors';
import { actions } from '../../core/session/slice';
import type { Approval, Session } from '../../core/session/types';
import type { McpServers } from '../../core/tools/mcp/servers';
import type { Sandbox } from './sandbox';

interface Options {
  settings?: Partial<Settings>;
  config?: Partial<ModelConfig>;
  host?: Partial<Host>;
  sessionId?: string;
  mcp?: McpServers;
  /** Answers each request, or sends another intent, or with nothing leaves it waiting. The default rejects. */
  answer?: (request: PendingRequest, conversation: Conversation) => Answer | Intent | undefined;
}

function storedPart({ inForce, requests, wait, unreviewed, ...stored }: Session) {
  return stored;
}

export function sandboxHost(box: Sandbox, options: Options = {}) {
  const settings: Settings = { ...DEFAULT_SETTINGS, approve: 'all', allowedCommands: [], ...options.settings };
  const limits = { maxOutputTokens: 100_000, contextLength: 1_000_000 };
  const host: Host = {
    home: box.home,
    roots: [box.workspace],
    settings: () => settings,
    models: () => [
      { provider: 'openai-compatible', baseUrl: box.model?.url, model: 'scripted', ...limits, ...options.config },
    ],
    access: () => ({ apiKey: undefined, timeouts: { firstTokenSeconds: 30, idleSeconds: 30 } }),
    // Each test's server has a port of its own, and some carry one conversation from server to server.
    overrulesChoices: true,
    ...options.host,
  };
  return { host, settings };
}

export function startAgent(box: Sandbox, options: Options = {}) {
  const { host, settings } = sandboxHost(box, options);
  const shared = Object.assign(new Shared(host), options.mcp && { mcp: options.mcp });
  const store = options.sessionId ? openSession(shared, options.sessionId) : createSession(shared);
  const conversation = new Conversation(shared, store, async () => undefined);
  onTestFinished(async () => {
    await conversation.close();
    conversation.host.sandbox.remove();
  });

  const asked: Approval[] = [];
  const requests: PendingRequest[] = [];
  const { answer = () => ({ choice: 'reject' }) } = options;
  store.subscribe((action) => {
    if (!actions.requestRaised.match(action)) return;
    const request = action.payload;
    requests.push(request);
    if (request.kind === 'call') asked.push(findCall(store.session, request.callId).approval);
    queueMicrotask(() => {
      const given = answer(request, conversation);
      if (given) conversation.handle({ type: 'answer', requestId: request.id, ...given });
    });
  });

  return {
    conversation,
    settings,
    asked,
    requests,
    session: () => store.session,
    /** The session less what is only for the screen. */
    stored: () => storedPart(store.session),
    calls: () => allCalls(store.session),
    notes: () => store.session.history.flatMap((entry) => (entry.kind === 'note' && entry.forUser) || []),
    send: (text = 'Do the task.') => conversation.handle({ type: 'send', text }),
    undoAll: () => conversation.handle({ type: 'undo', changeIds: store.session.changes.map(({ id }) => id) }),
    /** Takes back the latest Undo or rewind. */
    redo: () => conversation.handle({ type: 'redo' }),
    /** Settles a draft, by default the newest. */
    choose: (choice: 'continue' | 'discard' | 'keep', draft = store.session.drafts.at(-1)) =>
      conversation.handle({ type: 'answer', requestId: requestFor(draft, store.session).id, choice }),
  };
}
