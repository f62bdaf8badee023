// The list of conversations, in the editor's own picker: search as you type, rename, delete.
import * as vscode from 'vscode';
import type { AgentApi, SessionSummary } from '../core/protocol/agent';
import type { Remote } from '../core/protocol/rpc';
import { plain, showError } from './messages';

const RENAME = { iconPath: new vscode.ThemeIcon('edit'), tooltip: 'Rename' };
const DELETE = { iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Delete' };

type Item = vscode.QuickPickItem & { session: SessionSummary };

export async function showHistory(agent: Remote<AgentApi>, reveal: () => Promise<void>): Promise<void> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = 'Holdfast: conversations';
  picker.placeholder = 'Search titles and messages';
  const search = async (): Promise<void> => {
    const { value } = picker;
    const sessions = await agent('sessions', { search: value });
    if (picker.value === value) picker.items = sessions.map(toItem);
  };
  picker.onDidChangeValue(() => search().catch(showError));
  picker.onDidAccept(() => {
    const [item] = picker.selectedItems;
    picker.hide();
    if (item) agent('open', { sessionId: item.session.id }).then(reveal).catch(showError);
  });
  picker.onDidTriggerItemButton(({ button, item }) => {
    picker.hide();
    (button === RENAME ? rename : remove)(agent, item.session)
      .then(() => showHistory(agent, reveal))
      .catch(showError);
  });
  picker.onDidHide(() => picker.dispose());
  picker.show();
  await search();
}

export async function exportConversation(agent: Remote<AgentApi>): Promise<void> {
  const content = await agent('markdown');
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
}

function toItem(session: SessionSummary): Item {
  const when = new Date(session.modified).toLocaleString(vscode.env.language, {
    dateStyle: 'medium',
    timeStyle: 'short',
  });
  const detail = session.match && plain(`…${session.match}…`);
  // The agent has done the filtering, over more than the picker can see.
  return {
    session,
    label: plain(session.title),
    description: when,
    detail,
    alwaysShow: true,
    buttons: [RENAME, DELETE],
  };
}

async function rename(agent: Remote<AgentApi>, { id, title: value }: SessionSummary): Promise<void> {
  const title = (await vscode.window.showInputBox({ prompt: 'A new name for the conversation.', value }))?.trim();
  if (title) await agent('renameSession', { sessionId: id, title });
}

async function remove(agent: Remote<AgentApi>, { id, title }: SessionSummary): Promise<void> {
  const options = { modal: true, detail: `${title}\n\nIts waiting drafts go with it. Your files stay as they are.` };
  if (await vscode.window.showWarningMessage('Delete this conversation?', options, 'Delete')) {
    await agent('deleteSession', { sessionId: id });
  }
}
