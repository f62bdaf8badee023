// Tells the client what happens in one conversation, in the order in which it happens.

import type * as acp from '@agentclientprotocol/sdk';
import { logFailure } from '../../base/errors';
import { clip } from '../../base/text';
import type { HoldfastEvent, OpenConversation } from '../../index';
import { tasksIn } from '../../session/selectors';
import type { Session, ToolCall } from '../../session/types';
import { receiptText } from '../../session/wording';
import { callOf, diffOf, planOf, said, verbatim } from './wording';

const OUTPUT_EVERY_MS = 200;
const RESULT_SHOWN = 4_000;

type Chunk = 'user_message_chunk' | 'agent_message_chunk' | 'agent_thought_chunk';

export class Updates {
  /** Resolves once all that was queued has gone. */
  sent: Promise<unknown> = Promise.resolve();
  /** The latest error of the turn. If the turn fails, it is the answer to the prompt. */
  error: string | undefined;
  /** By call, what the client was last told. */
  private readonly told = new Map<string, string>();
  private readonly printing = new Set<string>();
  private shown: Pick<Session, 'inForce' | 'meter'>;

  constructor(
    private readonly conversation: OpenConversation,
    private readonly client: acp.AgentContext,
    private readonly root: string,
  ) {
    this.shown = conversation.session;
  }

  send(update: acp.SessionUpdate | Promise<acp.SessionUpdate>): void {
    const sessionId = this.conversation.id;
    this.sent = this.sent
      .then(async () => this.client.notify('session/update', { sessionId, update: await update }))
      .catch(logFailure('send an update'));
  }

  report(event: HoldfastEvent): void {
    if (event.type === 'text') this.say('agent_message_chunk', event.text);
    else if (event.type === 'reasoning') this.say('agent_thought_chunk', event.text);
    else if (event.type === 'receipt' && event.acted) this.remark(receiptText(event).replaceAll('\n  ', '\n- '));
    else if (event.type === 'notice') {
      if (event.level === 'error') this.error = event.text;
      this.remark(event.text);
    }
  }

  follow({ reply, inForce, meter }: Session): void {
    for (const call of reply?.calls ?? []) this.showCall(call);
    if (inForce && inForce.mode !== this.shown.inForce?.mode)
      this.send({ sessionUpdate: 'current_mode_update', currentModeId: inForce.mode });
    if (meter && meter !== this.shown.meter)
      this.send({ sessionUpdate: 'usage_update', used: Math.round(meter.tokens), size: meter.window.tokens });
    this.shown = { inForce, meter };
  }

  /** Each update replaces the last, so a few a second are enough. */
  showOutput(toolCallId: string): void {
    if (this.printing.has(toolCallId)) return;
    this.printing.add(toolCallId);
    setTimeout(() => {
      this.printing.delete(toolCallId);
      const output = this.conversation.session.reply?.calls.find(({ id }) => id === toolCallId)?.output;
      if (output) this.send({ sessionUpdate: 'tool_call_update', toolCallId, content: [verbatim(output)] });
    }, OUTPUT_EVERY_MS).unref();
  }

  replay(): void {
    const { history } = this.conversation.session;
    this.told.clear();
    for (const entry of history) {
      if (entry.kind === 'note') this.remark(entry.forUser);
      else if (entry.kind === 'user') this.say('user_message_chunk', entry.text);
      else {
        this.say('agent_thought_chunk', entry.reasoning);
        this.say('agent_message_chunk', entry.text);
        for (const call of entry.calls)
          this.showCall({ ...call, result: call.result && { ...call.result, tasks: undefined } });
      }
    }
    const tasks = tasksIn(history);
    if (tasks) this.send(planOf(tasks));
  }

  private showCall(call: ToolCall): void {
    const shown = callOf(call, this.root);
    const [state, told] = [JSON.stringify([shown, call.status]), this.told.get(call.id)];
    if (state === told) return;
    this.told.set(call.id, state);
    const update = told
      ? { sessionUpdate: 'tool_call_update' as const, ...shown }
      : { sessionUpdate: 'tool_call' as const, ...shown };
    this.send(call.result ? this.resultOf(call).then((content) => ({ ...update, content })) : update);
    if (call.result?.tasks) this.send(planOf(call.result.tasks));
  }

  private async resultOf({ id, result, description }: ToolCall): Promise<acp.ToolCallContent[]> {
    // An old call's before-images may have been pruned.
    const isWrite = description?.kind === 'write';
    const files = (isWrite && (await this.conversation.changedBy(id).catch(logFailure('show a change')))) || [];
    const isBrief = isWrite || description?.compact;
    const words = isBrief ? said(result?.summary ?? '') : verbatim(clip(result?.text ?? '', RESULT_SHOWN));
    return [...files.map(diffOf), words];
  }

  private say(sessionUpdate: Chunk, text: string): void {
    if (text) this.send({ sessionUpdate, content: { type: 'text', text } });
  }

  /** Holdfast's own words stand apart from the model's. */
  private remark(text: string | undefined): void {
    if (text) this.say('agent_message_chunk', `\n\n${text.replace(/^/gm, '> ')}\n\n`);
  }
}
