// From what the user typed to a message: prompt files and @ mentions become attachments.
import { newId } from '../base/ids';
import type { Composed, UserMessage } from '../session/types';
import type { Host } from '../workspace/host';
import { attachMentions } from './mentions';
import { expandPrompt } from './prompts';

export async function composeMessage(host: Host, { text, images, attachments = [] }: Composed): Promise<UserMessage> {
  const prompt = await expandPrompt(host, text);
  const mentioned = await attachMentions(host, `${text}\n${prompt?.text ?? ''}`);
  const all = [...(prompt ? [prompt] : []), ...attachments, ...mentioned];
  return {
    kind: 'user',
    id: newId(),
    text,
    images: images?.length ? images : undefined,
    attachments: all.length ? all : undefined,
  };
}
