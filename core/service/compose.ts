// From what the user typed to a message: prompt files and @ mentions become attachments.

import { newId } from '../base/ids';
import type { Composed, UserMessage } from '../session/types';
import { withKeysHidden } from '../tools/hideKeys';
import type { McpServers } from '../tools/mcp/servers';
import type { ConversationHost } from '../workspace/host';
import { fetchFromMcp } from './mcpLibrary';
import { attachMentions } from './mentions';
import { expandPrompt } from './prompts';

export async function composeMessage(host: ConversationHost, typed: Composed, mcp?: McpServers): Promise<UserMessage> {
  const { text, attachments = [] } = typed;
  const prompt = await expandPrompt(host, text);
  const fetched = await fetchFromMcp(mcp, text);
  const rest = fetched.reduce((left, { label }) => left.replaceAll(label, ''), `${text}\n${prompt?.text ?? ''}`);
  const mentioned = await attachMentions(host, rest);
  const found = [...fetched, ...mentioned];
  const all = [...(prompt ? [prompt] : []), ...attachments, ...found.map(({ images, ...one }) => one)];
  if (all.length > 0) await host.learnKey?.();
  const images = [...(typed.images ?? []), ...found.flatMap((one) => one.images ?? [])];
  return {
    kind: 'user',
    id: newId(),
    text,
    images: images.length ? images : undefined,
    attachments: all.length ? all.map(withKeysHidden) : undefined,
  };
}
