// AGENTS.md files: the user's own, the project's, and those of the folders that the model works in.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describeError } from '../../base/errors';
import { withoutHalfPair } from '../../base/text';
import type { Settings } from '../../protocol/settings';
import { allEntries } from '../../session/selectors';
import type { Session } from '../../session/types';
import { readContents } from '../../workspace/files/contents';
import { encodingOf } from '../../workspace/files/encoding';
import { withLineFeeds } from '../../workspace/files/lineEndings';
import { maySend } from '../../workspace/files/linkedOut';
import { contains, locate, resolveLinks, shownPath } from '../../workspace/files/paths';
import type { Host } from '../../workspace/host';
import { gitRoot } from '../../workspace/search/gitRoot';
import type { Scope } from '../turn';

const MAX_FILE_CHARACTERS = 16_000;

/** For the system prompt: the user's file, then each root's from the top of its repository down. */
export async function standingInstructions(host: Host, { readOnly }: Settings, room: number): Promise<string> {
  const roots = await Promise.all(host.roots.map(resolveLinks));
  const ofProject = readOnly === 'untrusted' ? [] : roots.flatMap((root) => foldersDown(gitRoot(root) ?? root, root));
  return (await instructionsIn([...new Set([host.home, ...ofProject])], host, roots, room)).join('\n');
}

/** The instructions of the folders between a root and `file`, except those that the model has already. */
export async function nestedInstructions({ host, store }: Scope, file: string, room: number): Promise<string> {
  const roots = await Promise.all(host.roots.map(resolveLinks));
  const root = roots.find((folder) => folder !== file && contains(folder, file));
  if (root === undefined) return '';
  const folders = foldersDown(root, dirname(file)).filter((folder) => !roots.includes(folder));
  const found = await instructionsIn(folders, host, roots, room);
  if (found.length === 0 || (await host.settings()).readOnly === 'untrusted') return '';
  const results = resultsInView(store.session);
  return found.filter((text) => !results.some((result) => result.includes(text))).join('\n');
}

/** Judging by the history means that a restart repeats nothing, and that a rewind, a trim or an edit loses nothing. */
function resultsInView(session: Session): string[] {
  const { outputs, summary } = session.trim;
  return allEntries(session)
    .slice(Math.max(outputs, summary?.upTo ?? 0))
    .flatMap((entry) => (entry.kind === 'reply' ? entry.calls.map(({ result }) => result?.text ?? '') : []));
}

function foldersDown(top: string, folder: string): string[] {
  return contains(folder, top) ? [folder] : [...foldersDown(top, dirname(folder)), folder];
}

/** The files share `room`, which keeps them from crowding a small window. */
async function instructionsIn(folders: string[], host: Host, roots: string[], room: number): Promise<string[]> {
  const files = folders.map((folder) => join(folder, 'AGENTS.md')).filter((file) => existsSync(file));
  const share = Math.min(MAX_FILE_CHARACTERS, Math.floor(room / files.length));
  const texts = await Promise.all(files.map((file) => readInstructions(host, file, shownPath(roots, file), share)));
  return texts.filter(Boolean);
}

async function readInstructions(host: Host, file: string, path: string, room: number): Promise<string> {
  try {
    if ((await locate(host, file)).ignored || !(await maySend(host, file))) return '';
    const contents = await readContents(file, await encodingOf(host, file));
    const text = withLineFeeds(contents?.text.toWellFormed() ?? '').trim();
    const rest = text.length > room ? '\n[The file goes on. Use read_file for the rest.]' : '';
    const kept = withoutHalfPair(text.slice(0, room));
    return text && `<instructions from=${JSON.stringify(path)}>\n${kept}${rest}\n</instructions>`;
  } catch (error) {
    return `[The instructions in ${path} could not be read: ${describeError(error)}. Tell the user.]`;
  }
}
