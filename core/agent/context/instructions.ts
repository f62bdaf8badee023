// Instruction files: the user's own, the project's, and those of the folders that the model works in.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describeError } from '../../base/errors';
import { plural, withoutHalfPair } from '../../base/text';
import type { Settings } from '../../protocol/settings';
import { paged } from '../../session/paging';
import { allEntries } from '../../session/selectors';
import type { Session } from '../../session/types';
import { readText } from '../../workspace/files/current';
import { maySend } from '../../workspace/files/linkedOut';
import { locate } from '../../workspace/files/locate';
import { contains, gitRoot, resolveLinks, shownPath } from '../../workspace/files/paths';
import type { ConversationHost } from '../../workspace/host';
import { type Scope, tellOnce } from '../turn';

const MAX_FILE_CHARACTERS = 16_000;
/** A folder's instructions are the first of these that it has. */
const NAMES = ['AGENTS.md', 'CLAUDE.md', '.github/copilot-instructions.md', '.cursorrules', '.clinerules'];

export interface Instructions {
  path: string;
  text: string;
  /** Why the model does not get all of the file, for the user. */
  problem?: string;
}

/** For the system prompt: the user's file, then each root's from the top of its repository down. */
export async function standingInstructions(
  host: ConversationHost,
  { readOnly }: Settings,
  maxChars: number,
): Promise<Instructions[]> {
  const roots = await Promise.all(host.roots.map(resolveLinks));
  const ofProject = readOnly === 'untrusted' ? [] : roots.flatMap((root) => foldersDown(gitRoot(root) ?? root, root));
  return instructionsIn([...new Set([host.home, ...ofProject])], host, roots, maxChars);
}

/** The instructions of the folders between a root and `file`, except those that the model has already. */
export async function nestedInstructions(scope: Scope, file: string, maxChars: number): Promise<string> {
  const { host, store } = scope;
  const roots = await Promise.all(host.roots.map(resolveLinks));
  const root = roots.find((folder) => folder !== file && contains(folder, file));
  if (root === undefined) return '';
  const folders = foldersDown(root, dirname(file)).filter((folder) => !roots.includes(folder));
  const found = await instructionsIn(folders, host, roots, maxChars);
  if (found.length === 0 || (await host.settings()).readOnly === 'untrusted') return '';
  const results = resultsInView(store.session);
  for (const { problem } of found) if (problem) tellOnce(scope, problem);
  return found.flatMap(({ text }) => (results.some((result) => result.includes(text)) ? [] : text)).join('\n');
}

/** Judging by the history means that a restart repeats nothing, and that a rewind, a trim or an edit loses nothing. */
function resultsInView(session: Session): string[] {
  const { outputs, summary } = session.trim;
  return allEntries(session)
    .slice(Math.max(outputs, summary?.upTo ?? 0))
    .flatMap((entry) =>
      entry.kind === 'reply' ? entry.calls.map(({ result }) => (result ? paged(result, entry.maxChars).text : '')) : [],
    );
}

function foldersDown(top: string, folder: string): string[] {
  return contains(folder, top) ? [folder] : [...foldersDown(top, dirname(folder)), folder];
}

/** The files share `maxChars`, which keeps them from crowding a small window. */
async function instructionsIn(
  folders: string[],
  host: ConversationHost,
  roots: string[],
  maxChars: number,
): Promise<Instructions[]> {
  const files = folders.flatMap(instructionFiles);
  const share = Math.min(MAX_FILE_CHARACTERS, Math.floor(maxChars / files.length));
  const read = await Promise.all(files.map((file) => readInstructions(host, file, shownPath(roots, file), share)));
  return read.filter(({ text }) => text);
}

function instructionFiles(folder: string): string[] {
  const found = NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
  if (found === undefined) return [];
  // Cline also reads a folder of rules by that name.
  if (!found.endsWith('.clinerules') || !statSync(found).isDirectory()) return [found];
  return readdirSync(found).flatMap((name) => (/\.(?:md|txt)$/.test(name) ? join(found, name) : []));
}

async function readInstructions(
  host: ConversationHost,
  file: string,
  path: string,
  maxChars: number,
): Promise<Instructions> {
  try {
    if ((await locate(host, file)).ignored || !(await maySend(host, file))) return { path, text: '' };
    const text = (await readText(host, file))?.trim() ?? '';
    const tagged = (kept: string): string => `<instructions from=${JSON.stringify(path)}>\n${kept}\n</instructions>`;
    if (text.length <= maxChars) return { path, text: text && tagged(text) };
    return {
      path,
      text: tagged(`${withoutHalfPair(text.slice(0, maxChars))}\n[The file goes on. Use read_file for the rest.]`),
      problem: `${path} is long, so the model gets only its first ${plural(maxChars, 'character')}. Put what matters first.`,
    };
  } catch (error) {
    const problem = `The instructions in ${path} could not be read: ${describeError(error)}.`;
    return { path, text: `[${problem}]`, problem };
  }
}
