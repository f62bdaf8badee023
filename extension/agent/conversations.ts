import * as vscode from 'vscode';
import { newId } from '../../core/base/ids';
import type { AgentApi } from '../../core/protocol/agent';
import type { Activity } from '../../core/protocol/conversations';
import { isAtWork } from '../../core/protocol/conversations';
import type { Intent } from '../../core/protocol/intents';
import type { Remote } from '../../core/protocol/rpc';
import type { ChoiceId } from '../../core/session/requests';
import { TIME_TO_SEE_MS } from '../../core/session/requests';
import { confirm, showError } from '../messages';
import type { Reviews } from '../review/reviews';
import type { Sidebar } from '../sidebar/sidebar';
import type { AgentProcess } from './agentProcess';
import { inheritChoices } from './earlierChoices';

const SHOWN = 'shownConversation';
const TO_RECOVER = 'conversationsToRecover';

interface Parts {
  agent: AgentProcess;
  reviews: Reviews;
  sidebar: Sidebar;
}

/** The extension's side of the conversations: which one is shown, what each is doing, and the way to each. */
export class Conversations {
  /** Unknown only on first use in a workspace, until the agent has said which is the latest. */
  shown: string | undefined;
  readonly activities = new Map<string, Activity>();
  private readonly shownChanged = new vscode.EventEmitter<void>();
  readonly onShown = this.shownChanged.event;
  private readonly activityChanged = new vscode.EventEmitter<void>();
  readonly onActivity = this.activityChanged.event;
  private answeredAt = 0;

  constructor(
    private readonly state: vscode.Memento,
    private readonly parts: Parts,
  ) {
    const remembered = state.get<string>(SHOWN);
    if (remembered) this.turnTo(remembered);
  }

  async whenShown(): Promise<string> {
    if (!this.shown) await this.parts.agent.started();
    // Even an agent that could not start needs a conversation in which to say so.
    return this.shown ?? this.turnTo(newId());
  }

  /** Stops nothing. Gives the id of the conversation that was opened. */
  show(sessionId: string, agent: Remote<AgentApi> = this.parts.agent.request): Promise<string> {
    this.turnTo(sessionId);
    return this.subscribe(sessionId, agent);
  }

  /** Has the agent send the sidebar a snapshot. */
  async resync(): Promise<void> {
    const { agent } = this.parts;
    await agent.started();
    const sessionId = await this.whenShown();
    if (agent.status.state !== 'dead') await this.subscribe(sessionId, agent.request);
  }

  /** Brings a new agent to where the last one was, whether that crashed or went with the window. */
  async reopen(agent: Remote<AgentApi>, stopped: ReadonlySet<string>): Promise<void> {
    const sessionIds = [...new Set([...this.state.get<string[]>(TO_RECOVER, []), ...stopped])];
    // Each is tried once, so that one which kills the agent cannot keep it from ever starting.
    await this.state.update(TO_RECOVER, []);
    await Promise.all(sessionIds.map((sessionId) => agent('recover', { sessionId, stopped: stopped.has(sessionId) })));
    await this.show(this.shown ?? (await this.firstShown(agent)), agent);
  }

  async record(activity: Activity): Promise<void> {
    this.activities.set(activity.sessionId, activity);
    await this.activitiesChanged();
  }

  async tell(sessionId: string, intent: Intent): Promise<void> {
    const { agent, reviews, sidebar } = this.parts;
    if (intent.type === 'stop') return this.stop(sessionId);
    // An answer is about the proposal as the user sees it.
    if ('callId' in intent || intent.type === 'answer') await reviews.reportEdits();
    await agent.request('intent', { sessionId, intent }).catch((error: unknown) => {
      // What the user typed is not lost with the agent.
      if (intent.type !== 'send') throw error;
      const { text, images, attachments } = intent;
      sidebar.post({ type: 'unsent', sessionId, text, images, attachments });
      throw error;
    });
  }

  /** For a command's key: gives the first of these choices that the waiting request has. */
  async answer(sessionId: string, ...wanted: ChoiceId[]): Promise<void> {
    const { request } = this.activities.get(sessionId) ?? {};
    const choice = wanted.find((id) => request?.choices.some((offered) => offered.id === id));
    // A second press would answer what the first has only just brought up.
    if (!request || !choice || Date.now() - this.answeredAt < TIME_TO_SEE_MS) return;
    this.answeredAt = Date.now();
    await this.tell(sessionId, { type: 'answer', requestId: request.id, choice });
  }

  async rename(sessionId: string, title: string): Promise<void> {
    await this.parts.agent.request('rename', { sessionId, title });
    this.parts.sidebar.post({ type: 'listChanged' });
  }

  /** Asks the user first. */
  async delete(sessionId: string, title: string): Promise<void> {
    const { agent, sidebar } = this.parts;
    const stops = isAtWork(this.activities.get(sessionId)) ? 'It is running, and will be stopped. ' : '';
    const detail = `${title}\n\n${stops}Its waiting drafts go with it. Your files stay as they are.`;
    const isConfirmed = await confirm('Delete this conversation?', detail, 'Delete');
    // A dialog hands the focus back to the sidebar's frame, and not always to the page inside it.
    await sidebar.reveal();
    if (!isConfirmed) return;
    if (sessionId === this.shown) await this.show(newId());
    await agent.request('delete', { sessionId });
    this.activities.delete(sessionId);
    sidebar.post({ type: 'deleted', sessionId });
    await this.activitiesChanged();
  }

  private async stop(sessionId: string): Promise<void> {
    const { agent, reviews } = this.parts;
    // The sidebar has run ahead of the agent, and must catch up whatever becomes of the tabs.
    const catchUp = async (): Promise<void> => (sessionId === this.shown ? this.resync() : undefined);
    // In this order, so that the last edits to a proposal reach the agent first.
    await Promise.all([reviews.closeAll(sessionId), agent.stopTurn(sessionId).then(catchUp)]);
  }

  private async firstShown(agent: Remote<AgentApi>): Promise<string> {
    const sessionId = (await agent('latest')) ?? newId();
    await inheritChoices(this.state, sessionId);
    return sessionId;
  }

  private turnTo(sessionId: string): string {
    this.shown = sessionId;
    this.shownChanged.fire();
    Promise.all([this.state.update(SHOWN, sessionId), this.parts.reviews.switchTo(sessionId)]).catch(showError);
    return sessionId;
  }

  private async subscribe(sessionId: string, agent: Remote<AgentApi>): Promise<string> {
    const opened = await agent('show', { sessionId });
    if (opened === sessionId) return opened;
    // Its journal could not be carried on, so another conversation takes its place.
    return this.shown === sessionId ? this.show(opened, agent) : opened;
  }

  private async activitiesChanged(): Promise<void> {
    this.activityChanged.fire();
    this.parts.sidebar.post({ type: 'listChanged' });
    // Those with a draft are included, so that the badge counts them after a reload too.
    const unsettled = [...this.activities.values()].filter(({ open, status }) => open || status === 'draftWaiting');
    await this.state.update(
      TO_RECOVER,
      unsettled.map(({ sessionId }) => sessionId),
    );
  }
}
