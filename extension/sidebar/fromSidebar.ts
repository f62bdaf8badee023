// What each message from the sidebar does.

import * as vscode from 'vscode';
import type { ConversationRequest, FromSidebar } from '../../core/protocol/sidebar';
import type { Holdfast } from '../holdfast';
import { saveSetting } from '../settings';
import { askWhereToSave, insertAtCursor, openFile, openMcpConfig } from './editorActions';

export async function receive(holdfast: Holdfast, message: FromSidebar): Promise<unknown> {
  if (message.type === 'sync') return sync(holdfast);
  if (message.type !== 'list') return answer(holdfast, message.sessionId, message);
  const { search } = message;
  return holdfast.sidebar.post({ type: 'list', search, rows: await holdfast.agent.request('list', { search }) });
}

async function sync(holdfast: Holdfast): Promise<void> {
  const { agent, conversations, discovery, models } = holdfast;
  if (models.configured().length === 0) void discovery.search();
  holdfast.postHostState();
  holdfast.openFile.changed();
  await conversations.resync();
  if (agent.status.state !== 'dead') await holdfast.refreshMcp();
}

async function answer(holdfast: Holdfast, sessionId: string, message: ConversationRequest): Promise<unknown> {
  const { agent, conversations, reviews, changes, views, discovery, sidebar } = holdfast;
  switch (message.type) {
    case 'show':
      return conversations.show(sessionId);
    case 'rename':
      return conversations.rename(sessionId, message.title);
    case 'delete':
      return conversations.delete(sessionId, message.title);
    case 'intent':
      return conversations.tell(sessionId, message.intent);
    case 'showReview':
      return reviews.reveal(message.callId);
    case 'showChanges':
      return changes.showFile(sessionId, message.file);
    case 'showAllChanges': {
      const { turn } = message;
      if (!turn) return changes.showAll(sessionId);
      return views.showAllChanges(await agent.request('changedFiles', { sessionId, turn }), 'Changed in this turn');
    }
    case 'showText': {
      const found = await agent.request('text', { sessionId, source: message.source });
      const isEdited = 'callId' in message.source && message.source.version === 'edited';
      return found && views.showText(found.path ?? 'text', found.text, isEdited ? 'your edits' : 'draft');
    }
    case 'saveAs': {
      const suggested = await agent.request('placeToSave', { sessionId, source: message.source });
      const file = suggested && (await askWhereToSave(suggested));
      return file && conversations.tell(sessionId, { type: 'saveText', source: message.source, file });
    }
    case 'openFile':
      return openFile(message.path, message.line);
    case 'copy':
      return vscode.env.clipboard.writeText(message.text);
    case 'insert':
      return insertAtCursor(message.text);
    case 'loadEarlier':
      return sidebar.post({ type: 'page', ...(await agent.request('page', { sessionId, before: message.before })) });
    case 'findModels':
      return discovery.search();
    case 'useModel':
      return discovery.use(sessionId, message.serverId, message.model);
    case 'pullModel':
      return discovery.pull(sessionId, message.serverId);
    case 'cancelPull':
      return agent.request('cancelPull');
    case 'setUp':
      return holdfast.setUp.answer(sessionId, message.request);
    case 'switchMcp':
      return agent.request('switchMcp', message.change);
    case 'signOutOfMcp':
      return agent.request('signOutOfMcp', { name: message.name });
    case 'editMcpServers':
      return openMcpConfig();
    case 'setUsualMode':
      return Promise.all([
        conversations.tell(sessionId, { type: 'choose', mode: message.mode }),
        saveSetting('approve', message.mode),
      ]);
    case 'complete': {
      const { word } = message;
      return sidebar.post({ type: 'completions', word, items: await agent.request('complete', { sessionId, word }) });
    }
    case 'command':
      // Through the editor, whose walkthrough ticks off the commands that were run.
      return vscode.commands.executeCommand(`holdfast.${message.command}`);
  }
}
