import * as vscode from 'vscode';
import type { CommandName } from './commandNames';
import { selectedText } from './editorActions';
import { tell } from './fromSidebar';
import { exportConversation, showHistory } from './history';
import type { Holdfast } from './holdfast';
import { showMcpServers } from './mcp';
import { addModel, changeKey, pickModel } from './models/setUp';
import { readSettings } from './settings';

export const COMMANDS: Record<CommandName, (holdfast: Holdfast, argument: never) => unknown> = {
  async focus({ sidebar }) {
    await sidebar.reveal();
    sidebar.post({ type: 'shortcut', name: 'focus' });
  },
  stop: ({ sidebar }) => sidebar.post({ type: 'shortcut', name: 'stop' }),
  accept: ({ sidebar }) => sidebar.post({ type: 'shortcut', name: 'accept' }),
  reject: ({ sidebar }) => sidebar.post({ type: 'shortcut', name: 'reject' }),
  continue: ({ sidebar }) => sidebar.post({ type: 'shortcut', name: 'continue' }),
  showLog: ({ log }) => log.show(),
  newConversation,
  showHistory: ({ agent, sidebar }) => showHistory(agent.request, () => sidebar.reveal()),
  exportConversation: ({ agent }) => exportConversation(agent.request),
  compact: (holdfast) => tell(holdfast, '', { type: 'compact' }),
  togglePlanMode: (holdfast) => holdfast.setMode(holdfast.mode === 'plan' ? readSettings().approve : 'plan'),
  async addSelection({ sidebar }) {
    const attachment = selectedText();
    await sidebar.reveal();
    sidebar.post({ type: 'compose', attachment });
  },
  async showMcpServers(holdfast) {
    await holdfast.agent.request('refreshMcp');
    await showMcpServers(holdfast.agent.request, holdfast.mcp);
  },
  manageTrust: () => vscode.commands.executeCommand('workbench.trust.manage'),
  restart: ({ agent }) => agent.restart(),
  setUpModel: ({ setUp }) => addModel(setUp),
  pickModel: ({ setUp }) => pickModel(setUp),
  setApiKey: ({ setUp }) => changeKey(setUp),
  async startTour(holdfast) {
    holdfast.models.setTouring(true);
    await newConversation(holdfast);
    await tell(holdfast, '', { type: 'send', text: 'Show me what happens when a write is cut off.' });
  },
  async endTour(holdfast) {
    holdfast.models.setTouring(false);
    await newConversation(holdfast);
  },
  async continueKept({ sidebar, agent }, file: string) {
    await sidebar.reveal();
    await agent.request('continueKept', { file });
  },
  dismissKept: ({ agent }, file: string) => agent.request('dismissKept', { file }),
};

async function newConversation({ agent, sidebar }: Holdfast): Promise<void> {
  await Promise.all([agent.request('open', { fresh: true }), sidebar.reveal()]);
}
