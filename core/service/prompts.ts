// The user's own slash commands: Markdown files in a prompts folder, and skills.

import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FRONT_MATTER, findSkills } from '../agent/context/skills';
import { describeError } from '../base/errors';
import { newId } from '../base/ids';
import type { Attachment, Composed, UserMessage } from '../session/types';
import type { McpServers } from '../tools/mcp/servers';
import { withKeysHidden } from '../tools/tool';
import { readText } from '../workspace/files/current';
import { maySend } from '../workspace/files/linkedOut';
import { shownPath } from '../workspace/files/paths';
import type { ConversationHost } from '../workspace/host';
import { fetchFromMcp } from './mcpLibrary';
import { attachMentions } from './mentions';

interface PromptFile {
  file: string;
  /** Only a skill has one. */
  description?: string;
}

/** By command name. A workspace's prompt hides the user's of the same name, and a prompt hides a skill. */
export async function promptFiles(host: ConversationHost): Promise<Map<string, PromptFile>> {
  const trusted = (await host.settings()).readOnly !== 'untrusted';
  const folders = [host.home, ...(trusted ? host.roots.map((root) => join(root, '.holdfast')) : [])];
  const files = folders
    .map((folder) => join(folder, 'prompts'))
    .flatMap((folder) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []));
  const found = new Map<string, PromptFile>((await findSkills(host)).skills.map((skill) => [skill.name, skill]));
  for (const file of files.filter((name) => name.endsWith('.md'))) found.set(basename(file, '.md'), { file });
  return found;
}

/** Undefined unless `text` starts with the name of a prompt file or a skill. */
async function expandPrompt(host: ConversationHost, text: string): Promise<Attachment | undefined> {
  const [, name, rest = ''] = /^\s*\/([^\s/]+)(?:\s+(.*))?$/s.exec(text) ?? [];
  if (!name) return undefined;
  try {
    const { file, description: isSkill } = (await promptFiles(host)).get(name) ?? {};
    if (!file) return undefined;
    // A skill is found only if it may be sent.
    if (!isSkill && !(await maySend(host, file))) throw new Error('it is a link to a secret or out of the workspace');
    const body = (await readText(host, file))?.trimStart().replace(FRONT_MATTER, '');
    if (body === undefined) return undefined;
    const where = isSkill ? `\n\nThis skill's files are in ${shownPath(host.roots, dirname(file))}.` : '';
    return { kind: 'prompt', label: `/${name}`, text: body.replaceAll('$ARGUMENTS', () => rest.trim()).trim() + where };
  } catch (error) {
    return { kind: 'prompt', label: `/${name}`, text: '', problem: describeError(error) };
  }
}

// From what the user typed to a message: prompt files and @ mentions become attachments.

export async function composeMessage(
  host: ConversationHost,
  typed: Composed,
  mcp: McpServers,
  learnKey: () => Promise<void>,
): Promise<UserMessage> {
  const { text, attachments = [] } = typed;
  const prompt = await expandPrompt(host, text);
  const fetched = await fetchFromMcp(mcp, text);
  const rest = fetched.reduce((left, { label }) => left.replaceAll(label, ''), `${text}\n${prompt?.text ?? ''}`);
  const mentioned = await attachMentions(host, rest);
  const found = [...fetched, ...mentioned];
  const all = [...(prompt ? [prompt] : []), ...attachments, ...found.map(({ images, ...one }) => one)];
  if (all.length > 0) await learnKey();
  const read = found.flatMap((one) => one.images ?? []).map((image) => ({ ...image, mentioned: true }));
  const images = [...(typed.images ?? []).filter(({ data }) => !read.some((image) => image.data === data)), ...read];
  return {
    kind: 'user',
    id: newId(),
    text,
    images: images.length ? images : undefined,
    attachments: all.length ? all.map(withKeysHidden) : undefined,
  };
}
