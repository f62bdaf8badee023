// A folder's hooks, in Claude Code's format, and the user's consent to them.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describeError } from '../../base/errors';
import { fieldsOf, listOf, textOf } from '../../models/json';
import { yesOrNo } from '../../session/requests';
import { hashOf, readBytesSync } from '../../workspace/files/contents';
import { decodeUnicode } from '../../workspace/files/encoding';
import { contains, shownPath } from '../../workspace/files/paths';
import { storeWhole } from '../../workspace/files/storeWhole';
import type { ConversationHost } from '../../workspace/host';
import { parseSettings } from '../../workspace/projectFiles';

const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'] as const;
const SECONDS = { usual: 60, most: 3_600 };

export type HookEvent = (typeof EVENTS)[number];

export interface Hook {
  event: HookEvent;
  matcher: RegExp;
  command: string;
  seconds: number;
  root: string;
}

/** Each problem is a sentence for the user. */
export async function readHooks(root: string, file: string): Promise<{ hooks: Hook[]; problems: string[] }> {
  const [hooks, leftOut] = [[] as Hook[], new Set<string>()];
  const path = shownPath([root], file);
  try {
    const settings = fieldsOf(await parseSettings(decodeUnicode(readBytesSync(file))));
    for (const [name, groups] of Object.entries(settings.disableAllHooks === true ? {} : fieldsOf(settings.hooks))) {
      const event = EVENTS.find((each) => each === name);
      if (!Array.isArray(groups) || !groups.every((group) => Array.isArray(group?.hooks)))
        throw new Error(`${name} must be a list of objects, each with a list of "hooks"`);
      for (const { matcher, hooks: handlers } of groups.map(fieldsOf)) {
        for (const { type = 'command', command, timeout } of listOf(handlers).map(fieldsOf)) {
          const seconds = Math.min(Number(timeout) > 0 ? Number(timeout) : SECONDS.usual, SECONDS.most);
          if (!event || type !== 'command') leftOut.add(event ? `those of the type ${type}` : name);
          else if (textOf(command).trim())
            hooks.push({ event, matcher: matcherOf(textOf(matcher)), command: textOf(command), seconds, root });
        }
      }
    }
  } catch (error) {
    return { hooks: [], problems: [`The hooks in ${path} do not run: ${describeError(error)}.`] };
  }
  return {
    hooks,
    problems: leftOut.size > 0 ? [`Holdfast does not run these hooks of ${path}: ${[...leftOut].join(', ')}.`] : [],
  };
}

/** Plain names match whole. Anything else is a regular expression. */
function matcherOf(text: string): RegExp {
  if (text === '' || text === '*') return /^/;
  return new RegExp(/^[\w|, -]+$/.test(text) ? `^(?:${text.split(/[|, ]+/).join('|')})$` : text);
}

export class Consent {
  /** For this conversation, by what the hooks would run. */
  private readonly answers = new Map<string, boolean>();

  constructor(private readonly host: ConversationHost) {}

  /** It lapses when a hook changes, or a script of the project that one names. */
  async covers(hooks: Hook[], signal: AbortSignal): Promise<boolean> {
    const hash = hashOf(
      JSON.stringify(hooks.map((hook) => [{ ...hook, matcher: hook.matcher.source }, scriptsOf(hook)])),
    );
    const record = join(this.host.home, 'hook-consent', hash);
    const known = this.answers.get(hash) ?? (existsSync(record) || undefined);
    if (known !== undefined) return known;
    const { choice } = await this.host.ask({
      kind: 'hooks',
      title: 'This folder wants to run hooks.',
      detail: `${hooks.map(({ event, command }) => `${event}: ${command}`).join('\n')}\nOutside Auto and Plan mode, they run with your rights.`,
      choices: [{ id: 'always', label: 'Allow' }, ...yesOrNo('Allow this once', 'Not now')],
    });
    // Stop is no word on them.
    if (!signal.aborted) this.answers.set(hash, choice !== 'reject');
    if (choice === 'always') storeWhole(record, []);
    return choice !== 'reject';
  }
}

/** A file that a hook writes to, such as a log, is no script. */
function scriptsOf({ command, root }: Hook): string[] {
  const words = command
    .replace(/>+\s*\S+/g, '')
    .replace(/["']/g, '')
    .replace(/\$\{?CLAUDE_PROJECT_DIR\}?/g, '.')
    .split(/[\s;&|()]+/);
  const isScript = (file: string): boolean =>
    contains(root, file) &&
    existsSync(file) &&
    statSync(file).isFile() &&
    (/\.(?:\w*sh|[cm]?[jt]s|py|rb|pl|ps1)$/.test(file) || (statSync(file).mode & 0o100) !== 0);
  return words
    .map((word) => resolve(root, word))
    .filter(isScript)
    .map((file) => hashOf(readFileSync(file)));
}
