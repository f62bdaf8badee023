// The user's own slash commands: Markdown files in a prompts folder.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describeError } from '../base/errors';
import type { Attachment } from '../session/types';
import { readContents } from '../workspace/files/contents';
import { encodingOf } from '../workspace/files/encoding';
import { withLineFeeds } from '../workspace/files/lineEndings';
import { maySend } from '../workspace/files/linkedOut';
import type { Host } from '../workspace/host';

const FRONT_MATTER = /^---\n.*?\n---\n/s;

/** Command names and their files. A workspace's prompt hides the user's of the same name. */
export async function promptFiles(host: Host): Promise<Map<string, string>> {
  const trusted = (await host.settings()).readOnly !== 'untrusted';
  const folders = [host.home, ...(trusted ? host.roots.map((root) => join(root, '.holdfast')) : [])];
  const files = folders
    .map((folder) => join(folder, 'prompts'))
    .flatMap((folder) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []));
  return new Map(files.filter((file) => file.endsWith('.md')).map((file) => [basename(file, '.md'), file]));
}

/** Undefined unless `text` starts with the name of a prompt file. */
export async function expandPrompt(host: Host, text: string): Promise<Attachment | undefined> {
  const [, name, rest = ''] = /^\s*\/([^\s/]+)(?:\s+(.*))?$/s.exec(text) ?? [];
  if (!name) return undefined;
  try {
    const file = (await promptFiles(host)).get(name);
    if (file && !(await maySend(host, file))) throw new Error('it is a link to a secret or out of the workspace');
    const contents = file && (await readContents(file, await encodingOf(host, file)));
    if (!contents) return undefined;
    const prompt = withLineFeeds(contents.text.toWellFormed()).replace(FRONT_MATTER, '');
    return { kind: 'prompt', label: `/${name}`, text: prompt.replaceAll('$ARGUMENTS', () => rest.trim()).trim() };
  } catch (error) {
    return { kind: 'prompt', label: `/${name}`, text: '', problem: describeError(error) };
  }
}
