// One session of the protocol: a conversation in the client's folder, with the client's servers and buffers.

import type * as acp from '@agentclientprotocol/sdk';
import { RequestError } from '@agentclientprotocol/sdk';
import { unlessAborted } from '../../base/async';
import { logFailure } from '../../base/errors';
import type { Holdfast, Host, OpenConversation } from '../../index';
import { labelOf, placeOf } from '../../protocol/setUp';
import { MODES } from '../../session/choices';
import type { ChoiceId, PendingRequest } from '../../session/requests';
import { findCall, findDraft } from '../../session/selectors';
import type { SetUp } from '../command/setUp';
import { Updates } from './updates';
import { callOf, diffOf, messageOf, optionsOf, said, serversOf, verbatim } from './wording';

/** The client has its own way to these. */
const NOT_OFFERED = ['/new', '/history', '/model', '/export', '/mcp'];
const DRAFT_SHOWN = 600;
const STOP_REASONS = { finished: 'end_turn', cut: 'max_tokens', stopped: 'cancelled' } as const;

export interface Peer {
  client: acp.AgentContext;
  files: acp.FileSystemCapabilities | undefined;
}

interface Opening {
  /** Without one, a new conversation begins. */
  id?: string;
  root: string;
  mcpServers: acp.McpServer[];
}

export class AcpSession {
  private canceled = new AbortController();
  private readonly updates: Updates;

  private constructor(
    private readonly setUp: SetUp,
    private readonly client: acp.AgentContext,
    private readonly root: string,
    readonly holdfast: Holdfast,
    readonly conversation: OpenConversation,
  ) {
    this.updates = new Updates(conversation, client, root);
  }

  static async open(setUp: SetUp, peer: Peer, { id, root, mcpServers }: Opening): Promise<AcpSession> {
    // What recovery does before this is set is in the history, which the client is then sent.
    let session: AcpSession | undefined;
    const failed = new Set<string>();
    const holdfast = setUp.create({
      roots: [root],
      mcpServers: serversOf(mcpServers),
      buffers: buffersOf(peer, () => session?.conversation.id),
      onMcpChange(servers) {
        for (const { name, detail } of servers.filter(({ name, state }) => state === 'failed' && !failed.has(name))) {
          failed.add(name);
          session?.updates.report({ type: 'notice', level: 'warning', text: `MCP server ${name}: ${detail}` });
        }
      },
    });
    const conversation = await holdfast.open({
      id,
      onEvent: (event) => session?.updates.report(event),
      onChange: (state) => session?.updates.follow(state),
      onOutput: (_, callId) => session?.updates.showOutput(callId),
      onRequest: (request) => void session?.answer(request),
    });
    const { picked } = setUp.options;
    if (picked.mode || picked.model) await conversation.send({ type: 'choose', ...picked });
    session = new AcpSession(setUp, peer.client, root, holdfast, conversation);
    return session;
  }

  async replay(): Promise<void> {
    this.updates.replay();
    await this.updates.sent;
  }

  async offerCommands(): Promise<void> {
    const found = await this.holdfast.api.complete({ sessionId: this.conversation.id, word: '/' });
    const availableCommands = found
      .filter(({ insert }) => !NOT_OFFERED.includes(insert))
      .map(({ insert, detail = '' }) => ({ name: insert.slice(1), description: detail, input: { hint: 'any text' } }));
    this.updates.send({ sessionUpdate: 'available_commands_update', availableCommands });
  }

  async choices(): Promise<{ modes: acp.SessionModeState; configOptions: acp.SessionConfigOption[] }> {
    const { models } = this.setUp.options;
    const currentModeId = this.conversation.session.inForce?.mode ?? 'ask';
    const place = await this.holdfast.api.modelOf({ sessionId: this.conversation.id });
    const named = models.map((each) => ({
      value: labelOf(each, models),
      name: labelOf(each, models),
      description: placeOf(each),
    }));
    const select = (
      id: 'mode' | 'model',
      name: string,
      currentValue: string,
      options: acp.SessionConfigSelectOption[],
    ): acp.SessionConfigOption[] =>
      options.length > 0 ? [{ type: 'select', id, category: id, name, currentValue, options }] : [];
    return {
      modes: { currentModeId, availableModes: MODES },
      configOptions: [
        ...select(
          'mode',
          'Mode',
          currentModeId,
          MODES.map(({ id, ...rest }) => ({ value: id, ...rest })),
        ),
        ...select('model', 'Model', named[Number(place)]?.value ?? '', named),
      ],
    };
  }

  async choose(option: string, value: unknown): Promise<void> {
    const { models } = this.setUp.options;
    const mode = option === 'mode' ? MODES.find(({ id }) => id === value)?.id : undefined;
    const model = option === 'model' ? models.find((each) => labelOf(each, models) === value) : undefined;
    if (!mode && !model) throw RequestError.invalidParams(undefined, `there is no ${option} "${value}"`);
    await this.conversation.send({ type: 'choose', mode, model });
  }

  async prompt(prompt: acp.ContentBlock[]): Promise<acp.PromptResponse> {
    const { conversation, updates } = this;
    const { signal } = this.canceled;
    updates.error = undefined;
    let outcome = await conversation.send({ type: 'send', ...messageOf(prompt, this.root) });
    if (outcome !== 'failed' && !signal.aborted)
      outcome = (await conversation.offerDrafts((request) => this.ask(request, signal))) ?? outcome;
    await updates.sent;
    if (signal.aborted) return { stopReason: 'cancelled' };
    if (outcome !== 'failed') return { stopReason: STOP_REASONS[outcome ?? 'finished'] };
    if (updates.error) throw RequestError.internalError(undefined, updates.error);
    return { stopReason: 'end_turn' };
  }

  cancel(): void {
    this.canceled.abort();
    this.canceled = new AbortController();
    void this.conversation.send({ type: 'stop' });
  }

  private async answer(request: PendingRequest): Promise<void> {
    const answer = this.setUp.answerTo(request) ?? {
      choice: (await this.ask(request, this.canceled.signal)) ?? 'reject',
    };
    await this.conversation.send({ type: 'answer', requestId: request.id, ...answer });
  }

  /** Undefined if the user picks nothing, or the client cannot ask. */
  private async ask(request: PendingRequest, signal: AbortSignal): Promise<ChoiceId | undefined> {
    const asking = async (): Promise<acp.RequestPermissionResponse> => {
      const toolCall = await this.subjectOf(request);
      if (request.kind !== 'call') this.updates.send({ sessionUpdate: 'tool_call', ...toolCall });
      await this.updates.sent;
      return this.client.request('session/request_permission', {
        sessionId: this.conversation.id,
        toolCall,
        options: optionsOf(request),
      });
    };
    const answer = await unlessAborted(asking, signal).catch((error: unknown) =>
      signal.aborted ? undefined : logFailure('ask the client')(error),
    );
    const optionId = answer?.outcome.outcome === 'selected' ? answer.outcome.optionId : undefined;
    const choice = request.choices.find(({ id }) => id === optionId);
    if (request.kind !== 'call') {
      const content = [said(choice?.label ?? 'Not answered')];
      this.updates.send({ sessionUpdate: 'tool_call_update', toolCallId: request.id, status: 'completed', content });
    }
    return choice?.id;
  }

  /** The protocol asks only about calls, so any other request is shown as one. */
  private async subjectOf(request: PendingRequest): Promise<acp.ToolCall> {
    const { session } = this.conversation;
    const call = request.kind === 'call' ? findCall(session, request.callId) : undefined;
    if (call) {
      const diffs = (await this.conversation.changedBy(call.id)).map(diffOf);
      const what = diffs.length > 0 ? diffs : [verbatim(call.description?.command ?? call.args)];
      return { ...callOf(call, this.root), content: [...(call.approval?.cautions ?? []).map(said), ...what] };
    }
    const draft = request.kind === 'draft' ? findDraft(session, request.draftId) : undefined;
    const files = request.kind === 'conflict' ? request.files.map(({ path, why }) => `${path}: ${why}`) : [];
    const blocked = request.choices.flatMap(({ disabled, effect }) => (disabled && effect) || []);
    const words = [request.detail ?? [], files, blocked].flat().map(request.kind === 'draft' ? said : verbatim);
    const content = draft ? [...words, verbatim(draft.text.slice(-DRAFT_SHOWN).toWellFormed())] : words;
    return { toolCallId: request.id, title: request.title, kind: draft ? 'edit' : 'other', status: 'pending', content };
  }
}

function buffersOf({ client, files }: Peer, idOf: () => string | undefined): Host['buffers'] {
  if (!files?.readTextFile) return undefined;
  return {
    async read(path) {
      const sessionId = idOf();
      // A client may refuse a file outside its project, which then has no buffer there.
      const reading = sessionId ? client.request('fs/read_text_file', { sessionId, path }) : undefined;
      return (await reading?.catch(logFailure(`read ${path} from the client`)))?.content;
    },
    async write(path, content) {
      if (!files.writeTextFile) throw new Error('it has unsaved changes in the editor');
      await client.request('fs/write_text_file', { sessionId: idOf() ?? '', path, content });
    },
  };
}
