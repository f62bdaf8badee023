import * as vscode from 'vscode';
import { newId } from '../core/base/ids';
import { describeStorage } from '../core/session/wording';
import type { CommandName } from './commandNames';
import type { Holdfast } from './holdfast';
import { confirm } from './messages';
import { pickModel } from './models/setUpPage';
import { selectedText } from './sidebar/editorActions';

/** `sessionId` names the conversation that was shown when the command was given. `argument` comes from a code lens. */
type Command = (holdfast: Holdfast, sessionId: string, argument: never) => unknown;

export const COMMANDS: Record<CommandName, Command> = {
  focus: ({ sidebar }) => sidebar.focus(),
  stop({ conversations, sidebar }, sessionId) {
    sidebar.post({ type: 'stopped', sessionId });
    return conversations.tell(sessionId, { type: 'stop' });
  },
  accept: ({ conversations }, sessionId) => conversations.answer(sessionId, 'accept'),
  acceptAll: ({ conversations }, sessionId) => conversations.answer(sessionId, 'acceptAll', 'accept'),
  reject: ({ conversations }, sessionId) => conversations.answer(sessionId, 'reject'),
  toggleHunk: ({ reviews }) => reviews.toggleHunk(),
  showAllChanges: ({ changes }, sessionId) => changes.showAll(sessionId),
  keepChange: ({ changes }, _shown, target) => changes.settleHunk('keep', target),
  undoChange: ({ changes }, _shown, target) => changes.settleHunk('undo', target),
  keepFile: ({ changes }) => changes.settleFile('keep'),
  undoFile: ({ changes }) => changes.settleFile('undo'),
  keepAll: ({ conversations }, sessionId) => conversations.tell(sessionId, { type: 'keepAll' }),
  nextChange: ({ changes }, sessionId) => changes.go(sessionId, 1),
  previousChange: ({ changes }, sessionId) => changes.go(sessionId, -1),
  continue: ({ conversations }, sessionId) => conversations.answer(sessionId, 'continue'),
  showLog: ({ log }) => log.show(),
  async manageStorage({ agent }) {
    const detail =
      'Clearing it keeps your conversations and your files. What they have changed so far can then no longer be undone.';
    const used = describeStorage(await agent.request('undoStorage', { clear: false }));
    if (await confirm(used, detail, 'Clear')) await agent.request('undoStorage', { clear: true });
  },
  newConversation: (holdfast) => bringUp(holdfast, newId()),
  async showHistory({ sidebar }) {
    await sidebar.reveal();
    sidebar.post({ type: 'openList' });
  },
  async exportConversation({ agent }, sessionId) {
    const content = await agent.request('markdown', { sessionId });
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
  },
  compact: ({ conversations }, sessionId) => conversations.tell(sessionId, { type: 'compact' }),
  togglePlanMode: ({ conversations }, sessionId) =>
    conversations.tell(sessionId, { type: 'choose', mode: 'togglePlan' }),
  async addSelection({ sidebar }, sessionId) {
    const attachment = selectedText();
    await sidebar.focus();
    sidebar.post({ type: 'compose', sessionId, attachment });
  },
  async showMcpServers(holdfast) {
    await holdfast.refreshMcp();
    await holdfast.sidebar.openPage({ page: 'mcp' });
  },
  manageTrust: () => vscode.commands.executeCommand('workbench.trust.manage'),
  restart: ({ agent }) => agent.restart(),
  setUpModel: ({ setUp }) => setUp.open(),
  pickModel: ({ models, setUp }, sessionId) => pickModel(models, setUp, sessionId),
  setApiKey: ({ setUp }, sessionId) => setUp.changeKey(sessionId),
  async startTour(holdfast) {
    const tour = newId();
    await bringUp(holdfast, tour);
    await holdfast.conversations.tell(tour, { type: 'choose', model: 'tour' });
    await holdfast.conversations.tell(tour, { type: 'send', text: 'Show me what happens when a write is cut off.' });
  },
  async endTour(holdfast, sessionId) {
    const touring = (await holdfast.agent.request('modelOf', { sessionId })) === 'tour';
    await Promise.all([
      bringUp(holdfast, newId()),
      touring && holdfast.conversations.tell(sessionId, { type: 'stop' }),
    ]);
  },
  async continueKept(holdfast, _shown, file?: string) {
    // The conversation that began the file knows what it is meant to be.
    const keptBy = file && (await holdfast.agent.request('keptBy', { file }));
    if (keptBy) await holdfast.conversations.tell(await bringUp(holdfast, keptBy), { type: 'continueKept', file });
  },
  dismissKept: ({ agent }, _shown, file?: string) => file && agent.request('dismissKept', { file }),
};

async function bringUp({ conversations, sidebar }: Holdfast, sessionId: string): Promise<string> {
  const [opened] = await Promise.all([conversations.show(sessionId), sidebar.focus()]);
  return opened;
}
