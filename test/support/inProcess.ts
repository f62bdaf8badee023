// The real agent in the test's own process, on a sandbox's files and its scripted server.
import { onTestFinished } from 'vitest';
import { createSession, openSession } from '../../core/journal/sessions';
import { connect } from '../../core/models/connect';
import type { ModelConfig } from '../../core/models/types';
import type { Intent } from '../../core/protocol/intents';
import type { Settings } from '../../core/protocol/settings';
import { Conversation } from '../../core/service/conversation';
import { allEntries } from '../../core/session/selectors';
import { actions } from '../../core/session/slice';
import type { Approval } from '../../core/session/types';
import type { McpServers } from '../../core/tools/mcp/servers';
import { writeGuarded } from '../../core/workspace/files/writer';
import type { ConversationHost } from '../../core/workspace/host';
import type { Sandbox } from './sandbox';

interface Options {
  settings?: Partial<Settings>;
  config?: Partial<ModelConfig>;
  host?: Partial<ConversationHost>;
  sessionId?: string;
  mcp?: McpServers;
  /** Answers each request for approval. The default rejects. */
  answer?: (callId: string) => Intent;
}

export function sandboxHost(box: Sandbox, options: Options = {}) {
  const settings: Settings = {
    approve: 'all',
    onCutOff: 'ask',
    maxResumes: 8,
    maxSteps: 200,
    allowedCommands: [],
    ...options.settings,
  };
  const limits = { maxOutputTokens: 100_000, contextLength: 1_000_000 };
  const config = () => ({
    provider: 'openai-compatible',
    baseUrl: box.model?.url,
    model: 'scripted',
    ...limits,
    ...options.config,
  });
  const host: ConversationHost = {
    home: box.home,
    roots: [box.workspace],
    settings: async () => settings,
    model: (signal) => connect({ config: config(), timeouts: { firstTokenSeconds: 30, idleSeconds: 30 } }, signal),
    write: writeGuarded,
    confirm: async () => false,
    ...options.host,
  };
  return { host, settings };
}

export function startAgent(box: Sandbox, options: Options = {}) {
  const { host, settings } = sandboxHost(box, options);
  const store = options.sessionId ? openSession(host, options.sessionId) : createSession(host);
  const conversation = new Conversation(host, store, options.mcp);
  onTestFinished(() => conversation.close());

  const asked: Approval[] = [];
  const { answer = (callId) => ({ type: 'reject', callId }) } = options;
  store.subscribe((action) => {
    if (!actions.approvalRequested.match(action)) return;
    asked.push(action.payload.approval);
    queueMicrotask(() => conversation.handle(answer(action.payload.id)));
  });

  return {
    conversation,
    settings,
    asked,
    session: () => store.session,
    calls: () => allEntries(store.session).flatMap((entry) => (entry.kind === 'reply' ? entry.calls : [])),
    notes: () => store.session.history.flatMap((entry) => (entry.kind === 'note' && entry.forUser) || []),
    send: (text = 'Do the task.') => conversation.handle({ type: 'send', text }),
    undoAll: () => conversation.handle({ type: 'undo', changeIds: store.session.changes.map(({ id }) => id) }),
    /** Takes back the latest Undo or rewind. */
    redo() {
      const told = store.session.history.findLast((entry) => entry.kind === 'note' && entry.redo);
      return conversation.handle({ type: 'redo', noteId: told?.id });
    },
    /** Settles the newest draft. */
    choose(type: 'continue' | 'discard' | 'keep') {
      const { id, revision } = store.session.drafts.at(-1);
      return conversation.handle({ type, draftId: id, revision });
    },
  };
}
