// Skills in the open SKILL.md format. The prompt lists them, and the model reads the one that it needs.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { describeError } from '../../base/errors';
import { plural, withoutHalfPair } from '../../base/text';
import { readText } from '../../workspace/files/current';
import { maySend } from '../../workspace/files/linkedOut';
import { locate } from '../../workspace/files/locate';
import { shownPath } from '../../workspace/files/paths';
import type { ConversationHost } from '../../workspace/host';
import { filesBelow, frontMatterOf, PLACES } from '../../workspace/projectFiles';
import { ownSkillsFolder } from '../../workspace/secrets/files';

/** The format's own limit, and what is left of a description when there are many. */
const DESCRIPTION_LENGTHS = [1_024, 300, 100];
const HEADING = 'Skills. When one fits the task, read its file first and follow it:';

export interface Skill {
  name: string;
  description: string;
  file: string;
  /** Only the user may call on it. */
  hidden: boolean;
}

/** A project's skill hides the user's of the same name. Each problem is a sentence for the user. */
export async function findSkills(host: ConversationHost): Promise<{ skills: Skill[]; problems: string[] }> {
  const ofProject = host.roots.flatMap((root) => PLACES.skills.map((name) => join(root, name)));
  const ofUser = [ownSkillsFolder(host.home), ...PLACES.skills.map((name) => join(homedir(), name))];
  const folders = [...new Set([...ofProject, ...ofUser])].filter((folder) => existsSync(folder));
  const trusted = folders.length > 0 && (await host.settings()).readOnly !== 'untrusted';
  const skills = new Map<string, Skill>();
  const problems: string[] = [];
  const skip = (place: string, error: unknown): Skill[] => {
    problems.push(`The skill in ${shownPath(host.roots, place)} is skipped: ${describeError(error)}.`);
    return [];
  };

  for (const folder of trusted ? folders : []) {
    for (const file of filesBelow(folder, { name: /^SKILL\.md$/, isWhole: true, onUnreadable: skip })) {
      const read = await readSkill(host, file, ofUser.includes(folder)).catch((error) => skip(file, error));
      for (const skill of read) if (!skills.has(skill.name)) skills.set(skill.name, skill);
    }
  }
  return { skills: [...skills.values()], problems };
}

/** Empty if the file is not to be sent. */
async function readSkill(host: ConversationHost, file: string, isUsersOwn: boolean): Promise<Skill[]> {
  if (!isUsersOwn && ((await locate(host, file)).ignored || !(await maySend(host, file)))) return [];
  const fields = await frontMatterOf((await readText(host, file)) ?? '');
  if (!fields) throw new Error('it does not begin with front matter between two lines of "---"');
  const { name = basename(dirname(file)), description } = fields;
  if (!isName(String(name))) throw new Error('its name must be one word of at most 64 letters, digits and hyphens');
  if (typeof description !== 'string' || !description.trim()) throw new Error('it has no description');
  const hidden = fields['disable-model-invocation'] === true;
  return [{ name: String(name), description: description.trim().replace(/\s+/g, ' '), file, hidden }];
}

/** For the system prompt. Descriptions are shortened first, and then skills are left out. */
export function listSkills(roots: string[], skills: Skill[], maxChars: number): { text: string; problem?: string } {
  const offered = skills.filter(({ hidden }) => !hidden);
  let lines: string[] = [];
  const fits = (): boolean => lines.join('\n').length <= maxChars;
  for (const length of DESCRIPTION_LENGTHS) {
    lines = offered.map(
      ({ name, description, file }) =>
        `- ${name}: ${withoutHalfPair(description.slice(0, length))} (${shownPath(roots, file)})`,
    );
    if (fits()) break;
  }
  while (!fits()) lines.pop();
  const left = offered.length - lines.length;
  return {
    text: lines.length > 0 ? [HEADING, ...lines].join('\n') : '',
    problem:
      left > 0
        ? `The window has no room to list ${plural(left, 'skill')}. Their slash commands still work.`
        : undefined,
  };
}

function isName(text: string): boolean {
  return /^[\p{L}\p{N}][\p{L}\p{N}._:-]{0,63}$/u.test(text);
}
