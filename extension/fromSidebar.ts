// What each message from the sidebar does.
import * as vscode from 'vscode';
import type { Intent } from '../core/protocol/intents';
import type { FromSidebar } from '../core/protocol/sidebar';
import { askWhereToSave, insertAtCursor, openFile } from './editorActions';
import type { Holdfast } from './holdfast';
import { allowCommands } from './settings';
import { completeSlash, runSlash } from './slashCommands';

export async function receive(holdfast: Holdfast, message: FromSidebar): Promise<unknown> {
  const { agent, reviews, discovery, sidebar } = holdfast;
  switch (message.type) {
    case 'sync':
      if (!holdfast.models.describe()) void discovery.search();
      holdfast.postHostState();
      return agent.status.state !== 'dead' && agent.request('sync').then(() => agent.request('refreshMcp'));
    case 'intent':
      return tell(holdfast, message.sessionId, message.intent);
    case 'showReview':
      return reviews.show(message.callId);
    case 'showChanges':
      return reviews.showChanges(message.file, await agent.request('original', { file: message.file }));
    case 'showText': {
      const found = await agent.request('text', message.source);
      return found && reviews.showText(found.path ?? 'text', found.text);
    }
    case 'saveAs': {
      const found = await agent.request('text', message.source);
      const file = found && (await askWhereToSave(found.path));
      return file && tell(holdfast, '', { type: 'saveText', source: message.source, file });
    }
    case 'openFile':
      return openFile(message.path, message.line);
    case 'copy':
      return vscode.env.clipboard.writeText(message.text);
    case 'insert':
      return insertAtCursor(message.text);
    case 'loadEarlier':
      return sidebar.post({ type: 'page', ...(await agent.request('page', { before: message.before })) });
    case 'findModels':
      return discovery.search();
    case 'useModel':
      return discovery.use(message.serverId, message.model);
    case 'pullModel':
      return discovery.pull(message.serverId);
    case 'cancelPull':
      return agent.request('cancelPull');
    case 'setMode':
      return holdfast.setMode(message.mode);
    case 'allowCommands':
      return allowCommands(message.prefixes);
    case 'complete': {
      const { word } = message;
      return sidebar.post({
        type: 'completions',
        word,
        items: [...completeSlash(word), ...(await agent.request('complete', { word }))],
      });
    }
    case 'command':
      return vscode.commands.executeCommand(`holdfast.${message.command}`);
  }
}

export async function tell({ agent, reviews, sidebar }: Holdfast, sessionId: string, intent: Intent): Promise<unknown> {
  if (intent.type === 'stop') return Promise.all([agent.stopTurn(sessionId), reviews.closeAll()]);
  if (intent.type === 'send' && (await runSlash(intent.text))) return undefined;
  const complete = intent.type === 'accept' ? { ...intent, edited: reviews.editedText(intent.callId) } : intent;
  return agent.request('intent', { sessionId, intent: complete }).catch((error: unknown) => {
    // What the user typed is not lost with the agent.
    if (intent.type === 'send') sidebar.post({ type: 'compose', text: intent.text });
    throw error;
  });
}
