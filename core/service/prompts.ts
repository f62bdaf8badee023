// The user's own slash commands: Markdown files in a prompts folder, and skills.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FRONT_MATTER, findSkills } from '../agent/context/skills';
import { describeError } from '../base/errors';
import type { Attachment } from '../session/types';
import { readText } from '../workspace/files/current';
import { maySend } from '../workspace/files/linkedOut';
import { shownPath } from '../workspace/files/paths';
import type { ConversationHost } from '../workspace/host';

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
export async function expandPrompt(host: ConversationHost, text: string): Promise<Attachment | undefined> {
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
