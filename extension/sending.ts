// What the user sent from the sidebar: a message, or a built-in slash command with its text.
import { newId } from '../core/base/ids';
import type { SendIntent } from '../core/protocol/intents';
import { findSlashCommand, type SlashCommand } from '../core/protocol/slashCommands';
import { COMMANDS } from './commands';
import type { Holdfast } from './holdfast';

const WITHOUT_TEXT = { '/model': 'pickModel', '/export': 'exportConversation', '/mcp': 'showMcpServers' } as const;

export async function send(holdfast: Holdfast, sessionId: string, sent: SendIntent): Promise<unknown> {
  const { agent, choices, conversations } = holdfast;
  const slash = findSlashCommand(sent.text);
  if (!slash) return conversations.tell(sessionId, sent);
  if (!slash.rest) return runCommand(holdfast, sessionId, slash, sent);

  // Plan mode comes first, so that it holds for a prompt file named "plan" too.
  const [, prompts] = await Promise.all([
    slash.name === '/plan' && choices.setMode(sessionId, 'plan'),
    agent.request('promptNames', { sessionId }),
  ]).catch((error: unknown) => {
    conversations.giveBack(sessionId, sent);
    throw error;
  });
  if (prompts.includes(slash.name.slice(1))) return conversations.tell(sessionId, sent);
  return runCommand(holdfast, sessionId, slash, sent);
}

/** Whatever a command has no use for goes back to the composer. */
async function runCommand(holdfast: Holdfast, sessionId: string, slash: SlashCommand, sent: SendIntent) {
  const { choices, conversations, sidebar } = holdfast;
  const { name, rest } = slash;
  const message = { ...sent, text: rest };
  const attached = { ...sent, text: '' };
  switch (name) {
    case '/plan':
      if (rest) return conversations.tell(sessionId, message);
      conversations.giveBack(sessionId, attached);
      return choices.togglePlan(sessionId);
    case '/new':
      return startConversation(holdfast, { ...message, replaces: undefined });
    case '/compact':
      conversations.giveBack(sessionId, attached);
      return conversations.tell(sessionId, { type: 'compact', focus: rest });
    case '/history':
      conversations.giveBack(sessionId, attached);
      return sidebar.post({ type: 'openList', search: rest });
    default:
      conversations.giveBack(sessionId, message);
      return COMMANDS[WITHOUT_TEXT[name]](holdfast, sessionId);
  }
}

async function startConversation(holdfast: Holdfast, first: SendIntent): Promise<unknown> {
  const { conversations } = holdfast;
  const sessionId = newId();
  await conversations.show(sessionId).catch((error: unknown) => {
    conversations.giveBack(sessionId, first);
    throw error;
  });
  return first.text ? send(holdfast, sessionId, first) : conversations.giveBack(sessionId, first);
}
