// The user's own slash commands: Markdown files in a prompts folder, and skills.

import { basename, dirname, join } from 'node:path';
import { findSkills } from '../agent/context/skills';
import { describeError, logFailure } from '../base/errors';
import { newId } from '../base/ids';
import type { Attachment, Composed, UserMessage } from '../session/types';
import type { McpServers } from '../tools/mcp/servers';
import { withKeysHidden } from '../tools/tool';
import { readText } from '../workspace/files/current';
import { maySend } from '../workspace/files/linkedOut';
import { shownPath } from '../workspace/files/paths';
import type { ConversationHost } from '../workspace/host';
import { filesBelow, PLACES, withoutFrontMatter } from '../workspace/projectFiles';
import { fetchFromMcp } from './mcpLibrary';
import { attachMentions } from './mentions';

interface Prompt {
  /** Only a built-in one has none. */
  file?: string;
  text?: string;
  description?: string;
  isSkill?: boolean;
}

const BUILT_IN: Record<string, Prompt> = {
  init: {
    description: 'Draft an AGENTS.md for this project',
    text: `Study this project, and write an AGENTS.md at its root for coding agents, or improve the one that is there.
Give the commands to build, lint and test (also a single test), the layout, and the conventions that a newcomer would get wrong.
Take over what other agents' rule files say. Write only what you have checked, in under 60 lines. $ARGUMENTS`,
  },
  review: {
    description: 'Review the uncommitted changes',
    text: `Review the uncommitted changes: @diff
Read the code round them, and any untracked files. Report real faults first, each with its path, its line and how it would fail.
Say so if you find none. Change nothing. $ARGUMENTS`,
  },
};

/** By command name. A workspace's prompt hides the user's of the same name, and a prompt hides a skill. */
export async function promptFiles(host: ConversationHost): Promise<Map<string, Prompt>> {
  const trusted = (await host.settings()).readOnly !== 'untrusted';
  const ofProject = trusted ? host.roots.flatMap((root) => PLACES.commands.map((name) => join(root, name))) : [];
  const found = new Map(Object.entries(BUILT_IN));
  for (const skill of (await findSkills(host)).skills) found.set(skill.name, { ...skill, isSkill: true });
  const search = {
    name: /\.md$/,
    onUnreadable: (folder: string, error: unknown) => logFailure(`list ${folder}`)(error),
  };
  for (const file of [join(host.home, 'prompts'), ...ofProject].flatMap((folder) => filesBelow(folder, search)))
    found.set(basename(file).replace(/(?:\.prompt)?\.md$/, ''), { file });
  return found;
}

/** Undefined unless `text` starts with the name of a prompt or a skill. */
async function expandPrompt(host: ConversationHost, text: string): Promise<Attachment | undefined> {
  const [, name, rest = ''] = /^\s*\/([^\s/]+)(?:\s+(.*))?$/s.exec(text) ?? [];
  if (!name) return undefined;
  try {
    const { file, text: builtIn, isSkill } = (await promptFiles(host)).get(name) ?? {};
    // A skill is found only if it may be sent.
    if (file && !isSkill && !(await maySend(host, file)))
      throw new Error('it is a link to a secret or out of the workspace');
    const body = file ? await readText(host, file) : builtIn;
    if (body === undefined) return undefined;
    const where = file && isSkill ? `\n\nThis skill's files are in ${shownPath(host.roots, dirname(file))}.` : '';
    const filled = withoutFrontMatter(body).replaceAll('$ARGUMENTS', () => rest.trim());
    return { kind: 'prompt', label: `/${name}`, text: filled.trim() + where };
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
