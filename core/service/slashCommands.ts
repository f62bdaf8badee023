// What a message that begins with a built-in slash command does.

import { note } from '../agent/turn';
import { newId } from '../base/ids';
import type { SlashCommand } from '../protocol/composer';
import type { SendIntent } from '../protocol/intents';
import type { Conversation } from './conversation';
import type { Host } from './host';
import { promptFiles } from './prompts';
import type { Done } from './turns';

const PAGES = { '/model': 'models', '/export': 'export', '/mcp': 'mcp', '/history': 'history' } as const;

interface Means {
  conversation: Conversation;
  ui: Host['ui'];
  /** Sends a message without looking for a command in it. */
  say(message: SendIntent): Done;
  /** Hands a message to another conversation. */
  sendTo(sessionId: string, message: SendIntent): Promise<void>;
}

/** Whatever a command has no use for goes back to the user. */
export async function runSlashCommand(slash: SlashCommand, sent: SendIntent, means: Means): Done {
  const { conversation, ui, say, sendTo } = means;
  const { name, rest } = slash;
  const sessionId = conversation.store.session.id;
  const message = { ...sent, text: rest };
  const giveBack = (text: string, to = sessionId): unknown =>
    ui?.giveBack({ sessionId: to, text, images: sent.images, attachments: sent.attachments });

  // Plan mode comes first, so that it holds for a prompt file named "plan" too.
  if (name === '/plan' && rest) await conversation.handle({ type: 'choose', mode: 'plan' });
  const mayBePrompt = rest !== '' || (!ui && name !== '/compact');
  if (mayBePrompt && (await promptFiles(conversation.host)).has(name.slice(1))) return say(sent);

  if (name === '/plan' && rest) return say(message);
  if (name === '/compact') {
    await giveBack('');
    return conversation.handle({ type: 'compact', focus: rest || undefined });
  }
  if (name === '/undo' || name === '/redo') {
    await giveBack(rest);
    const type = name === '/undo' ? 'undo' : 'redo';
    const outcome = await conversation.handle({ type });
    if (!outcome) note(conversation, { tone: 'info', forUser: `There is nothing to ${type}.` });
    return outcome;
  }
  if (!ui) {
    if (name === '/new' && rest && conversation.store.session.history.length === 0) return conversation.handle(message);
    note(conversation, { tone: 'error', forUser: whyNotHere(slash) });
    return 'failed';
  }
  if (name === '/new') {
    const next = newId();
    await ui.show(next);
    await (rest ? sendTo(next, { ...message, replaces: undefined }) : giveBack('', next));
  } else if (name === '/plan')
    await Promise.all([giveBack(''), conversation.handle({ type: 'choose', mode: 'togglePlan' })]);
  else
    await Promise.all([
      giveBack(name === '/history' ? '' : rest),
      ui.openPage({ sessionId, page: PAGES[name], search: rest }),
    ]);
  return undefined;
}

function whyNotHere({ name, rest }: SlashCommand): string {
  if (name === '/new' && rest) return '/new starts a session, so it cannot go with --last or --session.';
  const when = name === '/new' || name === '/plan' ? ' when no text follows it' : '';
  return `${name} works only in the editor${when}. See holdfast --help for the options here.`;
}
